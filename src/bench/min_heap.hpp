#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "heapwright/bench/invocation.hpp"

namespace heapwright::bench {

/// The smallest heap in which some setups all finish without thrashing.
struct Minimum {
  struct Share {
    Setup setup;  ///< Without a heap.
    /// Its own minimum, unless it failed even in a roomy heap.
    std::optional<Bytes> bytes;
    bool is_upper_bound = false;     ///< It fitted in what another needs, and was tried in no less.
    Outcome outcome = Outcome::kOk;  ///< In the roomy heap.
    std::string failure;
  };

  std::vector<Share> shares;

  /// The greatest of those that have one.
  [[nodiscard]] std::optional<Bytes> bytes() const;
  [[nodiscard]] std::vector<Setup> contenders() const;
};

/// HotSpot rounds a heap up to a multiple of this, so all that `bench` chooses are such multiples.
inline constexpr Bytes kHeapGrain = 2 * kMiB;

Bytes whole_grains(double bytes);

/// Runs a setup, for the first time if `round` is 0, and kills it after that many seconds.
using Trial = std::function<Invocation(const Setup& setup, unsigned round, double timeout_s)>;

/// Bisects. To thrash is to take over five times as long as in a roomy heap, which is at most `largest`.
Minimum find_minimum(const std::vector<Setup>& contenders, const Method& method, Bytes largest,
                     const Trial& trial);

}  // namespace heapwright::bench
