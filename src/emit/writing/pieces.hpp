#pragma once

#include <string>
#include <vector>

#include "heapwright/emit/syntax.hpp"

namespace heapwright::emit {

/// Lines of code that must stay in one function. A method can be split between any two pieces.
struct Piece {
  std::string text;
  std::uint32_t loop_depth = 0;
  bool may_return = false;
  bool always_returns = false;
};

using Pieces = std::vector<Piece>;

Piece line_piece(const Syntax& syntax, std::string statement);

/// Appends a line that opens a block, and the block, which is left open.
void append_block(const Syntax& syntax, Piece& outer, std::string_view head, const Pieces& body);

/// Appends a blank line and a whole function.
void append_function(const Syntax& syntax, std::string& unit, std::string_view head, const Pieces& body);

inline bool always_returns(const Pieces& block) { return !block.empty() && block.back().always_returns; }

}  // namespace heapwright::emit
