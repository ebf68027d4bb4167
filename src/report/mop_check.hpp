#pragma once

#include <optional>
#include <string>

#include "heapwright/mop/interpreter.hpp"

namespace heapwright::report {

/// `census` is there if the program was run.
std::string mop_check_text(const mop::Program& program, const std::optional<mop::Census>& census);
std::string mop_check_json(const mop::Program& program, const std::optional<mop::Census>& census);

}  // namespace heapwright::report
