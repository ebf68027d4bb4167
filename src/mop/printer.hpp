#pragma once

#include <string>

#include "heapwright/mop/program.hpp"

namespace heapwright::mop {

/// The program in the standard format, with its comments. Names are written as they are, and the text is not
/// checked: a tool that built the tree should `parse` the result. It needs only `kind`, `id`, `value` and
/// `operands` of an expression, and `type` where that is written.
std::string print(const Program& program);

/// One expression of `method`.
std::string print(const Program& program, const Method& method, const Expr& expr);

}  // namespace heapwright::mop
