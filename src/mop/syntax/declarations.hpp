#pragma once

#include "heapwright/mop/syntax/reader.hpp"

namespace heapwright::mop::syntax {

/// A method whose body is still to be parsed.
struct PendingBody {
  std::size_t position = 0;
  Names parameters;
};

/// Reads all but the methods' bodies, which may name anything that is declared anywhere.
std::vector<PendingBody> parse_declarations(Reader& reader);

}  // namespace heapwright::mop::syntax
