#include "heapwright/profile/footprint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace heapwright::profile {
namespace {

std::map<std::string, std::string> conditions_of(const trace::Header& header) {
  std::map<std::string, std::string> conditions;
  if (header.properties.contains("jvm_version")) conditions["JVM"] = header.properties.at("jvm_version");
  if (const trace::Layout& layout = header.layout; layout.reference_size > 0) {
    conditions["object layout"] = fmt::format("{}-byte headers, {}-byte references, {}-byte alignment",
                                              layout.header_size, layout.reference_size, layout.alignment);
  }
  const std::string some = fmt::to_string(fmt::join(header.classes_with_uses, ","));
  conditions["recorded uses"] = header.has(trace::kHasUses) ? "all" : some.empty() ? "none" : some;
  return conditions;
}

/// Sites that differ only inside the JDK become one, since that part changes with the JDK.
template <typename Site>
std::vector<SiteFootprint> by_line(const std::vector<Site>& sites, const auto& amounts_of) {
  using Key = std::tuple<std::string_view, std::string_view, std::uint32_t, std::string_view>;
  std::map<Key, Amounts> sums;
  for (const Site& site : sites) {
    const trace::Frame& frame = site.application_frame.method.empty() ? site.frame : site.application_frame;
    sums[{frame.method, frame.file, frame.line, site.class_name}] += amounts_of(site);
  }
  std::vector<SiteFootprint> merged;
  for (const auto& [key, amounts] : sums) {
    const auto& [method, file, line, class_name] = key;
    merged.push_back({std::string(class_name), {std::string(method), std::string(file), line}, amounts});
  }
  return merged;
}

}  // namespace

Footprint footprint_of(const heap::Summary& summary) {
  const auto amounts_of = [](const heap::SiteUsage& site) {
    return Amounts{{site.usage.live_at_peak.bytes, site.usage.allocated.bytes}};
  };
  return {.ending = summary.ending,
          .conditions = conditions_of(summary.header),
          .total = {{summary.peak.live_bytes, summary.total.allocated.bytes}},
          .sites = by_line(summary.sites, amounts_of)};
}

Footprint footprint_of(const Profile& profile, const Filter& filter) {
  const auto amounts_of = [&](const Tally& tally) {
    return Amounts{
        {tally.at_peak.total(), tally.allocated.bytes, average(tally.waste.wasted(), profile.clock)}};
  };
  Amounts total = amounts_of(profile.total);
  total[Measure::kPeak] = profile.peak.live_bytes;
  return {.ending = profile.ending,
          .filter = normalized(filter),
          .conditions = conditions_of(profile.header),
          .has_waste = true,
          .total = total,
          .sites = by_line(profile.sites, [&](const SiteProfile& site) { return amounts_of(site.tally); })};
}

Footprint footprint_of(const heap::Summary& summary, const Profile& profile) {
  Footprint footprint = footprint_of(summary);
  const Footprint wasted = footprint_of(profile, {});
  footprint.has_waste = true;
  footprint.total[Measure::kWaste] = wasted.total[Measure::kWaste];
  const auto key = [](const SiteFootprint& site) {
    return std::tie(site.frame.method, site.frame.file, site.frame.line, site.class_name);
  };
  for (SiteFootprint& site : footprint.sites) {
    const auto found = std::ranges::lower_bound(wasted.sites, key(site), {}, key);
    if (found != wasted.sites.end() && key(*found) == key(site))
      site.amounts[Measure::kWaste] = found->amounts[Measure::kWaste];
  }
  return footprint;
}

Filter normalized(Filter filter) {
  for (std::vector<std::string>* list : {&filter.only, &filter.exclude}) {
    std::ranges::sort(*list);
    list->erase(std::unique(list->begin(), list->end()), list->end());
  }
  return filter;
}

bool is_whole_run(const trace::Ending& ending) {
  return ending.complete && ending.stop_reason.empty() && ending.exit_status.value_or(0) == 0;
}

}  // namespace heapwright::profile
