#include "heapwright/emit/writing/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "heapwright/emit/writing/text.hpp"
#include "heapwright/mop/limits.hpp"
#include "heapwright/mop/shape.hpp"

namespace heapwright::emit {
namespace {

// A node takes at most 30 bytes of a JVM method's 65,535, and 6 entries of a class's 65,535 constants.
constexpr std::uint32_t kMaxMethodWeight = 2000;
constexpr std::uint32_t kMaxUnitWeight = 8000;
constexpr std::uint32_t kDeclarationWeight = 4;
constexpr std::uint64_t kMaxEntriesInSource = 2000;
constexpr std::uint32_t kDimensionLimit = mop::kMaxDimensions + 1;

using CallerLists = std::vector<std::vector<std::uint32_t>>;

/// Finds what can be told of a method from its own text.
class MethodSurvey {
 public:
  MethodSurvey(Plan& plan, std::uint32_t id, CallerLists& callers)
      : plan_(plan), id_(id), facts_(plan.methods[id]), callers_(callers) {
    const mop::Method& method = plan.program.methods[id];
    facts_.assigns.resize(method.locals.size());
    references_ = std::ranges::count_if(method.locals, [](const auto& it) { return it.type.is_reference(); });
    weight_ = kDeclarationWeight + 2 * method.locals.size();
    block(method.body, 0);
    facts_.is_split |= weight_ > kMaxMethodWeight;
    facts_.weight = static_cast<std::uint32_t>(std::min<std::uint64_t>(weight_, kMaxMethodWeight));
  }

 private:
  void block(const mop::Block& body, std::uint32_t loops) {
    facts_.is_split |= loops > kMaxLoopDepth;
    for (const mop::Stmt& each : body.statements) {
      statement(each);
      for (const mop::Block& inner : each.blocks) block(inner, loops + (each.kind == mop::Stmt::Kind::kLoop));
    }
  }

  void statement(const mop::Stmt& each) {
    using enum mop::Stmt::Kind;
    const mop::Stmt::Kind kind = each.kind;
    ++weight_;
    if (kind == kReturn || kind == kCheckpoint) weight_ += references_;
    if (each.operands.size() == 2 && each.operands[0].kind == mop::Expr::Kind::kLocal) {
      facts_.assigns[each.operands[0].id] = true;
    }
    facts_.may_wait |= kind == kAwait || kind == kJoin;
    facts_.has_children |= kind == kSpawn || kind == kJoin;
    facts_.takes_time |= facts_.may_wait || kind == kLoop || kind == kWork;
    plan_.has_threads |= kind == kSpawn;
    mop::for_each_operand(each, [&](const mop::Expr& expr) {
      using Kind = mop::Expr::Kind;
      ++weight_;
      facts_.takes_time |=
          expr.kind == Kind::kCall || expr.kind == Kind::kNewInstance || expr.kind == Kind::kNewArray;
      if (expr.kind == Kind::kNewInstance) plan_.is_instantiated[expr.type.base] = true;
      const bool is_spawned = kind == kSpawn && &expr == each.operands.data();
      if (expr.kind == Kind::kCall && !is_spawned) callers_[expr.id].push_back(id_);
    });
  }

