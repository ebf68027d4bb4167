#pragma once

#include <cstddef>
#include <vector>

#include "heapwright/mop/liveness/analysis.hpp"

namespace heapwright::mop::liveness {

/// A statement that sets something dead to null, and where it goes.
struct Clearing {
  const Block* block;
  std::size_t index;  ///< Of the statement that it goes before.
  Stmt statement;
  Link link = kNoLink;
  std::vector<Link> way;  ///< The links that it loads to get there, which must not have been cleared.
};

/// Each is safe alone. Several are safe together if none clears a link on the way of another.
std::vector<Clearing> dead_links(const Analysis& analysis);
/// All are safe together.
std::vector<Clearing> dead_locals(const Analysis& analysis);

inline Stmt null_assignment(Expr place) {
  return {.kind = Stmt::Kind::kAssign, .operands = {std::move(place), {.type = {kNull}}}};
}

/// Whether it stores something, which may be null.
inline bool is_assignment(const Stmt& statement) {
  return statement.kind == Stmt::Kind::kAssign || statement.kind == Stmt::Kind::kDeclare;
}

/// A declaration without a value does too.
inline bool assigns_null(const Stmt& statement) {
  return is_assignment(statement) &&
         (statement.operands.size() == 1 || statement.operands[1].kind == Expr::Kind::kNull);
}

}  // namespace heapwright::mop::liveness
