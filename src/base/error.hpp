#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <system_error>

namespace heapwright {

/// Bad usage, bad input or a failed system call. The message is for the user: the file, the place and the
/// cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

/// What the last failed system call reported, such as "No space left on device".
inline std::string last_system_error() { return std::generic_category().message(errno); }

}  // namespace heapwright
