#pragma once

#include <filesystem>
#include <memory>

#include "heapwright/trace/source.hpp"

namespace heapwright::trace::text {

/// A pass over every part of a GarCoSim text trace, plain or compressed, with the class file beside it. It
/// has no lifetimes and may have zombies: see `heap::keep_zombies`.
std::unique_ptr<Source> open(const std::filesystem::path& path);

}  // namespace heapwright::trace::text
