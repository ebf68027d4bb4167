#pragma once

#include <filesystem>

#include "heapwright/trace/source.hpp"

namespace heapwright::cli {

/// Writes the rest of `source`, which has lifetimes, in the format that the extension of `path` names.
void write_trace(trace::Source& source, const std::filesystem::path& path);

}  // namespace heapwright::cli
