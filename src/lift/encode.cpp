#include "heapwright/lift/encode.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace heapwright::lift {
namespace {

/// Deeper calls are merged into their callers, so that a replay needs little stack.
constexpr std::size_t kDeepestCall = 200;
constexpr StepId kNoStep = ~StepId{0};

/// How a thread starts.
struct Launch {
  bool is_needed = false;
  bool has_children = false;
  std::uint32_t number = 0;
  std::vector<Id> arguments;
  /// The rest of what it has from its parent, in slots from `first_slot` on.
  std::vector<Id> handed;
  std::uint32_t first_slot = 0;
  /// Whether the parent is then done with each argument, and with each handed object.
  std::vector<bool> is_last;
};

/// Goes backwards, children before parents.
class LastUses {
 public:
  LastUses(Script& script, const Survey& survey)
      : script_(script), survey_(survey), launches_(script.threads.size()), wanted_(survey.death.size()) {}

  std::vector<Launch> find() {
    for (std::size_t thread = script_.threads.size(); thread-- > 0;) take(thread);
    launches_[0].is_needed = true;
    std::uint32_t number = 0;
    for (Launch& launch : launches_) {
      if (launch.is_needed) launch.number = number++;
    }
    return std::move(launches_);
  }

 private:
  bool want(Id object) {
    if (object == 0 || wanted_[object] != 0) return false;
    wanted_[object] = 1;
    ++wanted_count_;
    return true;
  }

  void take(std::size_t thread) {
    Launch& launch = launches_[thread];
    auto& [operations, waits] = script_.threads[thread];
    Id newest = waits.empty() ? 0 : waits.back();
    for (auto next = operations.rbegin(); next != operations.rend(); ++next) {
      take(*next, launch);
      if (allocates(next->action)) newest = std::max(newest, next->b);
      launch.is_needed = launch.is_needed || next->action < Action::kCall;
    }
    // An argument is a root until the thread ends.
    const auto inherit = [&](Id object) {
      if (wanted_[object] == 0) return;
      wanted_[object] = 0;
      --wanted_count_;
      const bool fits = launch.arguments.size() < kMaxThreadArguments && !launch.has_children;
      (fits && survey_.death[object] > newest ? launch.arguments : launch.handed).push_back(object);
    };
    for (auto next = operations.begin(); next != operations.end() && wanted_count_ > 0; ++next) {
      inherit(next->a);
      inherit(next->b);
      if (next->action != Action::kSpawn) continue;
      for (const Id object : launches_[next->number].arguments) inherit(object);
      for (const Id object : launches_[next->number].handed) inherit(object);
    }
    launch.first_slot = script_.hand_overs;
    script_.hand_overs += static_cast<std::uint32_t>(launch.handed.size());
  }

  void take(Operation& operation, Launch& launch) {
    if (operation.action == Action::kSpawn) {
      Launch& child = launches_[operation.number];
      if (!child.is_needed) operation.action = Action::kNothing;
      launch.has_children = launch.has_children || child.is_needed;
      for (const Id object : child.arguments) child.is_last.push_back(want(object));
      for (const Id object : child.handed) child.is_last.push_back(want(object));
      return;
    }
    if (!acquires(operation.action)) {
      operation.b_is_last = want(operation.b);
    } else if (std::exchange(wanted_[operation.b], 0) != 0) {
      --wanted_count_;
    } else if (is_load(operation.action)) {
      operation = {Action::kNothing};
    } else {
      operation.b_is_last = true;
    }
    operation.a_is_last = want(operation.a);
  }

  Script& script_;
  const Survey& survey_;
  std::vector<Launch> launches_;
  std::vector<std::uint8_t> wanted_;
  std::size_t wanted_count_ = 0;
};

class ThreadEncoder {
 public:
  ThreadEncoder(Script& script, Grammar& grammar, const std::vector<Launch>& launches, Sequence& sequence)
      : script_(script), grammar_(grammar), launches_(launches), out_(sequence) {}

