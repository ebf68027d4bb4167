#pragma once

#include "heapwright/hotspot/config.hpp"
#include "heapwright/hotspot/models/averages.hpp"

namespace heapwright::hotspot {

inline constexpr Bytes kSpaceUnit = generation_alignment(Collector::kParallel);

/// `PSAdaptiveSizePolicy`: grows the spaces while collection costs more than `GCTimeRatio` allows, and
/// otherwise shrinks them.
class ParallelPolicy {
 public:
  ParallelPolicy(const Config& config, Bytes eden, Bytes survivor);

  void time_minor(double pause_ms, double end_ms);
  void time_major(double pause_ms, double end_ms);
  void count_survivors(Bytes survived, Bytes promoted, bool overflow);

  void choose_survivor(bool overflow);
  void choose_eden(Bytes current, Bytes limit, bool after_full);
  /// The room to leave in the old generation.
  Bytes choose_old_room(Bytes live, Bytes limit);

  [[nodiscard]] Bytes eden() const { return eden_; }
  [[nodiscard]] Bytes survivor() const { return survivor_; }
  [[nodiscard]] unsigned threshold() const { return threshold_; }
  [[nodiscard]] double expected_promotion() const { return promoted_.padded(); }
  /// The share of recent time that collection took.
  [[nodiscard]] double gc_cost() const { return std::min(1.0, minor_.cost.value() + major_.cost.value()); }

 private:
  struct Timing {
    WeightedAverage cost{25};
    WeightedAverage interval_ms{25};
    double end_ms = 0;
    Bytes supplement_percent = 80;  // Of growth, which is halved again and again.

    void add(double pause_ms, double now_ms);
  };

  [[nodiscard]] bool ready() const { return minor_.cost.count() >= 5; }
  [[nodiscard]] Bytes adjusted(Bytes size, Bytes other, const Timing& timing) const;

  const Config& config_;
  Bytes eden_;
  Bytes survivor_;
  Bytes old_room_;
  unsigned threshold_;
  Timing minor_;
  Timing major_;
  PaddedAverage survived_;
  PaddedAverage promoted_;
  WeightedAverage old_live_{10};
};

}  // namespace heapwright::hotspot
