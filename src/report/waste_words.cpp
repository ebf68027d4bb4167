#include "heapwright/report/waste_words.hpp"

#include <fmt/format.h>

#include <array>

#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

using profile::FindingKind;

constexpr std::size_t kMaxName = 200;

std::string joined(const std::vector<std::string>& names, std::string_view separator) {
  std::string text;
  for (const std::string& name : names) {
    if (!text.empty()) text += separator;
    text += shortened(name, kMaxName);
  }
  return text;
}

std::string line_text(const trace::Frame& frame) {
  return fmt::format("{} ({})", shortened(frame.method, kMaxName), shortened(place_of(frame), kMaxName));
}

std::string what_is_wrong(const profile::Finding& finding, const profile::SiteProfile& site) {
  const trace::Frame& line = line_of(site);
  const std::string objects = fmt::format("{} objects{}", shortened(site.class_name, kMaxName),
                                          line.method.empty() ? "" : " from " + line_text(line));
  switch (finding.kind) {
    case FindingKind::kNeverUsed: return objects + " are never used.";
    case FindingKind::kAllocatedTooEarly: return objects + " are allocated long before their first use.";
    case FindingKind::kHeldTooLong: return objects + " stay reachable long after their last use.";
    case FindingKind::kLeak: break;
  }
  return fmt::format("{} pile up and are not used again: {} more for each 100 MB that the program allocates.",
                     objects, format_bytes(static_cast<Bytes>(finding.growth * 100 * kMiB)));
}

}  // namespace

std::string_view finding_id(FindingKind kind) {
  constexpr std::array kIds{"never-used", "allocated-too-early", "held-too-long", "leak"};
  return kIds.at(raw(kind));
}

std::string_view finding_title(FindingKind kind) {
  constexpr std::array kTitles{"Never used", "Allocated too early", "Held too long", "Growing without bound"};
  return kTitles.at(raw(kind));
}

std::string finding_text(const profile::Finding& finding, const profile::Profile& profile) {
  return fmt::format("{} Fixing it would save {} on average, and lower the peak by {} ({}).",
                     what_is_wrong(finding, profile.sites[finding.site]),
                     format_bytes(finding.average_saving), format_bytes(finding.peak_saving),
                     format_share(finding.peak_saving, profile.peak.live_bytes));
}

std::string finding_advice(const profile::Finding& finding) {
  const std::string holders = joined(finding.holders, " and ");
  switch (finding.kind) {
    case FindingKind::kNeverUsed: return "Allocate them only when they are needed.";
    case FindingKind::kAllocatedTooEarly: return "Allocate them just before their first use.";
    case FindingKind::kLeak: return fmt::format("Bound {}, or remove what is done with.", holders);
    case FindingKind::kHeldTooLong: break;
  }
  std::string advice = fmt::format("Have {} let go after the last use", holders);
  if (!finding.last_use_before.method.empty()) {
    advice += ", which comes before " + line_text(finding.last_use_before);
  }
  return advice + '.';
}

const trace::Frame& line_of(const profile::SiteProfile& site) {
  return site.application_frame.method.empty() ? site.frame : site.application_frame;
}

std::string chain_text(const profile::Chain& chain) { return joined(chain, " → "); }

}  // namespace heapwright::report
