#pragma once

#include <vector>

#include "heapwright/mop/program.hpp"

namespace heapwright::mop::syntax {

struct Token {
  enum class Kind : std::uint8_t { kEnd, kWord, kNumber, kString, kSymbol };

  Offset at = 0;
  std::uint16_t length = 0;
  Kind kind = Kind::kEnd;
  bool starts_line = false;
};

/// The tokens of `program.text`, and one that ends them. Fills in its line starts and comments.
std::vector<Token> tokenize(Program& program);

}  // namespace heapwright::mop::syntax
