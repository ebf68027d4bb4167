#include "heapwright/lift/lowering.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace heapwright::lift {
namespace {

class Lowering {
 public:
  Lowering(const Grammar& grammar, const std::vector<Plan>& plans, bool is_table)
      : grammar_(grammar), plans_(plans), is_table_(is_table) {}

  Routine run(SymbolId id) {
    const Symbol& symbol = grammar_.symbol(id);
    const Plan& plan = plans_[id];
    const Convention convention(symbol, plan, false);
    Operands inputs(symbol.inputs);
    for (const std::uint32_t input : convention.direct)
      inputs[input] = {take_local(plan.input_types[input]), false};
    routine_.parameters = static_cast<std::uint32_t>(convention.direct.size());
    for (std::uint32_t slot = 0; slot < convention.received; ++slot) {
      const std::uint32_t input = convention.passed[slot];
      inputs[input] = {receive(slot, plan.input_types[input]), true};
    }
    std::vector<Sum> numbers;
    for (const std::optional<Number>& constant : plan.constants) {
      numbers.push_back(constant ? Sum{"", *constant} : Sum{fmt::format("n{}", numbers.size())});
    }
    const std::vector<Local> outputs = expand(id, inputs, numbers);
    const std::size_t returned = symbol.kind == Symbol::Kind::kRequest || outputs.empty() ? 0 : 1;
    for (std::size_t output = returned; output < outputs.size(); ++output) {
      emit({Kind::kPass, static_cast<std::uint32_t>(output - returned), {outputs[output]}});
    }
    emit({.kind = Kind::kReturn, .inputs = std::vector<Local>(returned, returned == 0 ? 0 : outputs[0])});
    return std::move(routine_);
  }

 private:
  using Kind = Instruction::Kind;

  struct Operand {
    Local local = 0;
    bool is_owned = false;  // Whoever gets it is the last to need it.
  };
  using Operands = std::vector<Operand>;

  void emit(Instruction instruction) { routine_.instructions.push_back(std::move(instruction)); }

  /// A local that is about to be assigned.
  Local take_local(TypeId wanted) {
    const TypeId type = is_table_ ? Types::kObject : wanted;
    auto best = spare_.end();
    for (auto next = spare_.begin(); next != spare_.end(); ++next) {
      if (routine_.locals[*next] != type) continue;
      // A table takes the lowest, so that its entries recur. Code takes the latest, which then needs no
      // clearing.
      if (!is_table_ || best == spare_.end() || *next < *best) best = next;
    }
    if (best == spare_.end()) {
      routine_.locals.push_back(type);
      return static_cast<Local>(routine_.locals.size() - 1);
    }
    const Local local = *best;
    reserve(local);
    return local;
  }

  void reserve(Local local) {
    std::erase(spare_, local);
    std::erase(stale_, local);
  }

  void release(Local local) {
    spare_.push_back(local);
    if (!is_table_) stale_.push_back(local);
  }

  /// Reachability is judged only at an allocation, so until one a local may keep what it no longer needs.
  void clear_stale() {
    for (const Local local : stale_) emit({.kind = Kind::kClear, .output = local});
    stale_.clear();
  }

  Local receive(std::uint32_t slot, TypeId type) {
    const Local local = take_local(type);
    emit({.kind = Kind::kReceive, .id = slot, .output = local});
    return local;
  }

  void read(Instruction& instruction, Operand operand) {
    if (operand.is_owned) {
      instruction.released |= 1U << instruction.inputs.size();
      release(operand.local);
    }
    instruction.inputs.push_back(operand.local);
  }

  std::vector<Local> apply(SymbolId id, const Operands& inputs, std::vector<Sum> numbers) {
    const Symbol& symbol = grammar_.symbol(id);
    const Plan& plan = plans_[id];
    if (is_table_ ? plan.is_inlined_in_table : plan.is_inlined_in_code) return expand(id, inputs, numbers);
    const Convention convention(symbol, plan, is_table_);
    for (std::uint32_t slot = 0; slot < convention.passed.size(); ++slot) {
      Instruction pass{Kind::kPass, slot};
      read(pass, inputs[convention.passed[slot]]);
      emit(std::move(pass));
    }
    if (plan.allocates) clear_stale();
    Instruction call{Kind::kApply, id};
    for (const std::uint32_t input : convention.direct) read(call, inputs[input]);
    for (std::size_t index = 0; index < numbers.size(); ++index) {
      if (!plan.constants[index]) call.numbers.push_back(std::move(numbers[index]));
    }
    std::vector<Local> outputs;
    if (symbol.outputs > 0 && symbol.kind != Symbol::Kind::kRequest) {
      call.output = outputs.emplace_back(take_local(plan.output_types[0]));
    }
    emit(std::move(call));
    for (std::uint32_t slot = 0; outputs.size() < symbol.outputs; ++slot) {
      outputs.push_back(receive(slot, plan.output_types[outputs.size()]));
    }
    return outputs;
  }

  static Sum evaluate(const Term& term, const std::vector<Sum>& numbers, const std::string& index) {
    Sum sum = term.parameter == Term::kConstant ? Sum{} : numbers[term.parameter];
    sum.constant += term.offset;
    if (term.stride == 0) return sum;
    sum.variables += term.stride < 0 ? " - " : sum.variables.empty() ? "" : " + ";
    sum.variables +=
        std::abs(term.stride) == 1 ? index : fmt::format("{} * {}", std::abs(term.stride), index);
    return sum;
  }

