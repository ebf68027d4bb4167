#include "heapwright/lift/plan.hpp"

#include <algorithm>
#include <bit>

namespace heapwright::lift {
namespace {

constexpr std::uint64_t kFewestHotExecutions = 100;
constexpr std::uint64_t kLongestInlinedCode = 24;
constexpr std::uint64_t kLongestCode = 150;
/// What a method costs, in the length of a table's entries: its heading, and each statement.
constexpr std::uint64_t kMethodCost = 30;
constexpr std::uint64_t kStatementCost = 6;
constexpr std::uint64_t kTableCost = 4;

/// Runs a thread, to see how often each symbol runs and which of its inputs die meanwhile.
class Rehearsal {
 public:
  Rehearsal(const Grammar& grammar, const Survey& survey, std::vector<Plan>& plans,
            const std::vector<Id>& objects)
      : grammar_(grammar), survey_(survey), plans_(plans), next_(objects.begin()) {}

  void run(SymbolId body) {
    deaths_.assign(grammar_.symbol(body).inputs, kNever);
    run(body, 0, 0);
  }

 private:
  /// An object is stood for by its death. The inputs are those from `first` on, and the outputs replace them.
  void run(SymbolId id, std::size_t first, std::size_t first_number) {
    const Symbol& symbol = grammar_.symbol(id);
    Plan& plan = plans_[id];
    ++plan.executions;
    if (symbol.kind == Symbol::Kind::kOperation) {
      deaths_.resize(first);
      if (!acquires(symbol.action) && symbol.action != Action::kAwait) return;
      const Id object = *next_++;
      if (plan.allocates) newest_ = std::max(newest_, object);
      if (symbol.outputs > 0) deaths_.push_back(survey_.death[object]);
      return;
    }
    const std::size_t locals = deaths_.size();
    const Id before = newest_;
    const bool is_loop = symbol.kind == Symbol::Kind::kLoop;
    // A loop works on a copy of its inputs, so that they can be judged at the end.
    const std::size_t inputs = is_loop ? locals : first;
    if (is_loop) copy(first, symbol.inputs);
    const std::size_t made = deaths_.size();
    const auto place = [&](Value value) {
      return value < kMaxHeld ? inputs + value : made + value - kMaxHeld;
    };
    for (Number turn = 0, turns = is_loop ? numbers_[first_number] : 1; turn < turns; ++turn) {
      const Value* wire = symbol.wires.data();
      const Term* term = symbol.terms.data();
      for (const SymbolId part : symbol.parts) {
        const std::size_t top = deaths_.size();
        const std::size_t top_number = numbers_.size();
        const Symbol& called = grammar_.symbol(part);
        for (std::uint32_t left = called.inputs; left > 0; --left) copy(place(*wire++), 1);
        for (std::uint32_t left = called.arity; left > 0; --left, ++term) {
          const Number base =
              term->parameter == Term::kConstant ? 0 : numbers_[first_number + term->parameter];
          numbers_.push_back(base + term->offset + term->stride * turn);
        }
        run(part, top, top_number);
        numbers_.resize(top_number);
      }
      for (std::uint32_t output = 0; output < symbol.outputs; ++output) {
        results_[output] = deaths_[place(symbol.results[output])];
      }
      if (is_loop) std::copy_n(results_.begin(), symbol.outputs, deaths_.data() + inputs);
      deaths_.resize(made);
    }
    for (std::uint32_t input = 0; newest_ != before && input < symbol.inputs; ++input) {
      if (deaths_[first + input] <= newest_) plan.mortal |= 1U << input;
    }
    deaths_.resize(first);
    for (std::uint32_t output = 0; output < symbol.outputs; ++output) deaths_.push_back(results_[output]);
  }

  void copy(std::size_t first, std::size_t count) {
    for (std::size_t at = first; at < first + count; ++at) deaths_.push_back(Id{deaths_[at]});
  }

