#include "heapwright/hotspot/models/generations.hpp"

#include <algorithm>

namespace heapwright::hotspot {

Generations::Generations(const Setup& setup)
    : Model(setup),
      alignment_(generation_alignment(config_.collector)),
      old_capacity_(config_.initial_heap - config_.initial_young),
      old_used_(std::min(config_.archived, old_capacity_)) {}

void Generations::grow_old_to(Bytes size) {
  old_capacity_ = std::clamp(round_up(size, alignment_), old_capacity_, max_old());
}

Bytes Generations::take_from_eden(Bytes wanted) {
  const Bytes granted = std::min(wanted, usable(eden_room()));
  eden_used_ += granted == wanted ? std::min(eden_room(), with_waste(granted)) : eden_room();
  return granted;
}

bool Generations::put_in_eden(SampleId id) {
  if (sample(id).bytes > eden_room()) return false;
  eden_used_ += sample(id).bytes;
  admit(young_);
  young_.push_back(id);
  move(id, Place::kEden);
  return true;
}

bool Generations::put_in_old(SampleId id) {
  if (old_used_ + sample(id).bytes > old_capacity_) return false;
  old_used_ += sample(id).bytes;
  old_.push_back(id);
  move(id, Place::kOld);
  return true;
}

Generations::Scavenge Generations::scavenge(unsigned threshold, Bytes room) {
  admit(young_);
  reap(young_);
  const Volume survivors = volume(young_);
  Destinations sorted = sort_survivors(young_, threshold, room);
  Scavenge done{.overflow = sorted.overflow, .pause_ms = costs_.young.ms(survivors.objects, survivors.bytes)};
  young_ = std::move(sorted.staying);
  for (const SampleId id : young_) copy_to_survivor(id);
  const Bytes copied = volume(young_).bytes;
  for (const SampleId id : sorted.tenured) {
    if (old_used_ + sample(id).bytes > max_old()) {
      done.failed = true;
      young_.push_back(id);
      continue;
    }
    promote(id);
    old_.push_back(id);
    old_used_ += sample(id).bytes;
    done.promoted += sample(id).bytes;
  }
  grow_old_to(old_used_);
  if (done.failed) {
    ++result_.promotion_failures;
  } else {
    eden_used_ = 0;
    survivor_used_ = copied;
  }
  return done;
}

std::size_t Generations::prefix_with_dead(Bytes allowance) const {
  std::size_t prefix = 0;
  Bytes dead = 0;
  for (std::size_t i = 0; i < old_.size() && dead <= allowance; ++i) {
    if (alive(old_[i])) {
      prefix = i;
    } else {
      dead += sample(old_[i]).bytes;
    }
  }
  return prefix;
}

double Generations::compact(std::size_t prefix) {
  const Bytes before = used();
  Volume live;
  std::size_t kept = 0;
  old_used_ = std::min(config_.archived, old_capacity_);
  for (std::size_t i = 0; i < old_.size(); ++i) {
    const Sample& object = sample(old_[i]);
    if (alive(old_[i])) {
      live.objects += object.objects;
      live.bytes += object.bytes;
    } else {
      move(old_[i], Place::kNowhere);
      if (i >= prefix || object.bytes == 0) continue;
    }
    old_used_ += object.bytes;
    old_[kept++] = old_[i];
  }
  old_.resize(kept);

  admit(young_);
  sweep(young_);
  const Volume young = volume(young_);
  std::stable_partition(young_.begin(), young_.end(), [&](SampleId id) { return place(id) == Place::kEden; });
  const auto misfit = std::ranges::find_if(young_, [&](SampleId id) { return !put_in_old(id); });
  young_.erase(young_.begin(), misfit);
  eden_used_ = survivor_used_ = 0;
  for (const SampleId id : young_)
    (place(id) == Place::kEden ? eden_used_ : survivor_used_) += sample(id).bytes;
  return full_pause_ms({live.objects + young.objects, live.bytes + young.bytes}, before);
}

}  // namespace heapwright::hotspot