  Plan& plan_;
  std::uint32_t id_;
  MethodPlan& facts_;
  CallerLists& callers_;
  std::uint64_t references_ = 0;
  std::uint64_t weight_ = 0;
};

void spread_to_callers(std::vector<MethodPlan>& methods, const CallerLists& callers, bool MethodPlan::*fact) {
  std::vector<std::uint32_t> pending;
  for (std::uint32_t id = 0; id < methods.size(); ++id) {
    if (methods[id].*fact) pending.push_back(id);
  }
  while (!pending.empty()) {
    const std::uint32_t id = pending.back();
    pending.pop_back();
    for (const std::uint32_t caller : callers[id]) {
      if (!std::exchange(methods[caller].*fact, true)) pending.push_back(caller);
    }
  }
}

/// The deepest chain of calls, where a method that leads to no recursion appears once and any other may fill
/// the stack. It is address space, of which a run touches only what it needs.
Bytes stack_needed(const std::vector<MethodPlan>& methods, const CallerLists& callers) {
  const auto frame = [&](std::uint32_t id) { return 512 + 8 * Bytes{methods[id].weight}; };
  std::vector<std::uint32_t> open_calls(methods.size());
  for (const auto& list : callers) {
    for (const std::uint32_t caller : list) ++open_calls[caller];
  }
  std::vector<std::uint32_t> closed;
  for (std::uint32_t id = 0; id < methods.size(); ++id) {
    if (open_calls[id] == 0) closed.push_back(id);
  }
  std::vector<Bytes> below(methods.size());
  Bytes deepest = 0;
  for (std::size_t next = 0; next < closed.size(); ++next) {
    const Bytes chain = below[closed[next]] + frame(closed[next]);
    deepest = std::max(deepest, chain);
    for (const std::uint32_t caller : callers[closed[next]]) {
      below[caller] = std::max(below[caller], chain);
      if (--open_calls[caller] == 0) closed.push_back(caller);
    }
  }
  Bytes recursive = 0;
  for (std::uint32_t id = 0; id < methods.size(); ++id) {
    if (open_calls[id] > 0) recursive = std::max(recursive, frame(id));
  }
  return (std::min(deepest + recursive * mop::kMaxCallDepth, 256 * kMiB) / kMiB + 2) * kMiB;
}

void plan_tables(Plan& plan) {
  std::uint64_t entries = 0;
  for (const mop::Table& table : plan.program.tables) {
    TablePlan& added = plan.tables.emplace_back(TablePlan{.offset = entries});
    if (!table.values.empty()) {
      added.least = std::ranges::min(table.values);
      added.most = std::ranges::max(table.values);
    }
    entries += table.values.size();
  }
  plan.has_table_file = entries > kMaxEntriesInSource;
}

void deal_to_units(Plan& plan) {
  const mop::Program& program = plan.program;
  std::uint32_t filled = 0;
  plan.units.push_back({"Program"});
  const auto unit_for = [&](std::uint32_t weight) -> UnitPlan& {
    if ((filled += weight) > kMaxUnitWeight) {
      plan.units.push_back({fmt::format("_Program{}", plan.units.size())});
      filled = weight;
    }
    return plan.units.back();
  };
  for (std::uint32_t id = 0; id < program.parameters.size(); ++id)
    unit_for(kDeclarationWeight).parameters.push_back(id);
  for (std::uint32_t id = 0; id < program.tables.size() && !plan.has_table_file; ++id) {
    unit_for(kDeclarationWeight).tables.push_back(id);
  }
  for (std::uint32_t id = 0; id < program.fields.size(); ++id) {
    const mop::Field& field = program.fields[id];
    if (field.is_static && field.type.is_reference()) unit_for(kDeclarationWeight).statics.push_back(id);
  }
  for (std::uint32_t id = 0; id < program.methods.size(); ++id)
    unit_for(plan.methods[id].weight).methods.push_back(id);
}

void name_references(Plan& plan) {
  const bool is_alone = plan.units.size() == 1 && std::ranges::none_of(plan.methods, &MethodPlan::is_split);
  plan.parameter_references.resize(plan.program.parameters.size());
  plan.field_references.resize(plan.program.fields.size());
  for (const UnitPlan& unit : plan.units) {
    const auto refer = [&](const std::string& name) {
      return is_alone ? name : plan.qualified(unit.name, name);
    };
    for (const std::uint32_t id : unit.parameters)
      plan.parameter_references[id] = refer(plan.names.parameters[id]);
    for (const std::uint32_t id : unit.tables) plan.tables[id].reference = refer(plan.names.tables[id]);
    for (const std::uint32_t id : unit.methods) plan.methods[id].reference = refer(plan.names.methods[id]);
    for (const std::uint32_t id : unit.statics) {
      plan.field_references[id] = fill(plan.syntax.global_place, {refer(plan.names.fields[id])});
    }
  }
}

}  // namespace

Plan::Plan(const mop::Program& source, const Syntax& spelling, const Options& wishes)
    : program(source),
      syntax(spelling),
      options(wishes),
      names(source, spelling.reserved),
      methods(source.methods.size()),
      is_instantiated(source.classes.size()) {
  CallerLists callers(methods.size());
  for (std::uint32_t id = 0; id < methods.size(); ++id) MethodSurvey(*this, id, callers);
  spread_to_callers(methods, callers, &MethodPlan::may_wait);
  spread_to_callers(methods, callers, &MethodPlan::has_children);
  stack = stack_needed(methods, callers);
  plan_tables(*this);
  deal_to_units(*this);
  name_references(*this);
}

std::string Plan::qualified(std::string_view unit, std::string_view member) const {
  return syntax.has_units ? fill("$0.$1", {unit, member}) : std::string(member);
}

std::vector<std::uint32_t> Plan::ordered_classes() const {
  std::vector<std::uint32_t> order;
  std::vector<bool> is_placed(program.classes.size());
  for (std::uint32_t id = mop::kBuiltinCount; id < program.classes.size(); ++id) {
    const auto start = static_cast<std::ptrdiff_t>(order.size());
    for (std::uint32_t type = id; type != mop::kObject && !is_placed[type];
         type = program.classes[type].super) {
      is_placed[type] = true;
      order.push_back(type);
    }
    std::reverse(order.begin() + start, order.end());
  }
  return order;
}

std::vector<std::uint32_t> Plan::own_fields(std::uint32_t type) const {
  std::vector<std::uint32_t> own = program.classes[type].fields;
  std::erase_if(own, [&](std::uint32_t id) { return program.fields[id].is_static; });
  return own;
}

std::string Plan::census_label(mop::Type type) const {
  // The tag is signed, as Java and JavaScript compute with it.
  return fmt::format("{}, {}", type_number(type),
                     static_cast<std::int32_t>(mop::type_tag(program.name_of(type))));
}

std::uint32_t type_number(mop::Type type) { return type.base * kDimensionLimit + type.dimensions; }

mop::Type numbered_type(std::uint64_t number) {
  return {static_cast<std::uint32_t>(number / kDimensionLimit),
          static_cast<std::uint32_t>(number % kDimensionLimit)};
}

std::string Plan::banner() const {
  return fmt::format("Emitted by heapwright from a MOP program, with escape analysis {}.",
                     options.escape_analysis ? "left on" : "defeated");
}

}  // namespace heapwright::emit
