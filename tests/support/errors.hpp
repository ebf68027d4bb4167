#pragma once

#include <string>

#include "heapwright/base/error.hpp"

namespace heapwright::testing {

/// The message of the `Error` that `action` throws.
template <typename Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(no error)";
}

}  // namespace heapwright::testing
