#pragma once

#include "heapwright/mop/program.hpp"

namespace heapwright::mop {

/// The value of an integer expression, where a comparison gives 0 or 1. A fault is an `Error`.
std::int64_t compute(const Program& program, const Expr& expr, const std::int64_t* locals);

/// The same, with the commonest cases inline.
inline std::int64_t evaluate(const Program& program, const Expr& expr, const std::int64_t* locals) {
  if (expr.kind == Expr::Kind::kLocal) return locals[expr.id];
  return expr.kind == Expr::Kind::kLiteral ? expr.value : compute(program, expr, locals);
}

}  // namespace heapwright::mop
