#include "heapwright/hotspot/models/g1.hpp"

#include <algorithm>

namespace heapwright::hotspot {
namespace {

constexpr double kPlabAllowance = 1.1;  // By which G1 pads the survivors that it expects.

}  // namespace

Bytes G1::allocate_small(Bytes wanted) {
  if (retained_room_ > 0) {
    const Bytes granted = std::min(wanted, retained_room_);
    retained_room_ -= granted;
    return granted;
  }
  if (eden_room() == 0 && !extend_eden()) return 0;
  const Bytes granted = std::min(wanted, usable(eden_room()));
  regions_[eden_.back()].used += granted == wanted ? std::min(eden_room(), with_waste(granted)) : eden_room();
  return granted;
}

bool G1::allocate_large(SampleId id) {
  const Bytes bytes = sample(id).bytes;
  if (bytes > size_ / 2) return allocate_humongous(id);
  if (bytes > eden_room()) {
    // The rest of the region is kept for smaller objects.
    retained_room_ = std::max(retained_room_, eden_room());
    if (!eden_.empty()) regions_[eden_.back()].used = size_;
    if (!extend_eden()) return false;
  }
  regions_[eden_.back()].used += bytes;
  regions_[eden_.back()].objects.push_back(id);
  move(id, Place::kEden);
  return true;
}

bool G1::extend_eden() {
  catch_up();
  if (young_length() >= young_target_ || regions_.free() == 0 || evacuation_may_fail(1)) {
    collect_young(false);
    if (!after_full_collections([&] { return regions_.available() > 0; })) return false;
  }
  eden_.push_back(regions_.take(Kind::kEden));
  return true;
}

bool G1::allocate_humongous(SampleId id) {
  const Bytes bytes = sample(id).bytes;
  catch_up();
  if (needs_marking(bytes)) collect_young(true);
  std::optional<std::size_t> first;
  const auto attempt = [&] { return (first = regions_.take_humongous(bytes)).has_value(); };
  if (evacuation_may_fail(regions_.length_of(bytes)) || !attempt()) {
    collect_young(false);
    if (!after_full_collections(attempt)) return false;
  }
  regions_[*first].objects = {id};
  move(id, Place::kOld);
  ++result_.humongous_objects;
  return true;
}

template <typename Attempt>
bool G1::after_full_collections(Attempt attempt) {
  for (const bool last_ditch : {false, true}) {
    if (attempt()) return true;
    collect_fully(last_ditch);
  }
  return attempt();
}

/// JDK 17 collects early if the survivors that it expects would not fit.
bool G1::evacuation_may_fail(std::size_t request) const {
  if (config_.jdk > 17 || (young_length() == 0 && candidates_.empty()) || request > regions_.free())
    return false;
  const auto length = [&](double bytes) {
    return regions_.length_of(static_cast<Bytes>(bytes * kPlabAllowance));
  };
  Bytes old = 0;
  for (std::size_t i = 0; i < std::min(least_old_, candidates_.size()); ++i)
    old += regions_[candidates_[i]].live;
  return length(policy_.expected_survivors(eden_.size() + 1, survivor_bytes_)) +
             length(static_cast<double>(old)) >
         regions_.free() - request;
}

void G1::collect_explicitly() {
  catch_up();
  if (!config_.explicit_gc_invokes_concurrent) return collect_fully(false);
  finish_cycle();
  end_mixed_phase();
  marking_is_due_ = true;
  collect_young(false);
  finish_cycle();
}

Prediction run_g1(const Setup& setup) { return G1(setup).run(); }

}  // namespace heapwright::hotspot
