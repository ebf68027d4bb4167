#pragma once

#include "heapwright/hotspot/models/model.hpp"

namespace heapwright::hotspot {

/// The heap of Serial and Parallel: eden, two survivor spaces, and an old generation that is compacted.
class Generations : public Model {
 public:
  explicit Generations(const Setup& setup);

 protected:
  struct Scavenge {
    bool failed = false;  ///< The old generation filled up, and a full collection must follow.
    bool overflow = false;
    Bytes promoted = 0;
    double pause_ms = 0;
  };

  /// Collects the young generation into a survivor space of `room`. The old one grows if it must.
  Scavenge scavenge(unsigned threshold, Bytes room);
  /// Compacts the old generation past its first `prefix` objects, whose dead stay as filler, and moves in as
  /// much of the young generation as fits. Returns the pause.
  double compact(std::size_t prefix);
  /// The longest prefix that holds at most `allowance` of dead bytes, and that splits no run of them.
  [[nodiscard]] std::size_t prefix_with_dead(Bytes allowance) const;

  Bytes take_from_eden(Bytes wanted);
  bool put_in_eden(SampleId id);
  bool put_in_old(SampleId id);

  [[nodiscard]] Bytes used() const override { return old_used_ + young_used(); }
  [[nodiscard]] Bytes young_used() const { return eden_used_ + survivor_used_; }
  [[nodiscard]] Bytes eden_room() const { return eden_capacity_ - std::min(eden_capacity_, eden_used_); }
  [[nodiscard]] Bytes max_old() const { return config_.max_heap - config_.max_young; }
  void grow_old_to(Bytes size);

  const Bytes alignment_;
  Samples young_;
  Samples old_;  ///< By address, with fillers.
  Bytes eden_capacity_ = 0;
  Bytes eden_used_ = 0;
  Bytes survivor_used_ = 0;
  Bytes old_capacity_ = 0;
  Bytes old_used_ = 0;
};

}  // namespace heapwright::hotspot
