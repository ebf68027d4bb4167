#include <algorithm>
#include <utility>

#include "heapwright/hotspot/models/g1.hpp"

namespace heapwright::hotspot {
namespace {

constexpr double kMarkingShare = 0.6;  // Of a concurrent cycle. The rest rebuilds remembered sets.

}  // namespace

Bytes G1::old_size() const { return (regions_.occupied() - young_length()) * size_; }

bool G1::needs_marking(Bytes request) const {
  return phase_ == Phase::kYoung && old_size() + request > policy_.marking_threshold(regions_.committed());
}

bool G1::is_sparse(const Region& region) const {
  return region.live < size_ * config_.mixed_live_threshold_percent / 100;
}

void G1::start_marking() {
  Volume live;
  for (std::size_t index = 0; index < regions_.count(); ++index) {
    Region& region = regions_[index];
    region.marked_count = region.kind == Kind::kSurvivor ? 0 : region.objects.size();
    for (const SampleId id : region.objects) {
      live.objects += alive(id) ? sample(id).objects : 0;
      live.bytes += alive(id) ? sample(id).bytes : 0;
    }
  }
  const double cycle_ms = costs_.cycle.ms(live.objects, live.bytes);
  // Marking stands still during pauses, so it is timed by the program's clock.
  marking_began_ = mutator_ms();
  remark_at_ = *marking_began_ + kMarkingShare * cycle_ms;
  cleanup_at_ = *marking_began_ + cycle_ms;
  snapshot_clock_ = clock_;
  phase_ = Phase::kMarking;
  ++result_.concurrent_cycles;
}

/// Brings eden's objects and the concurrent cycle up to the clock.
void G1::catch_up() {
  if (!eden_.empty()) admit(regions_[eden_.back()].objects);
  if (phase_ == Phase::kMarking && mutator_ms() >= remark_at_) remark();
  if (phase_ == Phase::kRebuilding && mutator_ms() >= cleanup_at_) clean_up();
}

void G1::finish_cycle() {
  if (phase_ == Phase::kMarking) remark();
  if (phase_ == Phase::kRebuilding) clean_up();
}

void G1::remark() {
  for (std::size_t index = 0; index < regions_.count(); ++index) {
    Region& region = regions_[index];
    if (region.kind != Kind::kOld && region.kind != Kind::kHumongous) continue;
    for (std::size_t i = 0; i < region.marked_count; ++i) {
      if (sample(region.objects[i]).death <= snapshot_clock_) move(region.objects[i], Place::kNowhere);
    }
    std::erase_if(region.objects, [&](SampleId id) { return place(id) == Place::kNowhere; });
    region.live = volume(region.objects).bytes;
    if (std::ranges::count(failed_, index) > 0 || old_region_ == index) continue;
    if (region.live == 0) {
      regions_.release(index);
    } else if (region.kind == Kind::kOld && region.marked_count > 0 && is_sparse(region)) {
      candidates_found_.push_back(index);
    }
  }
  resize_heap();
  add_pause(costs_.young.fixed_ms);
  phase_ = Phase::kRebuilding;
}

/// The emptiest regions come first. The fullest are dropped while their garbage is within what may be
/// wasted.
void G1::clean_up() {
  Indexes found = std::exchange(candidates_found_, {});
  std::ranges::stable_sort(found, {}, [&](std::size_t index) { return regions_[index].live; });
  const auto least = [&] {
    return (found.size() + config_.mixed_count_target - 1) / config_.mixed_count_target;
  };
  Bytes wasted = 0;
  for (const std::size_t keep = least(); found.size() > keep; found.pop_back()) {
    wasted += size_ - regions_[found.back()].live;
    if (wasted > capacity() * config_.heap_waste_percent / 100) break;
  }
  least_old_ = least();
  candidates_.assign(found.begin(), found.end());
  phase_ = Phase::kBeforeMixed;
  if (candidates_.empty()) end_mixed_phase();
}

void G1::end_mixed_phase() {
  phase_ = Phase::kYoung;
  candidates_.clear();
  candidates_found_.clear();
  marking_began_.reset();
}

}  // namespace heapwright::hotspot
