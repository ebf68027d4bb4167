#include "heapwright/mop/syntax/expressions.hpp"

#include <algorithm>

#include "heapwright/mop/limits.hpp"
#include "heapwright/mop/syntax/operators.hpp"

namespace heapwright::mop::syntax {

void ExpressionParser::deepen() {
  if (++depth_ > kMaxExpressionDepth) too_deep(in_.here());
}

void ExpressionParser::too_deep(Offset at) const {
  in_.refuse(
      at, "an expression has at most {} levels, and each operator of a chain is one: put a part in a local",
      kMaxExpressionDepth);
}

Expr ExpressionParser::any() { return operation(kSumLevel); }

Expr ExpressionParser::value(Type type) { return convert(any(), type); }

Expr ExpressionParser::reference() { return value({kObject}); }

void ExpressionParser::require_value(const Expr& expr) const {
  const Program& program = in_.program;
  if (expr.type.base == kVoid) in_.refuse(expr.at, "{} returns nothing", program.methods[expr.id].name);
  if (expr.kind == Expr::Kind::kField && program.fields[expr.id].is_weak) {
    in_.refuse(expr.at, "'{}' is weak, so it can be written but not read", program.fields[expr.id].name);
  }
}

Expr ExpressionParser::convert(Expr expr, Type type) const {
  require_value(expr);
  const Program& program = in_.program;
  if (program.is_subtype(expr.type, type)) return expr;
  const Offset at = expr.at;
  if (program.is_subtype(type, expr.type))
    return with_operands(Expr{Expr::Kind::kDowncast, at, type}, std::move(expr));
  if (type == kInteger) in_.refuse(at, "expected an integer, but this is {}", program.name_of(expr.type));
  if (expr.type == kInteger) in_.refuse(at, "expected {}, but this is an integer", program.name_of(type));
  in_.refuse(at, "{} does not convert to {}: neither extends the other", program.name_of(expr.type),
             program.name_of(type));
}

Expr ExpressionParser::comparison() {
  Expr left = any();
  if (left.type.is_reference()) {
    in_.refuse(left.at, "If compares only integers: control flow never depends on the heap");
  }
  left = convert(std::move(left), kInteger);
  const Offset at = in_.here();
  const Operator* found = find_operator(in_.text(), kComparisonLevel);
  if (found == nullptr) in_.expected("one of < <= == != >= >");
  ++in_.position;
  return with_operands(Expr{found->kind, at, kInteger}, std::move(left), integer());
}

Expr ExpressionParser::operation(int level) {
  const auto operand = [&] { return level == kProductLevel ? unary() : operation(level + 1); };
  const std::uint32_t outer = depth_;
  Expr left = operand();
  while (const Operator* found = in_.is_word() ? nullptr : find_operator(in_.text(), level)) {
    const Offset at = in_.here();
    deepen();
    ++in_.position;
    left = convert(std::move(left), kInteger);
    Expr right = convert(operand(), kInteger);
    left = with_operands(Expr{found->kind, at, kInteger}, std::move(left), std::move(right));
  }
  depth_ = outer;
  return left;
}

Expr ExpressionParser::unary() {
  const Offset at = in_.here();
  const bool negative = in_.is('-');
  if (in_.peek(negative ? 1 : 0).kind == Token::Kind::kNumber) {
    return {Expr::Kind::kLiteral, at, kInteger, 0, in_.number()};
  }
  if (!negative) return chain();
  deepen();
  ++in_.position;
  Expr operand = convert(unary(), kInteger);
  --depth_;
  if (operand.kind != Expr::Kind::kLiteral)
    return with_operands(Expr{Expr::Kind::kNegate, at, kInteger}, std::move(operand));
  return {Expr::Kind::kLiteral, at, kInteger, 0,
          static_cast<std::int64_t>(0 - static_cast<std::uint64_t>(operand.value))};
}

Expr ExpressionParser::chain() {
  const std::uint32_t outer = depth_;
  deepen();
  Expr expr = primary();
  while (in_.is('.') || in_.is('[')) {
    deepen();
    require_value(expr);
    expr = in_.is('.') ? field_of(std::move(expr)) : element_of(std::move(expr));
  }
  depth_ = outer;
  return expr;
}

Expr ExpressionParser::primary() {
  if (in_.accept('(')) {
    Expr inner = any();
    in_.expect(')');
    return inner;
  }
  if (!in_.is_word()) in_.expected("a value");
  if (!in_.is('(', 1)) return named();
  std::optional<Expr> found = builtin();
  return found ? std::move(*found) : call();
}

Expr ExpressionParser::named() {
  const Offset at = in_.here();
  const bool spells_null = in_.spells("null");
  const std::string_view name = in_.word("a name");
  const auto id = locals.find(name);
  const bool ended = id && method_.locals[*id].is_index && std::ranges::count(open_indexes, *id) == 0;
  if (id && !ended) return local(*id, at);
  if (const auto type = in_.classes.find(name); type && in_.accept('.')) {
    const Offset field_at = in_.here();
    const std::uint32_t field = field_named(*type);
    const Field& declared = in_.program.fields[field];
    if (!declared.is_static) in_.refuse(field_at, "'{}' is not static, so it needs an object", declared.name);
    return {Expr::Kind::kStatic, field_at, declared.type, field, *type};
  }
  if (const auto table = in_.tables.find(name); table && in_.accept('[')) {
    Expr entry = with_operands(Expr{Expr::Kind::kTable, at, kInteger, *table}, integer());
    in_.expect(']');
    return entry;
  }
  if (const auto parameter = in_.parameters.find(name))
    return {Expr::Kind::kParameter, at, kInteger, *parameter};
  if (spells_null) return {Expr::Kind::kNull, at, {kNull}};
  if (ended) in_.refuse(at, "'{}' is known only inside its Loop", name);
  if (in_.tables.find(name)) in_.refuse(at, "'{0}' is a table: take an entry, as in {0}[0]", name);
  if (in_.classes.find(name)) in_.refuse(at, "'{0}' is a class: make an object with NewInstance({0})", name);
  if (name == "new") in_.refuse(at, "MOP makes objects with NewInstance(T) and NewArray(T, length, 1)");
  if (in_.is('.')) in_.unknown(at, "local or class", name, {&locals, &in_.classes});
  in_.unknown(at, "local or param", name, {&locals, &in_.parameters, &in_.tables});
}

std::optional<Expr> ExpressionParser::builtin() {
  Expr made{.at = in_.here()};
  if (in_.accept_builtin("NewInstance")) {
    const Offset at = in_.here();
    made.kind = Expr::Kind::kNewInstance;
    made.type = in_.type();
    if (made.type.is_array()) in_.refuse(at, "an array is made with NewArray(T, length, 1)");
    if (!made.type.is_reference()) in_.refuse(at, "{} is not a class", in_.program.name_of(made.type));
  } else if (in_.accept_builtin("NewArray")) {
    made.kind = Expr::Kind::kNewArray;
    made.type = in_.type();
    if (made.type.base == kVoid) in_.refuse(made.at, "there is no array of void");
    in_.expect(',');
    made.operands.push_back(integer());
    in_.expect(',');
    const Offset at = in_.here();
    const std::int64_t dimensions = in_.number();
    if (dimensions < 1 || dimensions > kMaxDimensions - made.type.dimensions) {
      in_.refuse(at, "an array has from 1 to {} dimensions", kMaxDimensions);
    }
    made.type.dimensions += static_cast<std::uint32_t>(dimensions);
  } else if (in_.accept_builtin("Cast")) {
    const Offset at = in_.here();
    made.kind = Expr::Kind::kCast;
    made.type = in_.type();
    if (!made.type.is_reference()) in_.refuse(at, "only references are cast");
    in_.expect(',');
    Expr operand = value(made.type);
    made.operands.push_back(std::move(operand.kind == Expr::Kind::kDowncast ? operand.operands[0] : operand));
  } else if (in_.accept_builtin("rand")) {
    made.kind = Expr::Kind::kRand;
    made.type = kInteger;
    made.operands.push_back(integer());
    in_.expect(',');
    made.operands.push_back(integer());
  } else {
    return std::nullopt;
  }
  in_.expect(')');
  return made;
}

Expr ExpressionParser::call() {
  const Offset at = in_.here();
  const bool is_foreign_loop = in_.spells("for") || in_.spells("foreach") || in_.spells("while");
  const std::string_view name = in_.word("a method's name");
  const auto id = in_.methods.find(name);
  if (!id && is_foreign_loop) {
    in_.refuse(at, "MOP has no '{}': write Loop(i, from, to, step) {{ ... }}", name);
  }
  if (!id) in_.unknown(at, "method", name, {&in_.methods});
  const Method& callee = in_.program.methods[*id];
  Expr made{Expr::Kind::kCall, at, callee.result, *id};
  const auto miscounted = [&] {
    in_.refuse(in_.here(), "{} takes {} argument{}", name, callee.parameter_count,
               callee.parameter_count == 1 ? "" : "s");
  };
  in_.expect('(');
  made.operands.reserve(callee.parameter_count);
  for (std::uint32_t index = 0; index < callee.parameter_count; ++index) {
    if (in_.is(')')) miscounted();
    if (index > 0) in_.expect(',');
    made.operands.push_back(value(callee.locals[index].type));
  }
  if (in_.is(',') || (made.operands.empty() && !in_.is(')') && !in_.peek().starts_line)) miscounted();
  in_.expect(')');
  return made;
}

std::uint32_t ExpressionParser::field_named(std::uint32_t type) {
  const Offset at = in_.here();
  const Program& program = in_.program;
  const std::string_view name = in_.word("a field's name");
  const auto field = in_.find_field(type, name);
  if (!field) {
    for (const Field& other : program.fields) {
      if (other.name != name || !program.is_subtype({other.owner}, {type})) continue;
      in_.refuse(at,
                 "{0} has no field '{1}', though {2} has: declare the local as {2}, or use Cast({2}, ...)",
                 program.classes[type].name, name, program.classes[other.owner].name);
    }
    std::vector<const Names*> known;
    for (std::uint32_t each = type; each != kObject; each = program.classes[each].super) {
      known.push_back(&in_.fields[each]);
    }
    in_.unknown(at, "field of " + program.classes[type].name, name, known);
  }
  if (!program.fields[*field].type.is_reference()) {
    in_.refuse(at, "'{}' is primitive: it gives the object its size, and holds no value", name);
  }
  return *field;
}

Expr ExpressionParser::field_of(Expr holder) {
  if (!holder.type.is_reference() || holder.type.is_array() || holder.type.base == kNull) {
    in_.refuse(in_.here(), "{} has no fields", in_.program.name_of(holder.type));
  }
  in_.expect('.');
  const Offset at = in_.here();
  const std::uint32_t field = field_named(holder.type.base);
  const Field& declared = in_.program.fields[field];
  if (declared.is_static) {
    in_.refuse(at, "'{1}' is static: write {0}.{1}", in_.program.classes[declared.owner].name, declared.name);
  }
  return with_operands(Expr{Expr::Kind::kField, at, declared.type, field}, std::move(holder));
}

Expr ExpressionParser::element_of(Expr array) {
  const Offset at = in_.here();
  const Type type = array.type;
  if (!type.is_array()) in_.refuse(at, "{} is not an array", in_.program.name_of(type));
  if (!type.element().is_reference()) {
    in_.refuse(at, "the elements of {} hold no value: 'use' the array instead", in_.program.name_of(type));
  }
  in_.expect('[');
  Expr element = with_operands(Expr{Expr::Kind::kElement, at, type.element()}, std::move(array), integer());
  in_.expect(']');
  return element;
}

}  // namespace heapwright::mop::syntax
