#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "heapwright/sim/allocator.hpp"
#include "heapwright/sim/charts.hpp"
#include "heapwright/sim/lifetimes/ledger.hpp"
#include "heapwright/sim/options.hpp"
#include "heapwright/sim/result.hpp"

namespace heapwright::sim {

/// One run of a collector that frees all garbage at each collection, worked out from a ledger. Its result is
/// that of `simulate` to the last counter, so it mirrors the engine, and each kind mirrors its collectors.
class Trial {
 public:
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  virtual ~Trial() = default;

  /// Before the ledger has the object. False if the heap runs out, and then `finish` must follow.
  bool allocate(Bytes size) {
    if (used() + size > trigger_) collect(Cause::kWatermark, size);
    if (place(size)) return true;
    collect(Cause::kAllocation, size);
    return place(size);
  }
  /// Adds a point to the charts.
  void sample();
  /// At the end of the trace.
  Result finish(const trace::Ending& ending);
  /// At the allocation that did not fit, which is at `place` in the trace.
  Result run_out(const std::string& place, Bytes size);

 protected:
  Trial(const Ledger& ledger, const Options& options, Bytes capacity);

  [[nodiscard]] Bytes used() const { return ledger_.allocated().bytes - result_.totals.work.bytes_freed; }
  /// The clock up to which objects fit, if free memory is in one piece, and pass no watermark.
  [[nodiscard]] Bytes full_at() const {
    return result_.totals.work.bytes_freed + std::min(trigger_, capacity_);
  }

  virtual bool place(Bytes size) = 0;
  /// `collection` comes with the work of marking and with what is freed. This adds the rest.
  virtual void reclaim(Collection& collection) = 0;
  /// Brings `occupancy_` up to date.
  virtual void show_occupancy() {}

  const Ledger& ledger_;
  Bytes capacity_;
  std::optional<OccupancyRecorder> occupancy_;

 private:
  void collect(Cause cause, Bytes needed);
  void add_point();
  Result take_result();

  const Options& options_;
  Result result_;
  TimelineRecorder timeline_;
  Bytes watermark_;
  Bytes trigger_;
};

/// `semispace`, or `mark-compact` where it always compacts. Free memory is in one piece, so the trial need
/// see only the allocations that pass `full_at`.
class CompactingTrial final : public Trial {
 public:
  CompactingTrial(const Ledger& ledger, const Options& options);

  using Trial::full_at;
  /// It must know of the oldest death since its last collection before it makes the next.
  void note_death(ObjectId id) { oldest_dead_ = std::min(oldest_dead_, id); }

  static constexpr ObjectId kNoDeath{~std::uint64_t{0}};

 private:
  bool place(Bytes size) override { return used() + size <= capacity_; }
  void reclaim(Collection& collection) override;
  void show_occupancy() override;

  bool copies_;
  ObjectId oldest_dead_ = kNoDeath;
  Address start_ = 0;
  // The range that `occupancy_` has.
  Address shown_start_ = 0;
  Bytes shown_size_ = 0;
};

/// `mark-sweep`, with an allocator of its own. It must see every allocation.
class SweepingTrial final : public Trial {
 public:
  SweepingTrial(const Ledger& ledger, const Options& options);

 private:
  struct Placed {
    ObjectId id;
    Address address;
    Bytes size;
  };

  bool place(Bytes size) override;
  void reclaim(Collection& collection) override;

  std::unique_ptr<Allocator> allocator_;
  HugeVector<Placed> objects_;  // By id.
};

}  // namespace heapwright::sim
