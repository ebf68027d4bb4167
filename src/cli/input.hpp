#pragma once

#include <filesystem>

#include "heapwright/trace/source.hpp"

namespace heapwright::cli {

/// A command's TRACE argument, in any format. The sources that it opens have lifetimes, so a trace that comes
/// without them, as text does, is read and checked here. A pipe must hold a native trace, and gives one pass.
trace::Opener open_trace(const std::filesystem::path& path);

/// Whether `open_trace` would read it as text.
bool is_text_trace(const std::filesystem::path& path);

}  // namespace heapwright::cli
