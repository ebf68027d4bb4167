#include <algorithm>
#include <numeric>
#include <utility>

#include "heapwright/hotspot/models/g1.hpp"

namespace heapwright::hotspot {
namespace {

constexpr std::size_t kMaxOldPercent = 10;  // Of the heap, in one mixed collection.

// Threads copy small objects into buffers (PLABs), whose ends go unused. G1 sizes them to waste under 10%,
// and about 3% is usual.
constexpr Bytes with_plab_waste(const Sample& object) {
  return object.bytes + (object.large ? 0 : object.bytes / 32);
}
constexpr Bytes without_plab_waste(Bytes room) { return room - room / 33; }

}  // namespace

void G1::collect_young(bool for_humongous) {
  const Bytes before = used();
  const bool starts_marking = phase_ == Phase::kYoung && (marking_is_due_ || for_humongous);
  const bool mixed = phase_ == Phase::kMixed;
  if (mixed && marking_began_)
    policy_.learn_marking_time(mutator_ms() - *std::exchange(marking_began_, std::nullopt));

  const Volume copied = evacuate(choose_old_regions(mixed));
  reclaim_humongous();
  const double pause_ms = costs_.young.ms(copied.objects, copied.bytes);
  const double end_ms = now_ms() + pause_ms;
  policy_.learn_pause(pause_ms, copied.bytes);
  const Bytes old = old_size();
  if (!mixed) policy_.learn_old_growth(old - std::min(old, last_old_size_), mutator_ms() - last_pause_at_);

  if (phase_ == Phase::kBeforeMixed) phase_ = Phase::kMixed;
  if (mixed && candidates_.empty()) end_mixed_phase();
  // A cycle that a humongous object began is undone if the pause freed enough.
  if (starts_marking && (!for_humongous || needs_marking(0))) start_marking();
  marking_is_due_ = !starts_marking && needs_marking(0);
  choose_young_length();
  regions_.commit(regions_.committed() + policy_.expansion(regions_.committed(), pause_ms, end_ms));
  log(mixed ? PauseKind::kMixed : PauseKind::kMinor, before, pause_ms);
}

G1::Indexes G1::choose_old_regions(bool mixed) {
  Indexes chosen = std::exchange(failed_, {});
  const std::size_t most = std::max(least_old_, (regions_.committed() * kMaxOldPercent + 99) / 100);
  double expected = policy_.expected_survivors(eden_.size(), survivor_bytes_);
  for (std::size_t count = 0; mixed && count < most && !candidates_.empty(); ++count) {
    expected += static_cast<double>(regions_[candidates_.front()].live);
    const bool in_time =
        !config_.fixed_young() && policy_.expected_pause_ms(expected) <= *config_.max_pause_ms;
    if (count >= least_old_ && !in_time) break;
    chosen.push_back(candidates_.front());
    candidates_.pop_front();
  }
  return chosen;
}

G1::Volume G1::evacuate(const Indexes& old_regions) {
  Samples young;
  std::vector<Bytes> survived;
  for (const Indexes* space : {&eden_, &survivors_}) {
    for (const std::size_t index : *space) {
      Samples& objects = regions_[index].objects;
      reap(objects);
      if (space == &eden_) survived.push_back(volume(objects).bytes);
      young.insert(young.end(), objects.begin(), objects.end());
    }
  }
  policy_.learn_survival(survived);
  if (survivor_bytes_ > 0) {
    const Bytes again = volume(young).bytes - std::reduce(survived.begin(), survived.end());
    policy_.learn_survivor_survival(static_cast<double>(again) /
                                    static_cast<double>(survivors_.size() * size_));
  }
  const std::size_t max_survivors = (young_target_ + config_.survivor_ratio - 1) / config_.survivor_ratio;
  Destinations sorted =
      sort_survivors(young, tenuring_threshold(aged_, max_survivors * size_),
                     without_plab_waste(std::min(max_survivors, regions_.available()) * size_));
  for (const std::size_t index : old_regions) {
    Samples& objects = regions_[index].objects;
    reap(objects);
    sorted.tenured.insert(sorted.tenured.end(), objects.begin(), objects.end());
  }
  const Volume staying = volume(sorted.staying);
  const Volume tenured = volume(sorted.tenured);

  Indexes collected = old_regions;
  for (Indexes* space : {&eden_, &survivors_})
    collected.insert(collected.end(), space->begin(), space->end());
  forget_young();
  const std::size_t for_old =
      regions_.available() - std::min(regions_.available(), regions_.length_of(staying.bytes));
  const Bytes room =
      without_plab_waste(for_old * size_ + (old_region_ ? size_ - regions_[*old_region_].used : 0));
  const double share =
      tenured.bytes > room ? static_cast<double>(room) / static_cast<double>(tenured.bytes) : 1;

  Samples stranded;
  std::optional<std::size_t> survivor_region;
  for (const SampleId id : sorted.staying) {
    if (!append(survivor_region, Kind::kSurvivor, id, with_plab_waste(sample(id)))) {
      stranded.push_back(id);
      continue;
    }
    copy_to_survivor(id);
    aged_.push_back(id);
    survivor_bytes_ += sample(id).bytes;
  }
  for (const SampleId id : sorted.tenured) {
    if (!comes_early(id, share) || !append(old_region_, Kind::kOld, id, with_plab_waste(sample(id))))
      stranded.push_back(id);
    promote(id);
  }
  release(collected, stranded);
  return {staying.objects + tenured.objects, staying.bytes + tenured.bytes};
}

/// Adds an object to the region being filled, or to a new one if there is any.
bool G1::append(std::optional<std::size_t>& current, Kind kind, SampleId id, Bytes bytes) {
  bytes = std::min(bytes, size_);
  if (!current || regions_[*current].used + bytes > size_) {
    if (regions_.available() == 0) return false;
    current = regions_.take(kind);
    if (kind == Kind::kSurvivor) survivors_.push_back(*current);
  }
  regions_[*current].used += bytes;
  regions_[*current].objects.push_back(id);
  return true;
}

/// A region from which some object could not be moved becomes old where it is.
void G1::release(const Indexes& collected, Samples& stranded) {
  std::ranges::sort(stranded);
  if (!stranded.empty()) ++result_.promotion_failures;
  for (const std::size_t index : collected) {
    Region& region = regions_[index];
    std::erase_if(region.objects, [&](SampleId id) { return !std::ranges::binary_search(stranded, id); });
    region.live = volume(region.objects).bytes;
    for (const SampleId id : region.objects) promote(id);
    if (region.live == 0) {
      regions_.release(index);
      continue;
    }
    region.kind = Kind::kOld;
    region.marked_count = 0;
    // Since JDK 22, the next pause tries it again.
    if (config_.jdk >= 22 && is_sparse(region)) failed_.push_back(index);
  }
}

/// A dead array of primitives needs no marking, unless an old object still points at it.
void G1::reclaim_humongous() {
  for (const std::size_t index : regions_.of_kind(Kind::kHumongous)) {
    Samples& object = regions_[index].objects;
    if (sample(object[0]).primitive_array) reap(object);
    if (object.empty()) regions_.release(index);
  }
}

void G1::forget_young() {
  eden_.clear();
  survivors_.clear();
  aged_.clear();
  survivor_bytes_ = retained_room_ = 0;
}

void G1::choose_young_length() {
  young_target_ = policy_.choose_young_length(
      {regions_.committed(), regions_.free(), survivors_.size(), survivor_bytes_}, phase_ == Phase::kMixed);
  last_old_size_ = old_size();
  last_pause_at_ = mutator_ms();
}

}  // namespace heapwright::hotspot
