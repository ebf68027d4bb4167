#pragma once

#include <optional>
#include <string>
#include <vector>

#include "heapwright/bench/summary.hpp"

namespace heapwright::bench {

/// What the results say of one claim, for one runtime.
struct Finding {
  enum class Verdict : std::uint8_t {
    kNone,  ///< The claim only asks for the figure.
    kHolds,
    kFails,
    kNoise,
    kTooFewCores,
    kUnmeasured,
    kTooFewRuns,
  };

  const Claim* claim = nullptr;
  std::string runtime;  ///< Empty if the claim chose no cell.
  /// The geometric mean of the cells' ratios or, for a claim without `over`, the mean of their figures.
  std::optional<Estimate> estimate;
  double least = 0;  ///< Of single cells, as is the next.
  double most = 0;
  std::size_t cells = 0;
  std::size_t left_out = 0;  ///< Cells that failed or lack the figure, or whose partners do.
  std::optional<double> published;
  Verdict verdict = Verdict::kUnmeasured;
};

/// A claim holds if the whole of its 95% interval is on the claimed side of its bound, and fails if the
/// whole is on the other.
std::vector<Finding> test_claims(const Summary& summary);

}  // namespace heapwright::bench
