#pragma once

#include "heapwright/mop/generator.hpp"

namespace heapwright::mop {

/// A well-typed program that ends and has no race, but may fault. Each statement has a line of its own, and
/// any that can fault can be deleted.
std::string draft_program(const RandomOptions& options);

}  // namespace heapwright::mop
