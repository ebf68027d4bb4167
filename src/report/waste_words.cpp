#include "heapwright/report/waste_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

using profile::FindingKind;

std::string joined(const std::vector<std::string>& names, std::string_view separator) {
  std::string text;
  for (const std::string& name : names) {
    if (!text.empty()) text += separator;
    text += shortened(name, kMaxNameShown);
  }
  return text;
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

std::string finding_problem(const profile::Finding& finding, const profile::Profile& profile) {
  const profile::SiteProfile& site = profile.sites[finding.site];
  const std::string objects = objects_text(site.class_name, line_of(site));
  const auto& [allocated, never_used, waste, at_peak] = site.tally;
  const std::string holders = holders_text(finding.holders);
  const char* const keeps = finding.holders.size() > 1 ? "keep" : "keeps";
  switch (finding.kind) {
    case FindingKind::kNeverUsed:
      return fmt::format(
          "{} of the {} are never used.",
          never_used == allocated ? "All" : format_share(never_used.objects, allocated.objects), objects);
    case FindingKind::kAllocatedTooEarly:
      return fmt::format("The {} are allocated long before their first use.", objects);
    case FindingKind::kHeldTooLong:
      return fmt::format("After their last use, {} {} objects alive: chiefly {}.", holders, keeps, objects);
    case FindingKind::kLeak: break;
  }
  return fmt::format("For each 100 MB that is allocated, {} {} {} more that is not used again: chiefly {}.",
                     holders, keeps, format_bytes(static_cast<Bytes>(finding.growth * 100 * kMiB)), objects);
}

std::string finding_saving(const profile::Finding& finding, const profile::Profile& profile) {
  const std::string peak =
      finding.peak_saving < profile.peak.live_bytes / 1000
          ? "but not lower the peak"
          : fmt::format("and lower the peak by {} ({})", format_bytes(finding.peak_saving),
                        format_share(finding.peak_saving, profile.peak.live_bytes));
  return fmt::format("Fixing it would save {} on average, {}.", format_bytes(finding.average_saving), peak);
}

std::string finding_text(const profile::Finding& finding, const profile::Profile& profile) {
  return finding_problem(finding, profile) + ' ' + finding_saving(finding, profile);
}

std::string finding_advice(const profile::Finding& finding) {
  switch (finding.kind) {
    case FindingKind::kNeverUsed: return "Allocate them only when they are needed.";
    case FindingKind::kAllocatedTooEarly:
      if (std::ranges::any_of(finding.kept_by,
                              [](const std::string& step) { return step.ends_with("[]"); })) {
        return "Allocate them just before their first use or, if they are queued work, keep less of it "
               "waiting.";
      }
      return "Allocate them just before their first use.";
    case FindingKind::kLeak: return "Remove them once they are done with, or bound their number.";
    case FindingKind::kHeldTooLong: break;
  }
  const trace::Frame& after = finding.last_use_after;
  const trace::Frame& before = finding.last_use_before;
  if (before.method.empty()) return "Let go of them after the last use.";
  return fmt::format("Let go of them after the last use, which is between {} and its line {}.",
                     frame_text(after), before.line);
}

const trace::Frame& line_of(const profile::SiteProfile& site) {
  return site.application_frame.method.empty() ? site.frame : site.application_frame;
}

std::string chain_text(const profile::Chain& chain) { return joined(chain, " → "); }

std::string holders_text(const std::vector<std::string>& references) { return joined(references, " and "); }

std::string frame_text(const trace::Frame& frame) {
  const std::string method = shortened(frame.method, kMaxNameShown);
  const std::string place = shortened(place_of(frame), kMaxNameShown);
  return place.empty() ? method : fmt::format("{} ({})", method, place);
}

std::string objects_text(const std::string& class_name, const trace::Frame& line) {
  const std::string objects = shortened(class_name, kMaxNameShown) + " objects";
  return line.method.empty() ? objects : objects + " from " + frame_text(line);
}

std::string reference_text(const profile::HeapView::Group& group) {
  return group.reference.empty() ? "(several paths)" : group.reference;
}

}  // namespace heapwright::report
