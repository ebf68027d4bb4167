#pragma once

#include <vector>

#include "heapwright/sim/listener.hpp"

namespace heapwright::sim {

/// When charts are next sampled, if they were at `clock`.
constexpr Bytes next_sample(Bytes clock) { return clock + clock / 512; }

/// Makes `Result::timeline`.
class TimelineRecorder final : public Listener {
 public:
  void on_start(const Heap& heap, Address /*address_limit*/) override { heap_ = &heap; }
  void on_collection_begin() override { add(); }
  void on_collection_end(const Collection& /*collection*/) override { add(); }
  void on_sample() override { add(); }
  void on_finish(Outcome /*outcome*/) override { add(); }

  /// For use without a `Heap`.
  void add(const TimelinePoint& point);
  [[nodiscard]] const std::vector<TimelinePoint>& points() const { return points_; }

 private:
  void add();
  void thin();

  const Heap* heap_ = nullptr;
  std::vector<TimelinePoint> points_{TimelinePoint{}};
};

/// Makes `Result::occupancy`.
class OccupancyRecorder final : public Listener {
 public:
  [[nodiscard]] Interests interests() const override { return {.objects = true}; }
  void on_start(const Heap& heap, Address address_limit) override;
  void on_allocate(const Object& object) override { count(object.address(), object.size(), 1); }
  void on_move(const Object& object, Address from) override;
  void on_free(const Object& object) override { count(object.address(), object.size(), -1); }
  void on_sample() override;
  void on_finish(Outcome outcome) override;

  // For use without a `Heap`.
  void start(Address address_limit);
  /// `sign` is 1 for memory that is taken, and -1 for memory that is given up.
  void count(Address address, Bytes size, std::int64_t sign);
  void sample(Bytes clock);
  void take_snapshot(Bytes clock);

  [[nodiscard]] const OccupancyMap& map() const { return map_; }

 private:
  const Heap* heap_ = nullptr;
  Address limit_ = 0;
  std::vector<std::int64_t> occupied_;  // By cell.
  Bytes span_ = 1;                      // The clock between snapshots.
  OccupancyMap map_;
};

}  // namespace heapwright::sim
