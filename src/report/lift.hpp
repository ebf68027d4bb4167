#pragma once

#include <string>

#include "heapwright/lift/lift.hpp"

namespace heapwright::report {

/// What `mop lift` made, in `file`, and how close it is to its trace.
std::string lift_text(const lift::Lifted& lifted, const lift::Options& options, const std::string& file);
std::string lift_json(const lift::Lifted& lifted, const std::string& file);

}  // namespace heapwright::report
