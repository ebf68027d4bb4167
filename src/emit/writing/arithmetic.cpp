#include "heapwright/emit/writing/arithmetic.hpp"

#include <algorithm>

#include "heapwright/emit/writing/text.hpp"

namespace heapwright::emit {
namespace {

using Operation = mop::Expr::Kind;
using Wide = __int128;

constexpr std::int64_t kMaxExactDouble = (std::int64_t{1} << 53) - 1;

bool fits_a_double(const Integer& value) {
  return value.least >= -kMaxExactDouble && value.most <= kMaxExactDouble;
}

std::string bound_at_least(const Integer& value, int binding) {
  return value.binding >= binding ? value.text : fill("($0)", {value.text});
}

void write_infix(Integer& result, const Integer& left, std::string_view sign, const Integer& right,
                 Integer::Binding binding) {
  result.text = fill("$0 $1 $2", {bound_at_least(left, binding), sign, bound_at_least(right, binding + 1)});
  result.binding = binding;
}

std::string both_of(const Integer& left, const Integer& right) {
  return fill("$0, $1", {left.text, right.text});
}

}  // namespace

Integer Arithmetic::literal(std::int64_t value) const {
  Integer result{std::to_string(value), value, value, Integer::kAtom, true};
  const bool is_wide = syntax_.integers == Integers::kDoubles ? !fits_a_double(result)
                                                              : value != static_cast<std::int32_t>(value);
  if (is_wide) result.text = fill(syntax_.wide_literal, {result.text});
  return result;
}

Integer Arithmetic::apply(Operation kind, const Integer& left, const Integer& right) const {
  if (kind == Operation::kDivide || kind == Operation::kRemainder) return divide(kind, left, right);
  if (kind != Operation::kRand) return combine(kind, left, right);
  return {syntax_.call_support("rand", both_of(left, right)), 0,
          std::clamp<std::int64_t>(right.most, 1, kMaxExactDouble + 1) - 1};
}

Integer Arithmetic::combine(Operation kind, const Integer& left, const Integer& right) const {
  const bool adds = kind == Operation::kAdd;
  const bool multiplies = kind == Operation::kMultiply;
  const auto compute = [&](Wide a, Wide b) { return multiplies ? a * b : adds ? a + b : a - b; };
  const auto [least, most] = std::minmax({compute(left.least, right.least), compute(left.least, right.most),
                                          compute(left.most, right.least), compute(left.most, right.most)});
  if (left.is_literal && right.is_literal) return literal(static_cast<std::int64_t>(least));

  Integer result;
  const bool may_wrap = least < INT64_MIN || most > INT64_MAX;
  if (!may_wrap) {
    result.least = static_cast<std::int64_t>(least);
    result.most = static_cast<std::int64_t>(most);
  }
  if (syntax_.integers == Integers::kDoubles &&
      !(fits_a_double(left) && fits_a_double(right) && fits_a_double(result))) {
    result.text = syntax_.call_support(multiplies ? "multiply"
                                       : adds     ? "add"
                                                  : "subtract",
                                       both_of(left, right));
    return result;
  }
  write_infix(result, left,
              multiplies ? "*"
              : adds     ? "+"
                         : "-",
              right, multiplies ? Integer::kProduct : Integer::kSum);
  if (syntax_.integers == Integers::kUnbounded && may_wrap)
    return {syntax_.call_support("wrap", result.text)};
  return result;
}

Integer Arithmetic::divide(Operation kind, const Integer& left, const Integer& right) const {
  const bool is_quotient = kind == Operation::kDivide;
  const bool by_positive = right.least > 0;
  if (left.is_literal && right.is_literal && by_positive) {
    return literal(is_quotient ? left.least / right.least : left.least % right.least);
  }
  Integer result;
  if (by_positive || !is_quotient) {
    // The result is between 0 and the dividend.
    result.least = std::min<std::int64_t>(left.least, 0);
    result.most = std::max<std::int64_t>(left.most, 0);
  }
  if (by_positive && !is_quotient) {
    result.least = std::max(result.least, 1 - right.most);
    result.most = std::min(result.most, right.most - 1);
  }
  // Dividing by -1 may trap, Python rounds down, and JavaScript's quotient is no integer.
  const bool is_exact = syntax_.integers == Integers::kUnbounded ? left.least >= 0
                        : syntax_.integers == Integers::kDoubles
                            ? !is_quotient && fits_a_double(left) && fits_a_double(right)
                            : true;
  if (by_positive && is_exact) {
    const std::string_view slash = syntax_.integers == Integers::kUnbounded ? "//" : "/";
    write_infix(result, left, is_quotient ? slash : "%", right, Integer::kProduct);
  } else {
    result.text = syntax_.call_support(is_quotient ? "divide" : "remainder", both_of(left, right));
  }
  return result;
}

std::string Arithmetic::index(const Integer& value) const {
  if (value.least < 0 || value.most > syntax_.max_index) return fill(syntax_.checked_index, {value.text});
  if (value.is_literal || syntax_.narrowed_index == "$0") return value.text;
  return fill(syntax_.narrowed_index, {bound_at_least(value, Integer::kAtom)});
}

}  // namespace heapwright::emit
