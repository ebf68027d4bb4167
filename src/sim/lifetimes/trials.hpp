#pragma once

#include <memory>
#include <span>
#include <vector>

#include "heapwright/sim/lifetimes/trial.hpp"
#include "heapwright/sim/simulate.hpp"

namespace heapwright::sim {

/// Any number of trials, with the ledger that they share.
class Trials {
 public:
  /// `method` is not `kReplay`. `result` is filled in when the trial ends, and `options` must last until
  /// then.
  void add(const Options& options, Method method, Result& result);

  /// What the source must deliver.
  [[nodiscard]] trace::Parts parts() const;
  [[nodiscard]] bool running() const { return !compacting_.empty() || !sweeping_.empty(); }
  void feed(std::span<const trace::Event> batch, const trace::Source& source);
  void finish(const trace::Source& source);

 private:
  template <typename Kind>
  struct Running {
    std::unique_ptr<Kind> trial;
    Result* result;
  };

  void allocate(const trace::Event& event, const trace::Source& source);
  void wake_compacting(const trace::Event& event, const trace::Source& source);
  void count_roots(const trace::Event& event, const trace::Source& source);

  Ledger ledger_;
  std::vector<Running<CompactingTrial>> compacting_;
  std::vector<Running<SweepingTrial>> sweeping_;
  bool counts_roots_ = false;
  bool charted_ = false;

  std::vector<bool> has_slots_;    // By site.
  std::vector<ObjectId> statics_;  // By field.
  Bytes next_sample_ = 0;
  // The compacting trials sleep until the clock passes this, and then learn of the oldest death meanwhile.
  Bytes wake_at_ = 0;
  ObjectId oldest_dead_ = CompactingTrial::kNoDeath;
};

}  // namespace heapwright::sim