  Encoding::Thread encode(std::size_t thread) {
    const Launch& launch = launches_[thread];
    made_ = {static_cast<std::uint32_t>(launch.arguments.size()), launch.has_children};
    for (const Id object : launch.arguments) stack_.push_back({object});
    for (std::uint32_t index = 0; index < launch.handed.size(); ++index) {
      spilled_[launch.handed[index]] = launch.first_slot + index;
    }
    emit(Action::kCall, 0, {}, 0, false);
    auto& [operations, waits] = script_.threads[thread];
    for (std::size_t wait = 0; !operations.empty(); operations.pop_front()) {
      const Operation& operation = operations.front();
      take(operation);
      if (operation.action == Action::kAwait) made_.objects.push_back(waits[wait++]);
    }
    while (!calls_.empty()) leave();
    emit(Action::kReturn, 0, {}, 0, false);
    return std::move(made_);
  }

 private:
  struct Held {
    Id object = 0;
    std::uint64_t acquired = 0;
    std::uint64_t used = 0;
  };

  struct Operand {
    Id object = 0;
    bool is_last = false;
  };

  struct Call {
    std::size_t step = 0;
    std::uint64_t time = 0;
    bool is_request = false;
  };

  void take(const Operation& operation) {
    switch (operation.action) {
      case Action::kNothing: return;
      case Action::kSpawn: return spawn(operation.number);
      case Action::kReturn: return leave();
      case Action::kCall:
      case Action::kRequest:
        calls_.push_back({out_.steps.size(), time_, operation.action == Action::kRequest});
        return emit(operation.action, operation.subject, {}, 0, false);
      default: break;
    }
    std::array<Operand, 2> operands;
    std::size_t count = 0;
    const bool is_acquired = acquires(operation.action);
    if (operation.a != 0) operands[count++] = {operation.a, operation.a_is_last};
    if (operation.b != 0 && !is_acquired) operands[count++] = {operation.b, operation.b_is_last};
    const bool is_kept = is_acquired && !operation.b_is_last;
    bring(std::span(operands).first(count), is_kept);
    emit(operation.action, operation.subject, std::span(operands).first(count), is_acquired ? operation.b : 0,
         is_kept);
    if (operation.action == Action::kCopy) {
      for (const std::uint32_t number : script_.copies[operation.number]) out_.numbers.push_back(number);
    } else if (grammar_.arity(out_.steps.back()) == 1) {
      out_.numbers.push_back(operation.number);
    }
  }

  void spawn(std::uint32_t thread) {
    const Launch& child = launches_[thread];
    std::vector<Operand> arguments;
    for (const Id object : child.arguments) arguments.push_back({object, child.is_last[arguments.size()]});
    for (std::uint32_t index = 0; index < child.handed.size(); ++index) {
      take({.action = Action::kGive,
            .b_is_last = child.is_last[arguments.size() + index],
            .b = child.handed[index],
            .number = child.first_slot + index});
    }
    bring(arguments, false);
    emit(Action::kSpawn, 0, arguments, 0, false);
    out_.numbers.push_back(child.number);
  }

  void leave() {
    if (calls_.empty()) return;  // It began before the trace did.
    const Call call = calls_.back();
    calls_.pop_back();
    if (!call.is_request && call.step + 1 == out_.steps.size()) return out_.steps.pop_back();
    const bool has_two_results = stack_.size() >= 2 && stack_[stack_.size() - 2].acquired > call.time;
    if (call.is_request ? calls_.size() > 2 * kDeepestCall
                        : has_two_results || calls_.size() > kDeepestCall) {
      out_.steps[call.step] = kNoStep;
      return;
    }
    emit(Action::kReturn, 0, {}, 0, false);
  }

  Held* find(Id object) {
    for (std::size_t at = stack_.size(); at-- > 0;) {
      if (stack_[at].object == object) return &stack_[at];
    }
    return nullptr;
  }

