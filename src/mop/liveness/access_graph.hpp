#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "heapwright/mop/liveness/analysis.hpp"

namespace heapwright::mop::liveness {

/// The label of an edge that stands for all paths.
inline constexpr std::string_view kAnyPath = "**";

/// The live paths from one root, as the smallest deterministic graph. Every prefix of a path is live too.
struct AccessGraph {
  struct Edge {
    std::string label;  ///< "left", "[]", "[3]" or `kAnyPath`.
    std::uint32_t target = 0;

    auto operator<=>(const Edge&) const = default;
  };

  std::string root;                      ///< "r" or "Cache.recent".
  std::vector<std::vector<Edge>> nodes;  ///< The root's object is the first. None if the root is dead.
  bool is_cut_short = false;             ///< It was too large, so `kAnyPath` stands for a part of it.
};

struct LineGraphs {
  std::uint32_t line = 0;
  std::string method;
  std::vector<AccessGraph> graphs;  ///< For the method's reference locals, then for the statics.
};

/// What is live just before the first statement of a line, under any stack. An `Error` if there is none.
LineGraphs graphs_at(const Analysis& analysis, std::uint32_t line);

/// Regular expressions such as "r.left+.right", whose prefixes are the graph's paths. Nothing if they would
/// be too long to read.
std::optional<std::vector<std::string>> expressions_of(const AccessGraph& graph);

}  // namespace heapwright::mop::liveness
