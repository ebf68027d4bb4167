#pragma once

#include "heapwright/mop/syntax/reader.hpp"

namespace heapwright::mop::syntax {

/// The type of a local or a parameter.
Type variable_type(Reader& reader);

/// Parses and checks the body at the reader's place. `method` has its parameters, and gains its other locals.
void parse_body(Reader& reader, Method& method, Names parameters);

}  // namespace heapwright::mop::syntax
