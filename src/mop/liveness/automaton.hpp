#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "heapwright/mop/liveness/analysis.hpp"

namespace heapwright::mop::liveness {

/// The access paths that are live from an object.
using State = std::uint32_t;
inline constexpr State kDead = 0;
inline constexpr State kObjectAlone = 1;
inline constexpr State kAllPaths = 2;

/// The innermost calls that a result will return through. Past them, it may go to any caller.
struct Context {
  Place inner = kNowhere;
  Place outer = kNowhere;

  auto operator<=>(const Context&) const = default;
};

struct Edge {
  Label label;
  State target;
};

/// The access graphs that hold for one future, made deterministic as far as they are followed.
class Automaton {
 public:
  /// The nodes that may be visited between two calls of `refill`.
  static constexpr std::uint64_t kUsualBudget = 2'000'000;

  Automaton(const Analysis& analysis, Future future, std::uint64_t budget = kUsualBudget);
  Automaton(const Automaton&) = delete;
  Automaton& operator=(const Automaton&) = delete;
  ~Automaton();

  [[nodiscard]] const Future& future() const;

  State start(Demand demand, Context context = {});
  /// By rising label, and none to `kDead`. That of a constant index includes that of `kElements`. `kAllPaths`
  /// lists none. They stay valid.
  std::span<const Edge> edges(State state);
  State next(State state, Label label);
  State join(State first, State second);
  /// True only if `wide` has every path of `narrow`.
  bool covers(State wide, State narrow);

  /// Whether the budget has ever run out. What was asked for then is `kAllPaths`.
  [[nodiscard]] bool gave_up() const;
  void refill();

 private:
  class Tables;
  std::unique_ptr<Tables> tables_;
};

}  // namespace heapwright::mop::liveness
