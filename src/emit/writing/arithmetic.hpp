#pragma once

#include <string>

#include "heapwright/emit/syntax.hpp"
#include "heapwright/mop/program.hpp"

namespace heapwright::emit {

/// An integer expression in the target language, with bounds on its value.
struct Integer {
  enum Binding : std::uint8_t { kSum, kProduct, kAtom };

  std::string text;
  std::int64_t least = INT64_MIN;
  std::int64_t most = INT64_MAX;
  Binding binding = kAtom;
  bool is_literal = false;
};

/// Writes MOP's arithmetic: with the language's own operators where the bounds prove them exact, and with the
/// support code elsewhere. It folds literals, as Go and C# refuse constants that overflow.
class Arithmetic {
 public:
  explicit Arithmetic(const Syntax& syntax) : syntax_(syntax) {}

  [[nodiscard]] Integer literal(std::int64_t value) const;
  /// From `kAdd` to `kRand`.
  [[nodiscard]] Integer apply(mop::Expr::Kind kind, const Integer& left, const Integer& right) const;
  /// As an index or a length.
  [[nodiscard]] std::string index(const Integer& value) const;

 private:
  [[nodiscard]] Integer combine(mop::Expr::Kind kind, const Integer& left, const Integer& right) const;
  [[nodiscard]] Integer divide(mop::Expr::Kind kind, const Integer& left, const Integer& right) const;

  const Syntax& syntax_;
};

}  // namespace heapwright::emit
