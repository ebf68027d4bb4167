#include "heapwright/mop/machine/arithmetic.hpp"

#include "heapwright/mop/integers.hpp"
#include "heapwright/mop/machine/fault.hpp"

namespace heapwright::mop {

std::int64_t compute(const Program& program, const Expr& expr, const std::int64_t* locals) {
  using Kind = Expr::Kind;
  if (expr.kind == Kind::kParameter) return program.parameters[expr.id].value;
  if (expr.operands.empty()) return evaluate(program, expr, locals);
  const std::int64_t a = evaluate(program, expr.operands[0], locals);
  const std::int64_t b = expr.operands.size() == 2 ? evaluate(program, expr.operands[1], locals) : 0;
  const auto bits_a = static_cast<std::uint64_t>(a);
  const auto bits_b = static_cast<std::uint64_t>(b);
  switch (expr.kind) {
    case Kind::kNegate: return static_cast<std::int64_t>(0 - bits_a);
    case Kind::kAdd: return static_cast<std::int64_t>(bits_a + bits_b);
    case Kind::kSubtract: return static_cast<std::int64_t>(bits_a - bits_b);
    case Kind::kMultiply: return static_cast<std::int64_t>(bits_a * bits_b);
    case Kind::kDivide:
    case Kind::kRemainder:
      if (b == 0) fault(program, expr.at, "division by zero");
      if (b == -1)
        return expr.kind == Kind::kDivide ? static_cast<std::int64_t>(0 - bits_a) : 0;  // May overflow.
      return expr.kind == Kind::kDivide ? a / b : a % b;
    case Kind::kRand:
      if (b <= 0) fault(program, expr.at, "rand needs a positive range, not {}", b);
      return rand_below(a, b);
    case Kind::kLess: return a < b ? 1 : 0;
    case Kind::kLessEqual: return a <= b ? 1 : 0;
    case Kind::kEqual: return a == b ? 1 : 0;
    case Kind::kNotEqual: return a != b ? 1 : 0;
    case Kind::kGreaterEqual: return a >= b ? 1 : 0;
    case Kind::kGreater: return a > b ? 1 : 0;
    default: break;
  }
  const Table& table = program.tables[expr.id];
  if (bits_a >= table.values.size()) {
    fault(program, expr.at, "index {} is out of range: table {} has {} entries", a, table.name,
          table.values.size());
  }
  return table.values[bits_a];
}

}  // namespace heapwright::mop
