#include "heapwright/emit/writing/expressions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>

#include "heapwright/emit/writing/text.hpp"

namespace heapwright::emit {
namespace {

using ExprKind = mop::Expr::Kind;

/// A statement with more nodes is taken apart, so that a method can be split inside it.
constexpr std::size_t kMaxStatementNodes = 200;

/// The loads, allocations and calls of a statement, in order.
using Steps = boost::container::small_vector<const mop::Expr*, 8>;

bool is_load(const mop::Expr& expr) {
  return expr.kind == ExprKind::kField || expr.kind == ExprKind::kStatic || expr.kind == ExprKind::kElement;
}

bool is_step(const mop::Expr& expr) {
  return is_load(expr) || expr.kind == ExprKind::kNewInstance || expr.kind == ExprKind::kNewArray ||
         expr.kind == ExprKind::kCall;
}

/// Whether `step` is an argument that the callee holds until it returns.
bool is_held_by_callee(const Plan& plan, const mop::Expr& call, const mop::Expr* step) {
  for (std::size_t index = 0; index < call.operands.size(); ++index) {
    const mop::Expr* argument = &call.operands[index];
    while (argument->kind == ExprKind::kCast || argument->kind == ExprKind::kDowncast)
      argument = argument->operands.data();
    if (argument == step) return !plan.methods[call.id].assigns[index];
  }
  return false;
}

/// How many steps, from the first, go into temporaries.
std::size_t steps_to_hold(const Plan& plan, const Steps& steps) {
  bool call_follows = false;
  bool allocation_follows = false;
  for (std::size_t count = steps.size(); count > 0; --count) {
    const mop::Expr& step = *steps[count - 1];
    if (step.kind == ExprKind::kCall) {
      if (count < steps.size()) return count;
      call_follows = true;
    } else if (call_follows) {
      if (!is_held_by_callee(plan, *steps.back(), &step)) return count;
    } else if (!is_load(step)) {
      // Only a call can unlink what was loaded, but nothing else holds a new object.
      if (std::exchange(allocation_follows, true)) return count;
    }
  }
  return 0;
}

/// Whether an allocation or a call may come after an operand that no variable holds. C++ evaluates the value
/// of an assignment before its target, and the operands of `copy` in any order.
bool may_void_an_operand(const mop::Stmt& statement) {
  bool found = false;
  const auto look = [&](const mop::Expr& expr) { found |= is_step(expr) && !is_load(expr); };
  if (statement.kind == mop::Stmt::Kind::kAssign) mop::for_each_operand(statement.operands[0], look);
  if (statement.kind == mop::Stmt::Kind::kCopy) mop::for_each_operand(statement, look);
  return found;
}

}  // namespace

Expressions::Expressions(const Language& language, const Plan& plan, Variables& variables,
                         const mop::Stmt& statement, bool is_split, Pieces& out)
    : language_(language),
      plan_(plan),
      syntax_(plan.syntax),
      arithmetic_(plan.syntax),
      variables_(variables),
      out_(out) {
  // The target of an assignment is not loaded, and a spawned call is another thread's.
  const bool skips_first =
      statement.kind == mop::Stmt::Kind::kAssign || statement.kind == mop::Stmt::Kind::kSpawn;
  Steps steps;
  std::size_t nodes = 0;
  mop::for_each_operand(statement, [&](const mop::Expr& expr) {
    ++nodes;
    if (is_step(expr) && !(skips_first && &expr == statement.operands.data())) steps.push_back(&expr);
  });
  holds_integers_ = is_split && nodes > kMaxStatementNodes;
  const bool holds_all = holds_integers_ || (syntax_.has_bare_references && may_void_an_operand(statement));
  to_hold_ = holds_all ? steps.size() : steps_to_hold(plan, steps);
}

Integer Expressions::integer(const mop::Expr& expr) {
  Integer result = compute(expr);
  if (!holds_integers_ || expr.operands.empty() || result.is_literal) return result;
  return {variables_.hold_integer(result.text, out_), result.least, result.most};
}

Integer Expressions::compute(const mop::Expr& expr) {
  switch (expr.kind) {
    case ExprKind::kLiteral: return arithmetic_.literal(expr.value);
    case ExprKind::kParameter: return {plan_.parameter_references[expr.id]};
    case ExprKind::kLocal: return variables_.read_integer(expr.id);
    case ExprKind::kNegate:
      return arithmetic_.apply(ExprKind::kSubtract, arithmetic_.literal(0), integer(expr.operands[0]));
    case ExprKind::kTable: {
      const TablePlan& table = plan_.tables[expr.id];
      if (!plan_.has_table_file) {
        return {fill(syntax_.entry, {table.reference, index(expr.operands[0])}), table.least, table.most};
      }
      const std::string place =
          fmt::format("{}, {}, {}", table.offset, plan_.program.tables[expr.id].values.size(),
                      integer(expr.operands[0]).text);
      return {syntax_.call_support("stored", place), table.least, table.most};
    }
    default: {
      const Integer left = integer(expr.operands[0]);
      return arithmetic_.apply(expr.kind, left, integer(expr.operands[1]));
    }
  }
}

std::string Expressions::comparison(const mop::Expr& expr) {
  static constexpr std::array kSigns{"<", "<=", "==", "!=", ">=", ">"};
  const char* sign =
      kSigns.at(static_cast<std::size_t>(expr.kind) - static_cast<std::size_t>(ExprKind::kLess));
  return fill("$0 $1 $2", {integer(expr.operands[0]).text, sign, integer(expr.operands[1]).text});
}

Reference Expressions::reference(const mop::Expr& expr) {
  Reference result = obtain(expr);
  if (to_hold_ == 0 || !is_step(expr)) return result;
  --to_hold_;
  return variables_.hold_reference(expr.type, result.text, out_);
}

Reference Expressions::obtain(const mop::Expr& expr) {
  switch (expr.kind) {
    case ExprKind::kLocal: return variables_.read_reference(expr.id);
    case ExprKind::kStatic: return {plan_.field_references[expr.id]};
    case ExprKind::kField: return {field(expr)};
    case ExprKind::kElement:
      return {fill(syntax_.element, {holder(expr.operands[0]), index(expr.operands[1])})};
    case ExprKind::kNewInstance: return {language_.allocation(plan_, expr.type, {}), false};
    case ExprKind::kNewArray: return {language_.allocation(plan_, expr.type, index(expr.operands[0])), false};
    case ExprKind::kCall: return {call(expr), false};
    case ExprKind::kCast:
    case ExprKind::kDowncast: {
      Reference inner = reference(expr.operands[0]);
      Reference outer = variables_.cast(expr.type, std::move(inner.text));
      outer.is_atom &= inner.is_atom;
      return outer;
    }
    default: return {std::string(syntax_.null)};
  }
}

std::string Expressions::holder(const mop::Expr& expr) {
  Reference object = reference(expr);
  return object.is_atom ? std::move(object.text) : fill("($0)", {object.text});
}

std::string Expressions::field(const mop::Expr& expr) {
  const std::string& owner = plan_.names.classes[plan_.program.fields[expr.id].owner];
  return fill(syntax_.field, {holder(expr.operands[0]), plan_.names.fields[expr.id], owner});
}

std::string Expressions::value(const mop::Expr& expr) {
  return expr.type == mop::kInteger ? integer(expr).text : reference(expr).text;
}

std::string Expressions::call(const mop::Expr& expr) {
  std::string arguments;
  for (const mop::Expr& argument : expr.operands) append_item(arguments, value(argument));
  const MethodPlan& callee = plan_.methods[expr.id];
  return call_text(plan_, callee, callee.reference, arguments);
}

std::string call_text(const Plan& plan, const MethodPlan& callee, std::string_view name,
                      std::string_view arguments) {
  const bool takes_self = callee.has_children && !plan.syntax.self.empty();
  std::string text = fill("$0($1$2)", {name,
                                       !takes_self         ? ""
                                       : arguments.empty() ? "self"
                                                           : "self, ",
                                       arguments});
  return callee.may_wait ? fill(plan.syntax.coroutine_call, {text}) : text;
}

}  // namespace heapwright::emit
