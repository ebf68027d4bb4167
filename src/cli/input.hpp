#pragma once

#include <filesystem>

#include "heapwright/trace/source.hpp"

namespace heapwright::cli {

/// A command's TRACE argument, in any format. The sources that it opens have lifetimes.
trace::Opener open_trace(const std::filesystem::path& path);

}  // namespace heapwright::cli
