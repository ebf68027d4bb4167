#pragma once

#include <array>
#include <string_view>

#include "heapwright/mop/program.hpp"

namespace heapwright::mop::syntax {

/// A higher level binds tighter.
enum Level : int { kComparisonLevel, kSumLevel, kProductLevel, kOperandLevel };

struct Operator {
  std::string_view symbol;
  Expr::Kind kind;
  Level level;
};

inline constexpr std::array<Operator, 11> kOperators{{
    {"+", Expr::Kind::kAdd, kSumLevel},
    {"-", Expr::Kind::kSubtract, kSumLevel},
    {"*", Expr::Kind::kMultiply, kProductLevel},
    {"/", Expr::Kind::kDivide, kProductLevel},
    {"%", Expr::Kind::kRemainder, kProductLevel},
    {"<", Expr::Kind::kLess, kComparisonLevel},
    {"<=", Expr::Kind::kLessEqual, kComparisonLevel},
    {"==", Expr::Kind::kEqual, kComparisonLevel},
    {"!=", Expr::Kind::kNotEqual, kComparisonLevel},
    {">=", Expr::Kind::kGreaterEqual, kComparisonLevel},
    {">", Expr::Kind::kGreater, kComparisonLevel},
}};

inline const Operator* find_operator(std::string_view symbol, int level) {
  if (symbol.empty()) return nullptr;
  for (const Operator& each : kOperators) {
    // Most symbols are no operator, which their first character shows without a call.
    if (each.symbol[0] == symbol[0] && each.level == level && each.symbol == symbol) return &each;
  }
  return nullptr;
}

inline const Operator* find_operator(Expr::Kind kind) {
  for (const Operator& each : kOperators) {
    if (each.kind == kind) return &each;
  }
  return nullptr;
}

}  // namespace heapwright::mop::syntax
