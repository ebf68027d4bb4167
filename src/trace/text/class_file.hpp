#pragma once

// The optional `.cls` file beside a text trace, which names its classes.

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include "heapwright/trace/catalog.hpp"

namespace heapwright::trace::text {

/// By the trace's class number.
using ClassFile = std::map<std::uint32_t, Class>;

/// For `a.trace`, `a.trace.gz` and `a.trace.zst` it is `a.cls`.
std::filesystem::path class_file_beside(std::filesystem::path trace);

/// Empty if there is no such file.
ClassFile read_class_file(const std::filesystem::path& path);

/// Each class is numbered by its id.
std::string format_class_file(const Catalog& catalog);

}  // namespace heapwright::trace::text
