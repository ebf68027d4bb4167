#pragma once

#include "heapwright/emit/writing/variables.hpp"

namespace heapwright::emit {

/// Writes the expressions of one statement, which must be asked for in the order of evaluation.
///
/// A reference goes into a temporary where the plain expression would differ from MOP: where the statement
/// goes on to allocate or call, so that the reference must still be a root, or where Go and Python would
/// reorder it.
class Expressions {
 public:
  /// The temporaries are appended to `out`.
  Expressions(const Language& language, const Plan& plan, Variables& variables, const mop::Stmt& statement,
              bool is_split, Pieces& out);

  Integer integer(const mop::Expr& expr);
  std::string index(const mop::Expr& expr) { return arithmetic_.index(integer(expr)); }
  Reference reference(const mop::Expr& expr);
  /// Of either kind.
  std::string value(const mop::Expr& expr);
  std::string comparison(const mop::Expr& expr);
  std::string call(const mop::Expr& expr);
  std::string field(const mop::Expr& expr);
  /// What can stand before a dot or an index.
  std::string holder(const mop::Expr& expr);

 private:
  Integer compute(const mop::Expr& expr);
  Reference obtain(const mop::Expr& expr);

  const Language& language_;
  const Plan& plan_;
  const Syntax& syntax_;
  Arithmetic arithmetic_;
  Variables& variables_;
  Pieces& out_;
  std::size_t to_hold_ = 0;  // Of the loads, allocations and calls to come.
  bool holds_integers_ = false;
};

/// A call of a method or of one of its parts.
std::string call_text(const Plan& plan, const MethodPlan& callee, std::string_view name,
                      std::string_view arguments);

}  // namespace heapwright::emit
