#pragma once

#include <string>
#include <vector>

#include "heapwright/mop/program.hpp"

namespace heapwright::mop {

/// What is valid but was hardly meant, each with its place and a caret. The first 100 at most.
std::vector<std::string> find_warnings(const Program& program);

}  // namespace heapwright::mop
