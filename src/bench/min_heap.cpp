#include "heapwright/bench/min_heap.hpp"

#include <algorithm>
#include <cmath>

namespace heapwright::bench {
namespace {

constexpr double kThrashing = 5;
// Neither a short iteration nor a short process can be timed to within a factor.
constexpr double kIterationSlackS = 0.05;
constexpr double kProcessSlackS = 1;

/// The search for one setup's minimum.
class Search {
 public:
  Search(Setup setup, const Method& method, const Trial& trial)
      : setup_(std::move(setup)), method_(method), trial_(trial) {}

  /// `floor` is what others need, or 0. Nothing below it is of interest.
  Minimum::Share run(Bytes floor, Bytes largest) {
    Bytes room = whole_grains(static_cast<double>(std::max(method_.roomy_heap, floor)));
    roomy_ = attempt(room, 0, method_.timeout_s);
    while (roomy_.outcome == Outcome::kOutOfMemory && 2 * room <= largest) {
      room *= 2;
      roomy_ = attempt(room, 0, method_.timeout_s);
    }
    if (roomy_.outcome != Outcome::kOk) return {setup_, {}, false, roomy_.outcome, roomy_.failure};

    Bytes enough = floor > 0 ? climb(floor, room) : bisect(kHeapGrain, room);
    // Near its minimum a concurrent collector is lucky at times.
    while (enough < room && !fits(enough, 1)) {
      enough = std::min(room, whole_grains(static_cast<double>(enough) * (1 + method_.precision)));
    }
    return {setup_, enough, enough == floor};
  }

 private:
  [[nodiscard]] Invocation attempt(Bytes heap, unsigned round, double timeout_s) const {
    Setup setup = setup_;
    setup.heap = heap;
    return trial_(setup, round, timeout_s);
  }

  [[nodiscard]] bool fits(Bytes heap, unsigned round = 0) const {
    const auto allowed = [&](Measure time, double slack_s) {
      return kThrashing * roomy_.figures[time].value_or(0) + slack_s;
    };
    const Invocation tried =
        attempt(heap, round, std::min(method_.timeout_s, allowed(kProcessTime, kProcessSlackS)));
    return tried.outcome == Outcome::kOk && tried.figures[kWall] <= allowed(kWall, kIterationSlackS);
  }

  /// Runtimes differ by small factors, so doubling brackets the minimum in fewer trials than halving.
  [[nodiscard]] Bytes climb(Bytes floor, Bytes room) const {
    if (fits(floor)) return floor;
    for (; 2 * floor < room; floor *= 2) {
      if (fits(2 * floor)) return bisect(floor, 2 * floor);
    }
    return bisect(floor, room);
  }

  [[nodiscard]] Bytes bisect(Bytes too_small, Bytes enough) const {
    while (enough > too_small + kHeapGrain &&
           static_cast<double>(enough - too_small) > method_.precision * static_cast<double>(enough)) {
      const double mean = std::sqrt(static_cast<double>(too_small) * static_cast<double>(enough));
      const Bytes middle = std::min(whole_grains(mean), enough - kHeapGrain);
      (fits(middle) ? enough : too_small) = middle;
    }
    return enough;
  }

  Setup setup_;
  const Method& method_;
  const Trial& trial_;
  Invocation roomy_;
};

}  // namespace

std::optional<Bytes> Minimum::bytes() const {
  std::optional<Bytes> most;
  for (const Share& share : shares) most = std::max(most, share.bytes);
  return most;
}

std::vector<Setup> Minimum::contenders() const {
  std::vector<Setup> setups;
  for (const Share& share : shares) setups.push_back(share.setup);
  return setups;
}

Bytes whole_grains(double bytes) {
  return static_cast<Bytes>(std::ceil(std::min(bytes, 0x1p60) / kHeapGrain - 1e-9)) * kHeapGrain;
}

Minimum find_minimum(const std::vector<Setup>& contenders, const Method& method, Bytes largest,
                     const Trial& trial) {
  Minimum minimum;
  for (const Setup& setup : contenders) {
    minimum.shares.push_back(Search(setup, method, trial).run(minimum.bytes().value_or(0), largest));
  }
  return minimum;
}

}  // namespace heapwright::bench
