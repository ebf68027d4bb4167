#include "rewrite/flow.hpp"

#include <algorithm>
#include <map>

#include "classfile/descriptor.hpp"

namespace heapwright::rewrite {
namespace {

using namespace classfile;

struct Value {
  enum Kind : std::uint8_t { kUnknown, kLocal, kUninitializedThis, kUninitializedNew };
  Kind kind = kUnknown;
  Index origin = 0;  // The local, or the `new`.

  [[nodiscard]] bool uninitialized() const { return kind >= kUninitializedThis; }
  bool operator==(const Value&) const = default;
};

struct State {
  Index next = 0;
  std::vector<Value> stack;
  std::map<Index, Value> uninitialized_locals;
  std::vector<Index> used_locals;
};

/// Visits each instruction once, along any one path. That is enough: the verifier makes all paths agree on
/// what is uninitialized, and everything else is forgotten where paths meet.
class Analyzer {
 public:
  Analyzer(const Code& code, const ClassFile& file, const Member& method)
      : code_(code),
        pool_(file.pool),
        constructor_(method.name == "<init>"),
        joins_(code.instructions.size()) {
    flow_.facts.resize(code.instructions.size());
    flow_.keeps_this = !method.is(kStatic);
    for (const Instruction& instruction : code.instructions) {
      for (const Index target : instruction.targets) joins_[target] = true;
      if (instruction.op >= kIstore && instruction.op <= kAstore && instruction.operand == 0) {
        flow_.keeps_this = false;
      }
    }
    for (const Handler& handler : code.handlers) {
      joins_[handler.target] = true;
      waiting_.push_back(&handler);
    }
    State& entry = paths_.emplace_back();
    if (constructor_ && file.super_class != 0) entry.uninitialized_locals[0] = {Value::kUninitializedThis};
    if (!constructor_ && !method.is(kStatic)) entry.used_locals = {0};
  }

  Flow run() {
    while (!paths_.empty()) {
      state_ = std::move(paths_.back());
      paths_.pop_back();
      while (state_.next < flow_.facts.size() && !flow_.facts[state_.next].reachable && step()) ++state_.next;
    }
    return std::move(flow_);
  }

 private:
  /// Returns whether the path goes on to the next instruction.
  bool step() {
    const Index index = state_.next;
    const Instruction& instruction = code_.instructions[index];
    flow_.facts[index].reachable = true;
    if (joins_[index]) {
      state_.used_locals.clear();
      forget([](const Value& value) { return !value.uninitialized(); });
    }
    std::erase_if(waiting_, [&](const Handler* handler) {
      if (index < handler->start || index >= handler->end) return false;
      paths_.push_back({handler->target, {Value{}}, state_.uninitialized_locals});
      return true;
    });
    execute(instruction);
    for (const Index target : instruction.targets) {
      if (flow_.facts[target].reachable) continue;
      State& path = paths_.emplace_back(State{target, state_.stack, state_.uninitialized_locals});
      if (instruction.op == kJsr || instruction.op == kJsrW) path.stack.emplace_back();
    }
    return falls_through(instruction.op);
  }

  void execute(const Instruction& instruction) {
    const Opcode op = instruction.op;
    const OpcodeInfo effect = info(op);
    if (is_invoke(op)) return invoke(instruction);
    if (op >= kGetstatic && op <= kPutfield) return access_field(instruction);
    if (op >= kDup && op <= kSwap) return shuffle(op, effect);
    if (op >= kIstore && op <= kAstore) assign(instruction.operand, peek(1));
    if (is_array_load(op) || is_array_store(op) || op == kArraylength || op == kCheckcast ||
        op == kInstanceof || op == kMonitorenter) {
      use(peek(effect.pops));
    }
    if (op == kCheckcast) return;
    if ((op >= kNew && op <= kAnewarray) || op == kMultianewarray || op == kMonitorenter)
      state_.used_locals.clear();
    replace(op == kMultianewarray ? static_cast<std::uint8_t>(instruction.bytes[3]) : effect.pops,
            effect.pushes);
    if (op == kNew) state_.stack.back() = {Value::kUninitializedNew, state_.next};
    if (op == kAload) {
      const auto found = state_.uninitialized_locals.find(instruction.operand);
      state_.stack.back() = found == state_.uninitialized_locals.end()
                                ? Value{Value::kLocal, instruction.operand}
                                : found->second;
    }
  }

