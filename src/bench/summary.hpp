#pragma once

// What a study's records add up to.

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "heapwright/bench/records.hpp"
#include "heapwright/bench/statistics.hpp"

namespace heapwright::bench {

struct Sample {
  const Invocation* invocation = nullptr;
  Figures figures;  ///< Its own, and the overheads, which depend on other cells.
};

/// One cell, over all its runs.
struct Result {
  const Cell* cell = nullptr;
  /// The runtime, with the switches that the study has both ways for it.
  std::string series;
  std::optional<Bytes> heap;
  std::optional<Bytes> min_heap;
  /// Nothing until it has run. It is a failure, the commonest, if any run failed.
  std::optional<Outcome> outcome;
  std::string failure;
  std::vector<Sample> samples;  ///< By round, failures included.
  std::size_t finished = 0;

  /// Means over the runs that finished, by `Measure`. Known only if it is for each of them.
  std::array<std::optional<Estimate>, kMeasureCount> means;

  /// The first series that finished with the same workload, size, threads and heap, unless that is this one.
  const Result* baseline = nullptr;
  std::optional<Ratio> wall_ratio;
  std::optional<Ratio> cpu_ratio;

  /// Of the runs that have it.
  [[nodiscard]] std::vector<double> values(Measure measure) const;
};

/// A cell's figure, as a factor (1) or a divisor (-1).
struct Term {
  const Result* result;
  double power;
};

/// The logarithm of a product of figures. It is taken within each round, so that a drift in the machine's
/// speed cancels. Nothing if a finished run lacks a figure above 0, or no round has every term.
std::optional<Mean> paired_logarithm(std::span<const Term> terms, Measure measure);

/// It points into the records, and into itself.
struct Summary {
  explicit Summary(const Records& all);
  Summary(const Summary&) = delete;
  Summary& operator=(const Summary&) = delete;

  const Records& records;
  const Plan& plan;
  std::vector<Result> results;  ///< One for each cell, in the plan's order.
  std::size_t runs_done = 0;
  std::size_t runs_left = 0;
  /// Cells were added after others had run, so not all runs were interleaved.
  bool grew = false;

  /// Those that ran a workload, each once.
  [[nodiscard]] std::vector<Machine> machines_of(const std::string& workload) const;
};

/// Points of a curve.
using Curve = std::vector<std::pair<double, double>>;

/// Milliseconds against "nines": 1 is the 90th percentile and 2 the 99th. They pool a cell's runs.
Curve pause_distribution(const Result& result);
Curve latency_distribution(const Result& result, bool metered);
/// The worst of its runs' mutator utilisation, against the window in milliseconds.
Curve utilization_curve(const Result& result);

}  // namespace heapwright::bench
