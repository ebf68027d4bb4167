#pragma once

#include <array>
#include <optional>
#include <vector>

#include "heapwright/bench/summary.hpp"

namespace heapwright::bench {

inline constexpr std::array kCompared{kWall, kCpu, kPeakResident, kPauseTotal, kPauseMax, kLatency999};

/// A cell that two studies share.
struct Change {
  const Result* before = nullptr;
  const Result* after = nullptr;
  /// After over before, by `kCompared`. Nothing unless every run of both has the figure above 0.
  std::array<std::optional<Ratio>, kCompared.size()> ratios;
};

struct Changes {
  const Summary& before;
  const Summary& after;
  std::vector<Change> cells;  ///< In the order of `after`.
};

/// Matches cells by their places. It is an `Error` if the studies share none.
Changes compare(const Summary& before, const Summary& after);

}  // namespace heapwright::bench
