#include "heapwright/sim/charts.hpp"

#include <algorithm>
#include <bit>

#include "heapwright/sim/heap.hpp"

namespace heapwright::sim {

void TimelineRecorder::add() { add({heap_->clock(), heap_->used()}); }

void TimelineRecorder::add(const TimelinePoint& point) {
  if (point == points_.back()) return;
  if (points_.size() == kMaxTimelinePoints) thin();
  points_.push_back(point);
}

void TimelineRecorder::thin() {
  // Spans are powers of two, so that each is made of whole earlier ones.
  const Bytes span = std::bit_ceil(points_.back().clock / (kMaxTimelinePoints * 3 / 8) + 1);
  std::vector<TimelinePoint> kept{points_.front()};
  for (auto first = points_.begin() + 1; first != points_.end();) {
    const auto last = std::find_if(first, points_.end(), [&](const TimelinePoint& point) {
      return point.clock / span != first->clock / span;
    });
    const auto [lowest, highest] = std::ranges::minmax_element(first, last, {}, &TimelinePoint::used);
    kept.push_back(*std::min(lowest, highest));
    if (lowest != highest) kept.push_back(*std::max(lowest, highest));
    first = last;
  }
  points_ = std::move(kept);
}

void OccupancyRecorder::on_start(const Heap& heap, Address address_limit) {
  heap_ = &heap;
  start(address_limit);
}

void OccupancyRecorder::on_sample() { sample(heap_->clock()); }

void OccupancyRecorder::on_finish(Outcome /*outcome*/) { take_snapshot(heap_->clock()); }

void OccupancyRecorder::start(Address address_limit) {
  limit_ = address_limit;
  map_.cell_bytes = (limit_ - 1) / OccupancyMap::kMaxCells + 1;
  occupied_.resize((limit_ - 1) / map_.cell_bytes + 1);
}

void OccupancyRecorder::on_move(const Object& object, Address from) {
  count(from, object.size(), -1);
  count(object.address(), object.size(), 1);
}

void OccupancyRecorder::count(Address address, Bytes size, std::int64_t sign) {
  const Address end = address + size;
  for (std::size_t cell = address / map_.cell_bytes; address < end && cell < occupied_.size(); ++cell) {
    const Address stop = std::min(end, (cell + 1) * map_.cell_bytes);
    occupied_[cell] += sign * static_cast<std::int64_t>(stop - address);
    address = stop;
  }
}

void OccupancyRecorder::sample(Bytes clock) {
  if (map_.snapshots.empty() || clock / span_ != map_.snapshots.back().clock / span_) take_snapshot(clock);
}

void OccupancyRecorder::take_snapshot(Bytes clock) {
  auto& snapshots = map_.snapshots;
  if (!snapshots.empty() && snapshots.back().clock == clock) snapshots.pop_back();
  while (snapshots.size() == OccupancyMap::kMaxSnapshots) {
    span_ *= 2;
    const auto same_span = [&](const auto& a, const auto& b) { return a.clock / span_ == b.clock / span_; };
    snapshots.erase(std::unique(snapshots.begin(), snapshots.end(), same_span), snapshots.end());
  }
  snapshots.push_back({.clock = clock});
  std::vector<std::uint8_t>& percent = snapshots.back().percent;
  for (std::size_t cell = 0; cell < occupied_.size(); ++cell) {
    const Bytes size = std::min(map_.cell_bytes, limit_ - cell * map_.cell_bytes);
    percent.push_back(
        static_cast<std::uint8_t>((100 * static_cast<Bytes>(occupied_[cell]) + size - 1) / size));
  }
}

}  // namespace heapwright::sim