  const Grammar& grammar_;
  const Survey& survey_;
  std::vector<Plan>& plans_;
  std::vector<Id>::const_iterator next_;
  Id newest_ = 0;
  std::vector<Id> deaths_;
  std::vector<Number> numbers_;
  std::array<Id, kMaxHeld> results_{};
};

class Planner {
 public:
  Planner(const Grammar& grammar, const Types& types, const Origins& origins, std::size_t most_code)
      : grammar_(grammar),
        types_(types),
        origins_(origins),
        most_code_(most_code),
        plans_(grammar.symbol_count()) {}

  std::vector<Plan> run(const std::vector<StepId>& bodies, const Encoding& encoding, const Survey& survey) {
    for (const StepId body : bodies) ++plans_[grammar_.step(body).symbol].references;
    for (SymbolId id = grammar_.symbol_count(); id-- > 0;) {
      if (plans_[id].references == 0) continue;
      used_.push_back(id);
      pass_down(id);
    }
    std::reverse(used_.begin(), used_.end());
    for (const SymbolId id : used_) describe(id);
    for (std::size_t thread = 0; thread < bodies.size(); ++thread) {
      Rehearsal(grammar_, survey, plans_, encoding.threads[thread].objects)
          .run(grammar_.step(bodies[thread]).symbol);
    }
    choose_forms();
    return std::move(plans_);
  }

 private:
  /// Counts references, and finds the integers that never differ.
  void pass_down(SymbolId id) {
    const Symbol& symbol = grammar_.symbol(id);
    const Term* term = symbol.terms.data();
    for (const SymbolId part : symbol.parts) {
      Plan& plan = plans_[part];
      const bool is_first = plan.references++ == 0;
      plan.constants.resize(grammar_.symbol(part).arity);
      for (std::optional<Number>& constant : plan.constants) {
        std::optional<Number> given =
            term->parameter == Term::kConstant ? 0 : plans_[id].constants[term->parameter];
        if (given) *given += term->offset;
        if (term++->stride != 0) given.reset();
        constant = is_first || constant == given ? given : std::nullopt;
      }
    }
  }

  void describe_operation(const Symbol& symbol, Plan& plan) const {
    const std::uint32_t subject = symbol.subject;
    TypeId output = Types::kObject;
    switch (symbol.action) {
      case Action::kNew:
      case Action::kNewArray:
        output = origins_[subject].type;
        plan.namesake = origins_[subject].method;
        break;
      case Action::kLoad: plan.input_types = {types_.owner(subject)}; [[fallthrough]];
      case Action::kLoadStatic: output = types_.field_type(subject); break;
      case Action::kLoadElement:
        plan.input_types = {subject};
        output = types_.element(subject);
        break;
      case Action::kStore: plan.input_types = {types_.owner(subject), types_.field_type(subject)}; break;
      case Action::kStoreElement: plan.input_types = {subject, types_.element(subject)}; break;
      case Action::kStoreStatic: plan.input_types = {types_.field_type(subject)}; break;
      case Action::kCopy: plan.input_types = {Types::kObjectArray, Types::kObjectArray}; break;
      default: break;
    }
    plan.input_types.resize(symbol.inputs, Types::kObject);
    plan.output_types.assign(symbol.outputs, output);
    plan.allocates = allocates(symbol.action) || symbol.action == Action::kAwait;
  }

  /// An input has the narrowest type that any part asks for. All are supertypes of one object's, so there is
  /// one.
  void describe(SymbolId id) {
    const Symbol& symbol = grammar_.symbol(id);
    Plan& plan = plans_[id];
    if (symbol.kind == Symbol::Kind::kOperation) return describe_operation(symbol, plan);
    plan.input_types.assign(symbol.inputs, Types::kObject);
    plan.namesake = symbol.subject;
    std::vector<TypeId> made;
    const Value* wire = symbol.wires.data();
    for (const SymbolId part : symbol.parts) {
      const Plan& inner = plans_[part];
      for (const TypeId wanted : inner.input_types) {
        const Value value = *wire++;
        if (value < kMaxHeld && types_.is_subtype(wanted, plan.input_types[value]))
          plan.input_types[value] = wanted;
      }
      made.insert(made.end(), inner.output_types.begin(), inner.output_types.end());
      plan.allocates = plan.allocates || inner.allocates;
      if (plan.namesake == 0) plan.namesake = inner.namesake;
    }
    for (const Value result : symbol.results) {
      plan.output_types.push_back(result < kMaxHeld ? Types::kObject : made[result - kMaxHeld]);
    }
    if (symbol.kind != Symbol::Kind::kLoop) return;
    for (Value carried = 0; carried < symbol.outputs; ++carried) {
      TypeId& type = plan.output_types[carried];
      type = types_.common_supertype(type, plan.input_types[carried]);
    }
  }

