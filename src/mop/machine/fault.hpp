#pragma once

#include "heapwright/base/error.hpp"
#include "heapwright/mop/program.hpp"

namespace heapwright::mop {

/// What a running program did wrong.
struct Fault : Error {
  Fault(const Program& program, Offset place, const std::string& cause)
      : Error(program.diagnose(place, cause)), at(place) {}

  Offset at;
};

template <typename... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fault(const Program& program, Offset at,
                                                  fmt::format_string<Args...> format, Args&&... args) {
  throw Fault(program, at, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace heapwright::mop