  /// Gets the operands on to the stack, with room for one more if `needs_room`.
  void bring(std::span<const Operand> operands, bool needs_room) {
    ++time_;
    for (const Operand& operand : operands) {
      if (Held* held = find(operand.object)) held->used = time_;
    }
    for (const Operand& operand : operands) {
      if (spilled_.empty() || find(operand.object) != nullptr) continue;
      make_room();
      const std::uint32_t slot = spilled_.at(operand.object);
      spilled_.erase(operand.object);
      spare_slots_.push_back(slot);
      emit(Action::kTake, 0, {}, operand.object, true);
      out_.numbers.push_back(slot);
    }
    if (needs_room) make_room();
  }

  void make_room() {
    if (stack_.size() < kMaxHeld) return;
    const auto is_staler = [](const Held& a, const Held& b) { return a.used < b.used; };
    const Operand victim{std::min_element(stack_.begin(), stack_.end(), is_staler)->object, true};
    if (spare_slots_.empty()) spare_slots_.push_back(script_.hand_overs++);
    spilled_[victim.object] = spare_slots_.back();
    emit(Action::kGive, 0, std::span(&victim, 1), 0, false);
    out_.numbers.push_back(spare_slots_.back());
    spare_slots_.pop_back();
  }

  void emit(Action action, std::uint32_t subject, std::span<const Operand> operands, Id acquired,
            bool is_kept) {
    Step step;
    // Nearly all steps have been seen before, and this finds them with one look.
    std::uint64_t key = (std::uint64_t{subject} << 6 | raw(action)) << 1 | (is_kept ? 1 : 0);
    for (std::size_t index = 0; index < kMaxThreadArguments; ++index) {
      key <<= 6;
      if (index >= operands.size()) continue;
      const Held* held = find(operands[index].object);
      if (held == nullptr) throw std::logic_error("a replay lacks an object that it needs");
      step.depths[index] = static_cast<std::uint8_t>(&stack_.back() - held);
      if (operands[index].is_last) step.consumed |= 1U << step.depths[index];
      key |= (step.depths[index] + 1U) << 1 | (operands[index].is_last ? 1 : 0);
    }
    const auto [known, is_new] = known_steps_.try_emplace(key, 0);
    if (is_new) {
      step.symbol =
          grammar_.operation(action, subject, static_cast<std::uint32_t>(operands.size()), is_kept ? 1 : 0);
      known->second = grammar_.add(step);
    }
    out_.steps.push_back(known->second);
    for (const Operand& operand : operands) {
      if (operand.is_last) stack_.erase(stack_.begin() + (find(operand.object) - stack_.data()));
    }
    if (is_kept) stack_.push_back({acquired, time_, time_});
    if (acquired != 0) made_.objects.push_back(acquired);
  }

  Script& script_;
  Grammar& grammar_;
  const std::vector<Launch>& launches_;
  Sequence& out_;
  Encoding::Thread made_;
  std::vector<Held> stack_;
  std::vector<Call> calls_;
  boost::unordered_flat_map<Id, std::uint32_t> spilled_;
  std::vector<std::uint32_t> spare_slots_;
  boost::unordered_flat_map<std::uint64_t, StepId> known_steps_;
  std::uint64_t time_ = 0;
};

}  // namespace

Encoding encode(Script& script, const Survey& survey, Grammar& grammar) {
  const std::vector<Launch> launches = LastUses(script, survey).find();
  Encoding encoding;
  for (std::size_t thread = 0; thread < launches.size(); ++thread) {
    if (!launches[thread].is_needed) continue;
    ThreadEncoder encoder(script, grammar, launches, encoding.sequence);
    encoding.threads.push_back(encoder.encode(thread));
  }
  std::erase(encoding.sequence.steps, kNoStep);
  encoding.hand_overs = script.hand_overs;
  return encoding;
}

}  // namespace heapwright::lift
