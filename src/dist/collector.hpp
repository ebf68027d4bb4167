#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "heapwright/dist/guard.hpp"
#include "heapwright/dist/marker.hpp"
#include "heapwright/dist/program.hpp"
#include "heapwright/dist/reclaimer.hpp"
#include "heapwright/dist/waves.hpp"

namespace heapwright::dist {

/// One node's part in the cycles: it passes the cuts, paces the marker, and acts on the end of marking. No
/// node is in charge. Whichever runs the program makes the next cut.
class Collector {
 public:
  /// `beats` is how many cuts there are from one flip to the next.
  Collector(Host& host, std::uint32_t beats, Audit* audit);

  Marker& marker() { return marker_; }
  Guard& guard() { return guard_; }
  [[nodiscard]] bool has_stopped() const { return stopped_; }

  /// Passes every cut up to that one.
  void catch_up(const Stamp& stamp);
  /// One of the collector's messages, after `catch_up` with its stamp.
  void take(Message& message);

  // For the program, on the node where it is.
  void start_cycle(const Moment& moment);
  void start_wave(const Moment& moment);
  /// Makes wave after wave until the marker is no longer active. The program must wait for that.
  void hurry(const Moment& moment);
  /// Ends the run on every node.
  void stop();

 private:
  void flip(const Stamp& stamp);
  void pass_cut();
  void probe();
  void take_wave(const Message& message);
  void conclude(std::uint32_t wave, const Tally& tally);
  void end_cycle();

  Host& host_;
  Marker marker_;
  Guard guard_;
  Waves waves_;
  Reclaimer reclaimer_;
  const bool rescans_roots_;
  const std::uint32_t paced_waves_;
  std::uint64_t quantum_ = 0;
  Nanoseconds flipped_at_ = 0;
  std::map<std::uint32_t, Moment> started_;  // The waves that this node has started, and that are under way.
  std::optional<Moment> awaited_from_;       // Where the program waits, if it does so here.
  Nanoseconds awaited_since_ = 0;
  bool stopped_ = false;
};

}  // namespace heapwright::dist
