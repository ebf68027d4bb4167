#include "heapwright/profile/profile.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <tuple>

#include "heapwright/base/error.hpp"
#include "heapwright/profile/blame.hpp"
#include "heapwright/profile/contexts.hpp"
#include "heapwright/profile/view_builder.hpp"

namespace heapwright::profile {
namespace {

constexpr auto kWasted = [](const auto& entry) { return entry.tally.waste.wasted(); };

/// As many as keep their cost to a part of the passes'.
std::size_t snapshot_count(const heap::Summary& summary) {
  constexpr std::uint64_t kEventsForAnObject = 50;
  constexpr std::uint64_t kLeastBudget = 1'500'000;
  const std::uint64_t budget = std::max(summary.events / kEventsForAnObject, kLeastBudget);
  return std::clamp<std::uint64_t>(budget / (summary.total.live_at_peak.objects + 1), 8, 64);
}

/// One in each equal span of the clock, at places that keep in step with no loop of the program.
std::vector<Bytes> snapshot_times(Bytes clock, std::size_t count) {
  std::vector<Bytes> times;
  for (std::size_t index = 0; index < count; ++index) {
    const auto span = static_cast<double>(index);
    const double place = (span + std::fmod(0.5 + span * std::numbers::phi, 1)) / static_cast<double>(count);
    times.push_back(std::clamp<Bytes>(static_cast<Bytes>(place * static_cast<double>(clock)), 1, clock));
  }
  return times;
}

/// Returns each site's position, by `SiteIndex`.
std::vector<std::size_t> add_sites(const heap::Summary& summary, const Lives& lives, Profile& profile) {
  std::vector<Tally> tallies(summary.sites.size());
  for (std::size_t id = 0; id < lives.tallies.size(); ++id) {
    if (lives.site_indexes[id] != SiteTable::kLeftOut) tallies[lives.site_indexes[id]] += lives.tallies[id];
  }
  std::vector<SiteIndex> order(tallies.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](SiteIndex index) { return tallies[index].waste.wasted(); });
  std::vector<std::size_t> positions(tallies.size());
  for (const SiteIndex index : order) {
    if (tallies[index].allocated.objects == 0) continue;
    const heap::SiteUsage& site = summary.sites[index];
    positions[index] = profile.sites.size();
    profile.sites.push_back({site.class_name, site.frame, site.application_frame, tallies[index]});
    profile.total += tallies[index];
  }
  return positions;
}

void add_classes_and_lines(Profile& profile) {
  std::map<std::string_view, std::size_t> classes;
  std::map<std::tuple<std::string_view, std::string_view, std::uint32_t>, std::size_t> lines;
  std::map<std::pair<std::size_t, std::size_t>, Area> wasted;  // By line and class.
  std::vector<Area> most_wasted;                               // By line.
  for (const SiteProfile& site : profile.sites) {
    const std::size_t type = classes.try_emplace(site.class_name, classes.size()).first->second;
    if (type == profile.classes.size()) profile.classes.push_back({site.class_name});
    profile.classes[type].tally += site.tally;

    const trace::Frame& frame = site.application_frame;
    const std::size_t line =
        lines.try_emplace({frame.method, frame.file, frame.line}, lines.size()).first->second;
    if (line == profile.lines.size()) {
      profile.lines.push_back({frame, site.class_name});
      most_wasted.push_back(0);
    }
    profile.lines[line].tally += site.tally;
    if (const Area area = wasted[{line, type}] += kWasted(site); area > most_wasted[line]) {
      most_wasted[line] = area;
      profile.lines[line].main_class = site.class_name;
    }
  }
  std::ranges::stable_sort(profile.classes, std::greater(), kWasted);
  std::ranges::stable_sort(profile.lines, std::greater(), kWasted);
}

}  // namespace

std::optional<std::string> why_no_profile(const trace::Header& header) {
  if (header.has(trace::kHasUses) || !header.classes_with_uses.empty()) return std::nullopt;
  return "the trace does not say when objects are used: record it without --no-uses";
}

Profile analyze(const trace::Opener& open, const heap::Summary& summary, const Options& options,
                const Progress& progress) {
  if (const auto cause = why_no_profile(summary.header)) fail("{}", *cause);
  Profile profile{summary.header, summary.ending, summary.total.allocated.bytes, summary.peak};
  std::vector<Bytes> times;
  if (options.retention && profile.clock > 0) {
    profile.snapshots = options.snapshots != 0 ? options.snapshots : snapshot_count(summary);
    times = snapshot_times(profile.clock, profile.snapshots);
    times.insert(std::ranges::upper_bound(times, profile.peak.clock), profile.peak.clock);
  }

  const double share = times.empty() ? 1 : kFirstPassShare;
  Lives lives = measure_lives(open, summary, options, times, portion(progress, 0, share));
  const std::vector<std::size_t> positions = add_sites(summary, lives, profile);
  add_classes_and_lines(profile);
  add_contexts(lives, positions, profile);
  profile.bands = std::move(lives.bands);
  profile.band_width = lives.band_width;
  profile.objects = std::move(lives.top_objects);
  for (ObjectProfile& object : profile.objects) object.site = positions[object.site];
  if (times.empty()) return profile;

  References references(lives.catalog);
  Samples samples;
  const auto visit = [&](const Snapshot& snapshot) {
    const Retention retention(snapshot, references);
    const bool is_peak = snapshot.time == profile.peak.clock && profile.heap_at_peak.clock == 0;
    samples.add(snapshot, retention, lives, references, is_peak);
    if (is_peak) profile.heap_at_peak = build_view(snapshot, retention, lives, references);
  };
  const std::vector<Milestone> milestones =
      take_snapshots(open, lives, times, references, visit, portion(progress, share, 1));
  samples.weigh();
  blame({summary, lives, references, samples, milestones, positions}, profile);
  return profile;
}

}  // namespace heapwright::profile
