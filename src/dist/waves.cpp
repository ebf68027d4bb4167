#include "heapwright/dist/waves.hpp"

#include <cstring>

namespace heapwright::dist {
namespace {

constexpr unsigned kFanOut = 8;

/// A tree's nodes are numbered level by level, from its root.
unsigned place_in_tree(const Host& host, unsigned root) {
  return (host.self + host.options.nodes - root) % host.options.nodes;
}

NodeId node_in_tree(const Host& host, unsigned root, unsigned place) {
  return (root + place) % host.options.nodes;
}

}  // namespace

Tally& Tally::operator+=(const Tally& other) {
  busy_nodes += other.busy_nodes;
  old_marks_in_flight += other.old_marks_in_flight;
  marked_objects += other.marked_objects;
  marked_bytes += other.marked_bytes;
  remembered += other.remembered;
  remembered_bytes += other.remembered_bytes;
  return *this;
}

unsigned broadcast(Host& host, const Header& header) {
  const unsigned first = place_in_tree(host, header.slot) * kFanOut + 1;
  unsigned children = 0;
  for (; children < kFanOut && first + children < host.options.nodes; ++children)
    host.send(node_in_tree(host, header.slot, first + children), {header});
  return children;
}

std::optional<Tally> Waves::take(const Message& message) {
  const std::uint64_t number = message.header.number;
  Wave& wave = open_.at(number);
  if (message.header.kind == Kind::kProbe) {
    wave.root = message.header.slot;
    wave.awaited = broadcast(host_, message.header);
  } else {
    Tally part;
    std::memcpy(static_cast<void*>(&part), message.payload.data(), sizeof(Tally));
    wave.sum += part;
    --wave.awaited;
  }
  if (wave.awaited > 0) return std::nullopt;

  const Wave done = open_.extract(number).mapped();
  if (done.root == host_.self) return done.sum;
  Message up{{.kind = Kind::kTally, .number = number}, std::vector<Ref>(sizeof(Tally) / sizeof(Ref))};
  std::memcpy(static_cast<void*>(up.payload.data()), &done.sum, sizeof(Tally));
  host_.send(node_in_tree(host_, done.root, (place_in_tree(host_, done.root) - 1) / kFanOut), std::move(up));
  return std::nullopt;
}

}  // namespace heapwright::dist
