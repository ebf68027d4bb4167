#pragma once

#include "heapwright/emit/writing/parts.hpp"

namespace heapwright::emit {

/// Appends the method's function to `unit`. If it is split, the rest goes to `parts`.
void write_method(const Language& language, const Plan& plan, std::uint32_t method, Parts& parts,
                  std::string& unit);

}  // namespace heapwright::emit
