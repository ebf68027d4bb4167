#pragma once

#include <string>
#include <vector>

#include "heapwright/mop/program.hpp"

// `@liveness` marks the allocations whose objects a profile-guided collector treats by liveness. Sets of them
// are by allocation of the lowered program.
namespace heapwright::mop::liveness {

/// Those in a statement or a method that has the mark, and those of a class that has it.
std::vector<bool> annotated_allocations(const Program& program);

/// The program's text with the mark on each statement that has a chosen allocation, and nowhere else.
std::string annotate_allocations(Program program, const std::vector<bool>& chosen);

}  // namespace heapwright::mop::liveness
