#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "heapwright/base/progress.hpp"
#include "heapwright/dist/result.hpp"
#include "heapwright/dist/subject.hpp"

namespace heapwright::dist {

/// The processes of a real cluster, of which this is one.
struct Peers {
  NodeId self = 0;
  /// Does not wait for the receiver.
  std::function<void(NodeId to, std::string bytes)> send;
  /// Gives false if nothing has arrived.
  std::function<bool(std::string& bytes)> receive;
  /// All call it. It returns when no message is left anywhere, having discarded those that were.
  std::function<void()> drain;
  /// All call it with their own part, and get all the parts in order. It throws if one has failed instead.
  std::function<std::vector<std::string>(const std::string&)> exchange;
};

/// Runs one node in this process. Each of `options.nodes` peers must make the same call, and each gets the
/// result of the whole cluster. If one throws, all do.
Result run_as_peer(const Subject& subject, const Options& options, const Peers& peers,
                   const Progress& progress = no_progress);

}  // namespace heapwright::dist
