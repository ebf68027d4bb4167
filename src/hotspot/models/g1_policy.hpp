#pragma once

#include <deque>
#include <span>
#include <vector>

#include "heapwright/hotspot/config.hpp"
#include "heapwright/hotspot/models/averages.hpp"

namespace heapwright::hotspot {

/// What G1 learns from its pauses, and the sizes that it chooses: `G1Policy`, `G1IHOPControl` and
/// `G1HeapSizingPolicy`. Lengths are in regions.
class G1Policy {
 public:
  struct Heap {
    std::size_t committed = 0;
    std::size_t free = 0;
    std::size_t survivors = 0;
    Bytes survivor_bytes = 0;
  };

  G1Policy(const Config& config, double fixed_pause_ms);

  /// `survived` has the bytes for each eden region, in the order of allocation.
  void learn_survival(std::span<const Bytes> survived);
  void learn_survivor_survival(double rate) { survivor_rate_.add(rate); }
  void learn_pause(double pause_ms, Bytes copied);
  void learn_old_growth(Bytes bytes, double mutator_ms);
  void learn_marking_time(double mutator_ms) { marking_ms_.add(mutator_ms); }

  /// The length of the young generation, survivors included, at which the next pause comes.
  std::size_t choose_young_length(const Heap& heap, bool mixed);
  /// The old generation's size at which marking starts.
  [[nodiscard]] Bytes marking_threshold(std::size_t committed) const;
  /// How many regions to commit after a young pause.
  std::size_t expansion(std::size_t committed, double pause_ms, double end_ms);

  [[nodiscard]] double expected_survivors(std::size_t eden, Bytes survivor_bytes) const;
  [[nodiscard]] double expected_pause_ms(double copied) const;

 private:
  [[nodiscard]] std::size_t eden_by_pause(const Heap& heap, std::size_t least, std::size_t most,
                                          std::size_t room) const;

  const Config& config_;
  const std::size_t max_regions_;
  const double fixed_pause_ms_;
  std::vector<Predictor> eden_rates_;  // By age: the newest region first.
  std::vector<double> eden_rate_sums_;
  double last_eden_rate_;
  Predictor survivor_rate_;
  Predictor copy_ms_;  // For a byte.
  Predictor marking_ms_;
  Predictor old_growth_;  // In bytes a millisecond.
  std::size_t unrestrained_length_ = 0;

  struct Pause {
    double ms = 0;
    double end_ms = 0;
  };
  std::deque<Pause> pauses_{Pause{}};
  unsigned costly_pauses_ = 0;
  double costly_ratio_sum_ = 0;
  unsigned pauses_since_costly_ = 0;
};

}  // namespace heapwright::hotspot
