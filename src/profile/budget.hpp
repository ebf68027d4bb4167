#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "heapwright/profile/footprint.hpp"

namespace heapwright::profile {

/// How far a figure may rise above its baseline: by some bytes, or by a share of it.
struct Growth {
  Bytes bytes = 0;
  std::uint64_t millionths = 0;
};

/// Reads "10%", "2.5%", "5m" or "0".
Growth parse_growth(std::string_view text);

struct Budgets {
  // By `Measure`.
  std::array<std::optional<Bytes>, kMeasures.size()> limits;
  std::array<std::optional<Growth>, kMeasures.size()> growth;

  std::vector<FindingKind> forbidden;
  /// Whether figures count that are not of a whole run.
  bool allow_partial = false;

  [[nodiscard]] bool covers(Measure measure) const {
    return limits.at(raw(measure)) || growth.at(raw(measure));
  }
};

/// One figure against one limit. A figure that equals its limit is within it.
struct Comparison {
  Measure measure{};
  Bytes actual = 0;
  Bytes limit = 0;
  std::optional<Bytes> baseline;  ///< If the limit is on growth.

  [[nodiscard]] bool exceeded() const { return actual > limit; }
};

struct Verdict {
  std::vector<Comparison> comparisons;
  std::vector<Finding> findings;  ///< Those of a forbidden kind.
  /// The run or its baseline is not whole, and the budgets do not allow that.
  bool refused_as_partial = false;

  [[nodiscard]] bool passed() const;
};

/// There must be a baseline if growth is limited, and waste in both runs if the budgets cover it.
Verdict judge(const Budgets& budgets, const Footprint& run, const std::optional<Footprint>& baseline,
              const std::vector<Finding>& findings);

}  // namespace heapwright::profile
