#pragma once

#include "heapwright/mop/syntax/reader.hpp"

namespace heapwright::mop::syntax {

/// Parses and types the expressions of one method.
class ExpressionParser {
 public:
  ExpressionParser(Reader& reader, const Method& method) : in_(reader), method_(method) {}

  /// Of any type. A call may be void.
  Expr any();
  /// Converted to `type`.
  Expr value(Type type);
  Expr integer() { return value(kInteger); }
  Expr reference();
  Expr comparison();
  /// A call of one of the program's methods.
  Expr call();
  /// A field, an element or a static that is about to be written, or a call or an allocation.
  Expr target() { return chain(); }
  /// Refuses what has no value, or cannot be read.
  void require_value(const Expr& expr) const;
  [[noreturn]] void too_deep(Offset at) const;

  [[nodiscard]] Expr local(std::uint32_t id, Offset at) const {
    return {Expr::Kind::kLocal, at, method_.locals[id].type, id};
  }

  Names locals;
  std::vector<std::uint32_t> open_indexes;  ///< Of the loops around the reader's place.

 private:
  Expr operation(int level);
  Expr unary();
  Expr chain();
  Expr primary();
  Expr named();
  std::optional<Expr> builtin();
  Expr field_of(Expr holder);
  Expr element_of(Expr array);
  std::uint32_t field_named(std::uint32_t type);
  Expr convert(Expr expr, Type type) const;
  void deepen();

  Reader& in_;
  const Method& method_;
  std::uint32_t depth_ = 0;
};

/// Moves each operand into place, which a list in braces would copy.
template <typename Node, typename... Operands>
Node with_operands(Node node, Operands... operands) {
  node.operands.reserve(sizeof...(operands));
  (node.operands.push_back(std::move(operands)), ...);
  return node;
}

}  // namespace heapwright::mop::syntax