  [[nodiscard]] std::uint64_t fewest_hot_executions() const {
    std::vector<std::pair<std::uint64_t, std::size_t>> heat;
    for (const SymbolId id : used_)
      heat.emplace_back(plans_[id].executions, grammar_.symbol(id).parts.size());
    std::sort(heat.rbegin(), heat.rend());
    std::size_t parts = 0;
    for (const auto& [executions, count] : heat) {
      parts += count;
      if (parts > most_code_) return std::max(executions + 1, kFewestHotExecutions);
    }
    return 0;
  }

  void choose_forms() {
    const std::uint64_t fewest = fewest_hot_executions();
    // How long each is in either form, with what is inlined in it.
    std::vector<std::uint64_t> as_code(plans_.size(), 1);
    std::vector<std::uint64_t> as_table(plans_.size(), 1);
    for (const SymbolId id : used_) {
      const Symbol& symbol = grammar_.symbol(id);
      if (symbol.kind == Symbol::Kind::kOperation) continue;
      Plan& plan = plans_[id];
      std::uint64_t code = 0;
      std::uint64_t table = 0;
      for (const SymbolId part : symbol.parts) {
        code += as_code[part];
        table += as_table[part];
      }
      const bool is_hot = plan.executions >= fewest;
      const bool is_loop = symbol.kind == Symbol::Kind::kLoop;
      const bool is_fixed = std::count(plan.constants.begin(), plan.constants.end(), std::nullopt) == 0;
      const bool keeps_name =
          symbol.kind == Symbol::Kind::kRequest || (symbol.kind == Symbol::Kind::kCall && is_hot);
      const std::uint64_t references = plan.references;
      const std::uint64_t passes = std::popcount(plan.mortal) + std::max(symbol.outputs, 1U) - 1;
      plan.is_table = most_code_ != kNoTables && is_fixed && !is_loop && (!is_hot || code > kLongestCode);

      const bool is_slight = references == 1 || code <= 2 || (passes > 0 && code <= kLongestInlinedCode / 2);
      plan.is_inlined_in_code =
          !keeps_name && is_slight && code <= kLongestInlinedCode && (is_hot || code <= 4);
      std::uint64_t called = references * (1 + passes) + passes + table + kTableCost;
      if (!is_fixed && !is_hot) called += kMethodCost + kStatementCost * code;
      // One entry for a hot symbol is much quicker than several.
      plan.is_inlined_in_table = !keeps_name && !is_loop && references * table <= called &&
                                 (!is_hot || table == 1 || plan.is_table || references == 1);
      as_code[id] = plan.is_inlined_in_code ? code + (is_loop ? 1 : 0) : 1 + passes;
      as_table[id] = plan.is_inlined_in_table ? table : 1 + passes;
    }
  }

  const Grammar& grammar_;
  const Types& types_;
  const Origins& origins_;
  std::size_t most_code_;
  std::vector<Plan> plans_;
  std::vector<SymbolId> used_;  // Parts first.
};

}  // namespace

std::vector<Plan> plan(const Grammar& grammar, const std::vector<StepId>& bodies, const Encoding& encoding,
                       const Survey& survey, const Types& types, const Origins& origins,
                       std::size_t most_code) {
  return Planner(grammar, types, origins, most_code).run(bodies, encoding, survey);
}

}  // namespace heapwright::lift
