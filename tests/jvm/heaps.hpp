#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <unordered_map>
#include <vector>

#include "heapwright/record/spool.hpp"

namespace heapwright::testing {

/// What is strongly reachable when a program ends, by identity hash.
struct Heap {
  struct Object {
    std::string type;
    Bytes size = 0;
  };
  struct Edge {
    record::Identity holder;  ///< Zero for a static field.
    record::Identity target;
    std::uint32_t index;  ///< Zero but in an array.

    auto operator<=>(const Edge&) const = default;
  };

  std::unordered_map<record::Identity, Object> objects;
  std::vector<Edge> edges;  ///< Sorted. Weak ones count while their targets are alive.
};

/// From the file that native/heap_walk.cpp writes.
Heap read_heap_walk(const std::filesystem::path& path);

/// Replays a trace's stores, and takes what has no death event as alive. `identities` is by id.
Heap rebuild_heap(const std::filesystem::path& trace, const std::vector<record::Identity>& identities);

}  // namespace heapwright::testing