  /// Applies each part once. Gives the results.
  std::vector<Local> expand_parts(const Symbol& symbol, Operands values, const std::vector<Sum>& numbers,
                                  const std::string& index) {
    const auto place = [&](Value value) {
      return value < kMaxHeld ? value : symbol.inputs + value - kMaxHeld;
    };
    std::vector<std::size_t> last_wire(symbol.inputs);
    const auto note = [&](Value value, std::size_t wire) {
      if (place(value) >= last_wire.size()) last_wire.resize(place(value) + 1);
      last_wire[place(value)] = wire;
    };
    for (std::size_t wire = 0; wire < symbol.wires.size(); ++wire) note(symbol.wires[wire], wire);
    for (const Value result : symbol.results) note(result, symbol.wires.size());

    std::size_t wire = 0;
    const Term* term = symbol.terms.data();
    for (const SymbolId part : symbol.parts) {
      Operands inputs;
      for (std::uint32_t left = grammar_.symbol(part).inputs; left > 0; --left, ++wire) {
        const std::size_t at = place(symbol.wires[wire]);
        inputs.push_back({values[at].local, values[at].is_owned && last_wire[at] == wire});
      }
      std::vector<Sum> given;
      while (given.size() < grammar_.symbol(part).arity) given.push_back(evaluate(*term++, numbers, index));
      for (const Local output : apply(part, inputs, std::move(given))) values.push_back({output, true});
    }
    std::vector<Local> results;
    for (const Value result : symbol.results) results.push_back(values[place(result)].local);
    return results;
  }

  std::vector<Local> expand(SymbolId id, const Operands& inputs, const std::vector<Sum>& numbers) {
    const Symbol& symbol = grammar_.symbol(id);
    if (symbol.kind != Symbol::Kind::kLoop) return expand_parts(symbol, inputs, numbers, "");
    const Plan& plan = plans_[id];
    Operands inner = inputs;
    std::vector<Local> carried;
    for (std::uint32_t input = 0; input < symbol.inputs; ++input) {
      inner[input].is_owned = input < symbol.outputs;
      if (input >= symbol.outputs) continue;
      if (!inputs[input].is_owned || routine_.locals[inputs[input].local] != plan.output_types[input]) {
        inner[input].local = take_local(plan.output_types[input]);
        emit({.kind = Kind::kMove, .inputs = {inputs[input].local}, .output = inner[input].local});
        if (inputs[input].is_owned) release(inputs[input].local);
      }
      carried.push_back(inner[input].local);
    }
    if (plan.allocates) clear_stale();
    emit({.kind = Kind::kLoop, .id = ++loop_depth_, .numbers = {numbers[0]}});
    move_all(expand_parts(symbol, inner, numbers, fmt::format("i{}", loop_depth_)), carried);
    if (plan.allocates) clear_stale();
    emit({Kind::kEnd});
    --loop_depth_;
    for (std::uint32_t input = symbol.outputs; input < symbol.inputs; ++input) {
      if (inputs[input].is_owned) release(inputs[input].local);
    }
    return carried;
  }

  /// As if all at once.
  void move_all(std::vector<Local> from, const std::vector<Local>& to) {
    for (const Local local : to) reserve(local);
    const auto move = [&](std::size_t at, Local into) {
      emit({.kind = Kind::kMove, .inputs = {from[at]}, .output = into});
      if (std::count(to.begin(), to.end(), from[at]) == 0) release(from[at]);
      from[at] = into;
    };
    while (from != to) {
      std::size_t at = 0;
      while (at < to.size() && std::count(from.begin(), from.end(), to[at]) > 0) ++at;
      if (at < to.size()) {
        move(at, to[at]);
        continue;
      }
      // What is left are cycles.
      at = static_cast<std::size_t>(std::mismatch(from.begin(), from.end(), to.begin()).first - from.begin());
      move(at, take_local(routine_.locals[from[at]]));
    }
  }

  const Grammar& grammar_;
  const std::vector<Plan>& plans_;
  bool is_table_;
  Routine routine_;
  std::vector<Local> spare_;
  std::vector<Local> stale_;  // Spare, and not yet null.
  std::uint32_t loop_depth_ = 0;
};

}  // namespace

std::string Sum::text() const {
  if (variables.empty() || variables[0] == ' ') return fmt::format("{}{}", constant, variables);
  if (constant == 0) return variables;
  return fmt::format("{} {} {}", variables, constant < 0 ? '-' : '+', std::abs(constant));
}

Convention::Convention(const Symbol& symbol, const Plan& plan, bool is_from_table) {
  for (std::uint32_t input = 0; input < symbol.inputs; ++input) {
    ((plan.mortal >> input & 1) != 0 ? passed : direct).push_back(input);
  }
  received = static_cast<std::uint32_t>(passed.size());
  if ((is_from_table || plan.is_table) && direct.size() > kTableOperands) {
    passed.insert(passed.end(), direct.begin() + kTableOperands, direct.end());
    direct.resize(kTableOperands);
  }
  if (plan.is_table) received = static_cast<std::uint32_t>(passed.size());
}

Routine lower(SymbolId id, const Grammar& grammar, const std::vector<Plan>& plans) {
  return Lowering(grammar, plans, plans[id].is_table).run(id);
}

}  // namespace heapwright::lift
