#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "heapwright/mop/code.hpp"

namespace heapwright::mop::liveness {

/// An instruction's number in the whole program. A thread that stands there has yet to execute it.
using Place = std::uint32_t;
inline constexpr Place kNowhere = UINT32_MAX;

/// By place: whether the instruction may yet be executed or, if it is a call, be returned to.
using Future = std::vector<bool>;

/// Whether `param`s count as constants. They cannot if the result must hold under any `--set`.
enum class Parameters : std::uint8_t { kFixed, kUnknown };

/// The instructions of a statement, with those of its blocks.
struct Extent {
  Place begin = 0;
  Place end = 0;
};

/// What can run after what, across calls and threads. The program must outlive it.
class ControlFlow {
 public:
  ControlFlow(const Program& source, Parameters parameters);

  [[nodiscard]] Place size() const { return entries_.back(); }
  [[nodiscard]] Place entry(std::uint32_t method) const { return entries_[method]; }
  [[nodiscard]] Place end(std::uint32_t method) const { return entries_[method + 1]; }
  [[nodiscard]] Place place_of(Point point) const { return entry(point.method) + point.instruction; }
  [[nodiscard]] std::uint32_t method_of(Place place) const { return steps_[place].method; }
  [[nodiscard]] const Instruction& at(Place place) const { return *steps_[place].instruction; }
  /// Of a call or a spawn. `kNoRegister` stands for an integer.
  [[nodiscard]] std::span<const Register> arguments(Place call) const;
  [[nodiscard]] std::unordered_map<const Stmt*, Extent> extents() const;

  /// Constant conditions and bounds are taken into account.
  [[nodiscard]] bool falls_through(Place place) const { return steps_[place].falls_through; }
  [[nodiscard]] Place jump_target(Place place) const { return steps_[place].target; }
  [[nodiscard]] std::optional<std::int64_t> constant(const Expr& expr) const;

  [[nodiscard]] bool is_reachable(Place place) const { return reachable_[place]; }
  /// The reachable calls of a method, without its spawns.
  [[nodiscard]] const std::vector<Place>& callers(std::uint32_t method) const { return callers_[method]; }
  /// Whether another thread may exist while one stands here.
  [[nodiscard]] bool is_parallel(Place place) const { return parallel_[place]; }
  /// All that such another thread may do.
  [[nodiscard]] const Future& parallel_future() const { return parallel_future_; }

  /// Given where every frame of every thread goes on, and the calls that made those frames.
  [[nodiscard]] Future future_of_stacks(std::span<const Place> resumes, std::span<const Place> calls) const;
  /// Given only that some thread stands here.
  [[nodiscard]] Future future_at(Place place) const;

  const Program& program;
  const Code code;

 private:
  struct Step {
    const Instruction* instruction;
    std::uint32_t method;
    Place target = kNowhere;
    bool falls_through = true;
  };

  void add_step(std::uint32_t method, const Instruction& instruction);
  void find_threads();
  /// From `inner` to the ends of their methods; from `outer` on into any caller. Nothing follows a `barrier`.
  [[nodiscard]] Future spread(std::span<const Place> inner, std::span<const Place> outer,
                              const std::vector<bool>& barriers = {}) const;

  Parameters parameters_;
  std::vector<Place> entries_;
  std::vector<Step> steps_;
  std::vector<std::vector<Place>> callers_;
  Future reachable_;
  Future parallel_;
  Future parallel_future_;
};

inline bool enters_method(const Instruction& instruction) {
  return instruction.opcode == Opcode::kCall || instruction.opcode == Opcode::kSpawn;
}

}  // namespace heapwright::mop::liveness
