#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "heapwright/dist/message.hpp"
#include "heapwright/dist/result.hpp"
#include "heapwright/dist/space.hpp"
#include "heapwright/trace/event.hpp"

namespace heapwright::dist {

/// What the parts of one node share. Nodes share nothing.
struct Host {
  struct Root {
    Ref object;
    std::uint64_t count = 0;
  };

  Host(NodeId id, const Options& all_options, Endpoint& own_endpoint)
      : self(id), options(all_options), endpoint(own_endpoint) {
    result.links.resize(options.nodes);
    if (owns(kStatics)) space.allocate(kStatics.id(), 0, 0);
  }

  [[nodiscard]] bool owns(Ref ref) const { return ref.home() == self; }
  Counts& counts() { return result.totals.counts; }

  void send(NodeId to, Message&& message) {
    message.header.from = self;
    message.header.stamp = stamp;
    result.totals.sent[raw(message.header.kind)] += {1, message.bytes()};
    ++result.links[to];
    endpoint.send(to, std::move(message));
  }

  void spend_on_gc(Nanoseconds each, std::uint64_t count = 1) {
    const Nanoseconds time = each * static_cast<double>(count);
    result.totals.gc_time += time;
    endpoint.spend(time);
  }

  const NodeId self;
  const Options& options;
  Endpoint& endpoint;
  Stamp stamp;
  Space space;
  boost::unordered_flat_map<std::uint64_t, Root> roots;  ///< Of its threads, by id.
  NodeResult result;
};

}  // namespace heapwright::dist
