#pragma once

#include <cstdint>
#include <string_view>

#include "heapwright/base/units.hpp"
#include "heapwright/dist/barrier.hpp"
#include "heapwright/dist/message.hpp"
#include "heapwright/sim/work.hpp"

namespace heapwright::dist {

/// A simulated switched network. Each node has one outgoing wire, and each pair of nodes a link that keeps
/// its own messages in order.
struct Network {
  std::string_view name;
  Nanoseconds latency = 0;
  Nanoseconds jitter = 0;  ///< The most that is added to the latency, at random.
  double bits_per_second = 0;
  Nanoseconds overhead = 0;  ///< Of a processor's time, to send or to receive a message.
  Bytes framing = 0;         ///< What the wire carries besides the message.
};

/// Round figures: TCP on the paper's cluster, and RDMA over Ethernet.
inline constexpr Network kNetworkPresets[]{
    {"fast-ethernet", 50'000, 20'000, 100e6, 10'000, 78},
    {"modern", 2'000, 500, 100e9, 200, 82},
};

/// The modelled cost of the collector's work is that of the other simulated collectors.
inline constexpr sim::CostModel kWorkCosts;
/// That of one event of the program.
inline constexpr Nanoseconds kEventCost = 10;

inline constexpr std::uint32_t kMaxCycles = 10'000;

struct Options {
  NodeId nodes = 8;
  Barrier barrier = kBarrierPresets[0].barrier;
  double remote_share = 0.2;  ///< Of allocations, made on another node than their thread's.
  std::uint32_t cycles = 12;
  bool compacts = false;
  std::uint32_t batch = 128;  ///< The most references in a mark message.
  Network network = kNetworkPresets[0];
  std::uint64_t seed = 1;
  bool verify = false;
};

}  // namespace heapwright::dist