  void access_field(const Instruction& instruction) {
    const unsigned size = slots(pool_.member(instruction.operand).descriptor);
    const bool instance = instruction.op >= kGetfield;
    const bool put = instruction.op == kPutfield || instruction.op == kPutstatic;
    const unsigned pops = (instance ? 1 : 0) + (put ? size : 0);
    if (instance) use(peek(pops));
    replace(pops, put ? 0 : size);
  }

  void invoke(const Instruction& instruction) {
    const MemberRef callee = pool_.member(instruction.operand);
    const Signature signature(callee.descriptor);
    const bool has_receiver = instruction.op != kInvokestatic && instruction.op != kInvokedynamic;
    const unsigned pops = signature.parameter_slots + (has_receiver ? 1 : 0);
    for (unsigned depth = 1; depth <= pops; ++depth) flow_.shares_this |= is_this(peek(depth));
    const Value receiver = has_receiver ? peek(pops) : Value{};
    if (has_receiver) use(receiver);
    replace(pops, slots(signature.result));
    state_.used_locals.clear();
    if (receiver.uninitialized()) {
      forget([&](const Value& value) { return value == receiver; });
      std::erase_if(state_.uninitialized_locals, [&](const auto& local) { return local.second == receiver; });
    }
  }

  void shuffle(Opcode op, OpcodeInfo effect) {
    peek(effect.pops);
    auto& stack = state_.stack;
    if (op == kSwap) return std::swap(stack[stack.size() - 1], stack[stack.size() - 2]);
    const std::vector<Value> copies(stack.end() - (effect.pushes - effect.pops), stack.end());
    stack.insert(stack.end() - effect.pops, copies.begin(), copies.end());
  }

  void assign(Index local, Value value) {
    std::erase(state_.used_locals, local);
    forget([&](const Value& other) { return other == Value{Value::kLocal, local}; });
    state_.uninitialized_locals.erase(local);
    if (value.uninitialized()) state_.uninitialized_locals[local] = value;
  }

  void use(Value value) {
    Fact& fact = flow_.facts[state_.next];
    fact.made_at = value.origin;
    if (value.kind == Value::kUninitializedThis) fact.subject = Fact::kUninitializedThis;
    if (value.kind == Value::kUninitializedNew) fact.subject = Fact::kUninitializedNew;
    if (value.kind != Value::kLocal) return;
    if (constructor_ && is_this(value)) fact.subject = Fact::kConstructedThis;
    fact.just_used = std::ranges::count(state_.used_locals, value.origin) > 0;
    if (!fact.just_used) state_.used_locals.push_back(value.origin);
  }

  [[nodiscard]] bool is_this(Value value) const {
    return flow_.keeps_this && value == Value{Value::kLocal, 0};
  }

  Value peek(std::size_t depth) {
    if (depth > state_.stack.size()) throw Unrewritable("its operand stack underflows");
    return state_.stack[state_.stack.size() - depth];
  }

  void replace(std::size_t pops, std::size_t pushes) {
    if (pops > 0) peek(pops);
    state_.stack.resize(state_.stack.size() - pops);
    state_.stack.resize(state_.stack.size() + pushes);
    if (state_.stack.size() > code_.max_stack) throw Unrewritable("its operand stack overflows");
  }

  template <typename Predicate>
  void forget(Predicate predicate) {
    std::ranges::replace_if(state_.stack, predicate, Value{});
  }

  const Code& code_;
  const ConstantPool& pool_;
  bool constructor_;
  std::vector<bool> joins_;
  std::vector<const Handler*> waiting_;
  std::vector<State> paths_;
  State state_;
  Flow flow_;
};

}  // namespace

Flow analyze(const Code& code, const ClassFile& file, const Member& method) {
  return Analyzer(code, file, method).run();
}

}  // namespace heapwright::rewrite
