#pragma once

#include <deque>

#include "heapwright/hotspot/models/g1_policy.hpp"
#include "heapwright/hotspot/models/g1_regions.hpp"

namespace heapwright::hotspot {

/// After `G1CollectedHeap`, `G1CollectionSet`, `G1ConcurrentMark` and `G1FullCollector`.
class G1 final : public Model {
 public:
  explicit G1(const Setup& setup) : Model(setup), regions_(config_), policy_(config_, costs_.young.fixed_ms) {
    choose_young_length();
  }

 private:
  using Kind = Region::Kind;
  using Indexes = std::vector<std::size_t>;
  enum class Phase : std::uint8_t { kYoung, kMarking, kRebuilding, kBeforeMixed, kMixed };

  [[nodiscard]] Bytes used() const override { return regions_.used(); }
  [[nodiscard]] Bytes capacity() const override { return regions_.committed() * size_; }
  [[nodiscard]] std::size_t young_length() const { return eden_.size() + survivors_.size(); }
  [[nodiscard]] Bytes eden_room() const { return eden_.empty() ? 0 : size_ - regions_[eden_.back()].used; }

  // Allocation: g1.cpp.
  Bytes allocate_small(Bytes wanted) override;
  bool allocate_large(SampleId id) override;
  bool extend_eden();
  bool allocate_humongous(SampleId id);
  template <typename Attempt>
  bool after_full_collections(Attempt attempt);
  [[nodiscard]] bool evacuation_may_fail(std::size_t request) const;
  void collect_explicitly() override;

  // Young and mixed collections: g1_young.cpp.
  void collect_young(bool for_humongous);
  Indexes choose_old_regions(bool mixed);
  Volume evacuate(const Indexes& old_regions);
  bool append(std::optional<std::size_t>& current, Kind kind, SampleId id, Bytes bytes);
  void release(const Indexes& collected, Samples& stranded);
  void reclaim_humongous();
  void forget_young();
  void choose_young_length();

  // The concurrent cycle: g1_marking.cpp.
  [[nodiscard]] Bytes old_size() const;
  [[nodiscard]] bool needs_marking(Bytes request) const;
  [[nodiscard]] bool is_sparse(const Region& region) const;
  void start_marking();
  void catch_up();
  void finish_cycle();
  void remark();
  void clean_up();
  void end_mixed_phase();

  // Full collections: g1_full.cpp.
  void collect_fully(bool last_ditch);
  void resize_heap();

  const Bytes size_ = config_.region_size;
  Regions regions_;
  G1Policy policy_;

  Indexes eden_;
  Indexes survivors_;
  Samples aged_;  // The objects in those.
  Bytes survivor_bytes_ = 0;
  Bytes retained_room_ = 0;
  std::size_t young_target_ = 0;
  std::optional<std::size_t> old_region_;  // That promotion is filling.
  Indexes failed_;
  Bytes last_old_size_ = 0;
  double last_pause_at_ = 0;

  Phase phase_ = Phase::kYoung;
  bool marking_is_due_ = false;
  std::optional<double> marking_began_;
  double remark_at_ = 0;
  double cleanup_at_ = 0;
  Bytes snapshot_clock_ = 0;
  Indexes candidates_found_;
  std::deque<std::size_t> candidates_;
  std::size_t least_old_ = 0;  // Of the candidates, in each mixed collection.
};

}  // namespace heapwright::hotspot
