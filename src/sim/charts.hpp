#pragma once

#include <vector>

#include "heapwright/sim/listener.hpp"

namespace heapwright::sim {

/// Makes `Result::timeline`.
class TimelineRecorder final : public Listener {
 public:
  void on_start(const Heap& heap, Address /*address_limit*/) override { heap_ = &heap; }
  void on_collection_begin() override { add(); }
  void on_collection_end(const Collection& /*collection*/) override { add(); }
  void on_sample() override { add(); }
  void on_finish(Outcome /*outcome*/) override { add(); }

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
  void on_finish(Outcome /*outcome*/) override { take_snapshot(); }

  [[nodiscard]] const OccupancyMap& map() const { return map_; }

 private:
  void count(Address address, Bytes size, std::int64_t sign);
  void take_snapshot();

  const Heap* heap_ = nullptr;
  Address limit_ = 0;
  std::vector<std::int64_t> occupied_;  // By cell.
  Bytes span_ = 1;                      // The clock between snapshots.
  OccupancyMap map_;
};

}  // namespace heapwright::sim
