#pragma once

// The first pass of a profile: when each object is born, first used, last used and dead.

#include <cstdint>
#include <span>
#include <vector>

#include "heapwright/profile/profile.hpp"
#include "heapwright/profile/site_table.hpp"

namespace heapwright::profile {

/// An object's first and last use, on the clock.
///
/// The heap *at time t* is what the allocation that takes the clock to t finds alive, with its own object. So
/// an object is there if birth - size < t <= death, and a time past the final clock is the end of the trace.
struct Uses {
  static constexpr Bytes kNever = ~Bytes{0};

  Bytes first = kNever;
  Bytes last = 0;

  [[nodiscard]] bool any() const { return first != kNever; }
  [[nodiscard]] Phase phase_at(Bytes time, Bytes birth) const {
    if (!any()) return Phase::kUnused;
    if (time > last) return Phase::kDrag;
    return time <= first && birth < first ? Phase::kLag : Phase::kUse;
  }
};

/// An object that is in a snapshot.
struct Survivor {
  ObjectId id{};
  Uses uses;
};

struct Lives {
  trace::Catalog catalog;
  // By the catalog's site.
  std::vector<SiteIndex> site_indexes;
  std::vector<Tally> tallies;  ///< Empty for one that is left out, or whose uses were not recorded.

  std::vector<Phases<Bytes>> bands;
  Bytes band_width = 0;
  std::vector<ObjectProfile> top_objects;  ///< Each `site` is a `SiteIndex`.
  /// By `SiteIndex`: its bytes at each moment of the summary's timeline, where an object that is ever used is
  /// in use for one at least. Empty if it has under a thousandth of the peak.
  std::vector<std::vector<Phases<Bytes>>> timelines;
  std::vector<Survivor> survivors;  ///< By id, whatever the filter.
};

/// With more objects than this, a pass fetches what an event needs from memory while it is `kLead` events
/// away.
inline constexpr std::uint64_t kObjectsInCache = 100'000;
inline constexpr std::size_t kLead = 12;

/// Of the time that both passes take.
inline constexpr double kFirstPassShare = 0.55;

/// For a part of a job. `progress` must outlive the result.
inline Progress portion(const Progress& progress, double from, double to) {
  return [&progress, from, to](double done) { progress(from + done * (to - from)); };
}

/// `snapshots` are the times, in order, at which a later pass will look at the heap.
Lives measure_lives(const trace::Opener& open, const heap::Summary& summary, const Options& options,
                    std::span<const Bytes> snapshots, const Progress& progress);

}  // namespace heapwright::profile
