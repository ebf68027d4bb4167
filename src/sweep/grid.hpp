#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "heapwright/sweep/execute.hpp"

namespace heapwright::sweep {

struct Choice {
  std::string text;  ///< As the user wrote it.
  std::function<void(Config&)> apply;
};

/// The values that one flag of `sim` takes.
struct Axis {
  std::string flag;  ///< Without its dashes.
  std::vector<Choice> choices;
};

/// Every combination of a collector, a choice on each axis, and a heap.
struct Grid {
  static constexpr std::size_t kMaxCombinations = 10'000;

  Config base;  ///< What all runs share. It has no tuning.
  std::vector<std::string> collectors;
  std::vector<Axis> axes;
  std::vector<Size> heaps;

  /// Throws an `Error` if there are too many combinations.
  void check_size() const;
};

/// The items of a list with commas, without the blanks around them. Refuses an empty one, and what looks like
/// a comma that marks thousands.
std::vector<std::string> split_list(std::string_view list);
/// The same for sizes, where it also refuses what looks like a decimal comma.
std::vector<std::string> split_sizes(std::string_view list);
/// Reads "mark-sweep,immix" or "all".
std::vector<std::string> parse_collectors(std::string_view list);
/// Reads "1.5x,64m,2x..8x:5". A range has that many sizes, or eight, each the same factor above the last.
std::vector<Size> parse_heaps(std::string_view list);
/// `count` sizes from `first` to `last`, which are both relative or both not.
std::vector<Size> heap_range(const Size& first, const Size& last, std::size_t count);

struct Sweep {
  std::vector<std::string> flags;  ///< Of the axes.
  std::map<sim::ObjectLayout, Census> censuses;
  std::vector<Run> runs;  ///< By collector, then by each axis, then by heap.
  /// Why combinations were left out, such as a nursery larger than its heap. Each reason is here once.
  std::vector<std::string> skipped;

  /// The collector and its choices, as flags of `sim`. The runs that share it make one curve.
  [[nodiscard]] std::string name_of(const Run& run) const;
};

/// Runs a grid, taking any census that `subject` lacks. A collector runs once, not once for each choice,
/// along an axis that it has no use for. It is an `Error` if some choice ends up in no run.
Sweep run_grid(Subject subject, const Grid& grid, const Resources& resources,
               const Progress& progress = no_progress);

/// The runs, yet to be executed, for the time-space curves of collectors with their default tuning: at many
/// sizes where a size costs next to nothing, and at five where it does not.
std::vector<Run> usual_curves(std::span<const std::string> collectors, Bytes peak_live_bytes);

}  // namespace heapwright::sweep
