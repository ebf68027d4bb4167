#pragma once

#include <filesystem>
#include <memory>

#include "heapwright/base/file.hpp"
#include "heapwright/trace/source.hpp"

namespace heapwright::trace::native {

/// A pass over a `.hwt` file. One that was cut short is read up to its last whole chunk, and ends as
/// incomplete.
std::unique_ptr<Source> open(File file, Parts parts);

inline std::unique_ptr<Source> open(const std::filesystem::path& path, Parts parts) {
  return open(File::open(path), parts);
}

}  // namespace heapwright::trace::native
