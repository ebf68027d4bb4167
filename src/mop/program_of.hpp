#pragma once

#include <memory>

#include "heapwright/mop/program.hpp"
#include "heapwright/trace/source.hpp"

namespace heapwright::mop {

/// The program that `interpret` made this opener of. Null for any other trace.
std::shared_ptr<const Program> program_of(const trace::Opener& open);

}  // namespace heapwright::mop
