#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "heapwright/mop/program.hpp"

namespace heapwright::mop::liveness {

struct Nullified {
  std::string text;
  // The statements that were added.
  std::uint64_t links = 0;  ///< Of fields, elements and statics.
  std::uint64_t locals = 0;
  std::vector<std::string> warnings;  ///< Where the analysis fell back.
};

/// Adds statements that clear links and locals once they are dead, whatever the params and the schedule. The
/// program allocates and uses the same objects as before.
Nullified nullify(Program program);

}  // namespace heapwright::mop::liveness
