#include "heapwright/emit/writing/pieces.hpp"

#include <algorithm>

#include "heapwright/emit/writing/text.hpp"

namespace heapwright::emit {
namespace {

void append_body(const Syntax& syntax, std::string& text, std::string_view head, const Pieces& body) {
  text.append(head).append("\n");
  for (const Piece& piece : body) append_indented(text, piece.text, syntax.indent);
  if (body.empty()) append_indented(text, syntax.empty_block, syntax.indent);
}

}  // namespace

Piece line_piece(const Syntax& syntax, std::string statement) {
  statement.append(syntax.terminator).append("\n");
  return {std::move(statement)};
}

void append_block(const Syntax& syntax, Piece& outer, std::string_view head, const Pieces& body) {
  append_body(syntax, outer.text, head, body);
  for (const Piece& piece : body) {
    outer.loop_depth = std::max(outer.loop_depth, piece.loop_depth);
    outer.may_return |= piece.may_return;
  }
}

void append_function(const Syntax& syntax, std::string& unit, std::string_view head, const Pieces& body) {
  unit += '\n';
  append_body(syntax, unit, head, body);
  unit += syntax.close;
}

}  // namespace heapwright::emit
