#include "heapwright/lift/periods.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace heapwright::lift {
namespace {

constexpr std::size_t kLongestPeriod = 2048;
/// How often, on average, a step may be compared for a run that comes to nothing.
constexpr std::size_t kComparisonsPerStep = 16;

class PeriodFinder {
 public:
  PeriodFinder(std::span<const StepId> steps, std::span<const std::uint32_t> numbers, const Grammar& grammar)
      : steps_(steps), numbers_(numbers), grammar_(grammar) {
    starts_.reserve(steps.size() + 1);
    for (const StepId step : steps) starts_.push_back(starts_.back() + grammar.arity(step));
  }

  std::vector<PeriodicRun> find(std::size_t least_turns) {
    const std::vector<std::uint16_t> guesses = guess_periods();
    std::vector<PeriodicRun> runs;
    std::vector<std::size_t> tried_until(kLongestPeriod + 1);
    std::size_t floor = 0;
    std::size_t wasted = 0;
    for (std::size_t at = 0; at < steps_.size(); ++at) {
      const std::size_t period = guesses[at];
      if (period < 2 || at < floor + 2 * period || at < tried_until[period]) continue;
      if (wasted > kComparisonsPerStep * at) continue;
      std::size_t first = at - 2 * period;
      std::size_t last = first;
      while (last + 2 * period < steps_.size() && recurs(last, period)) ++last;
      if (last == first) continue;
      while (first > floor && recurs(first - 1, period)) --first;
      const std::size_t turns = (last - first) / period + 2;
      if (turns < least_turns) {
        tried_until[period] = last + 2 * period;
        wasted += last - first;
        continue;
      }
      runs.push_back({first, starts_[first], period, turns});
      floor = first + turns * period;
    }
    return runs;
  }

 private:
  /// At each step, how long ago the last four were seen, with their integers changing as they do now.
  [[nodiscard]] std::vector<std::uint16_t> guess_periods() const {
    constexpr std::uint64_t kOdd = 0x9e3779b97f4a7c15;
    constexpr int kTableBits = 16;
    std::vector<std::uint16_t> guesses(steps_.size());
    std::vector<std::size_t> last_numbers(grammar_.step_count());
    std::vector<std::size_t> last_seen(std::size_t{1} << kTableBits);
    std::uint64_t recent = 0;
    for (std::size_t at = 0; at < steps_.size(); ++at) {
      const std::size_t before = std::exchange(last_numbers[steps_[at]], starts_[at]);
      std::uint64_t hash = steps_[at] * kOdd;
      for (std::size_t index = 0; index < starts_[at + 1] - starts_[at]; ++index) {
        hash = (std::rotl(hash, 29) + (numbers_[starts_[at] + index] - numbers_[before + index])) * kOdd;
      }
      recent = recent << 16 | hash >> 48;
      const std::size_t period = at - std::exchange(last_seen[recent * kOdd >> (64 - kTableBits)], at);
      if (period <= kLongestPeriod) guesses[at] = static_cast<std::uint16_t>(period);
    }
    return guesses;
  }

  /// Whether a step comes twice more at this distance, with its integers in strides.
  [[nodiscard]] bool recurs(std::size_t at, std::size_t period) const {
    const StepId step = steps_[at];
    if (steps_[at + period] != step || steps_[at + 2 * period] != step) return false;
    const Symbol& symbol = grammar_.symbol_of(step);
    if (symbol.kind == Symbol::Kind::kOperation && symbol.action >= Action::kCall) return false;
    for (std::size_t index = 0; index < symbol.arity; ++index) {
      const auto number = [&](std::size_t turn) {
        return Number{numbers_[starts_[at + turn * period] + index]};
      };
      if (number(2) - number(1) != number(1) - number(0)) return false;
    }
    return true;
  }

  std::span<const StepId> steps_;
  std::span<const std::uint32_t> numbers_;
  const Grammar& grammar_;
  std::vector<std::size_t> starts_{0};  // Of each step's integers.
};

}  // namespace

std::vector<PeriodicRun> find_periodic_runs(std::span<const StepId> steps,
                                            std::span<const std::uint32_t> numbers, const Grammar& grammar,
                                            std::size_t least_turns) {
  return PeriodFinder(steps, numbers, grammar).find(least_turns);
}

}  // namespace heapwright::lift
