#pragma once

#include "heapwright/emit/language.hpp"
#include "heapwright/emit/writing/pieces.hpp"

namespace heapwright::emit {

/// The first line of the function of a method, or of one of its parts.
std::string function_head(const Language& language, const Plan& plan, const MethodPlan& method,
                          mop::Type result, std::string_view name, std::string_view parameters);

/// The functions into which the program's large methods are split. Each takes `_refs` and `_ints`, and one
/// that may return from its method says whether it did.
class Parts {
 public:
  Parts(const Language& language, const Plan& plan) : language_(language), plan_(plan) {}

  /// Replaces runs of pieces by calls of parts, until the block is small and shallow enough to stand in one.
  void shrink(const MethodPlan& method, Pieces& block);
  /// Makes a part of the pieces, and gives its call.
  std::string add(const MethodPlan& method, Pieces body);

  std::vector<Code::Unit> units;

 private:
  Piece replace(const MethodPlan& method, Pieces run);

  const Language& language_;
  const Plan& plan_;
  std::uint32_t count_ = 0;
};

}  // namespace heapwright::emit
