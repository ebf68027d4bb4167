#include <algorithm>

#include "heapwright/hotspot/models/g1.hpp"

namespace heapwright::hotspot {
namespace {

constexpr Bytes kDensePercent = 95;  // A full collection leaves a region that is fuller than this alone.

}  // namespace

void G1::collect_fully(bool last_ditch) {
  const Bytes before = used();
  Samples moving;
  std::vector<SampleId> humongous;
  Volume live;
  for (std::size_t index = 0; index < regions_.count(); ++index) {
    Region& region = regions_[index];
    if (region.kind == Kind::kFree || region.kind == Kind::kContinued || region.kind == Kind::kArchive)
      continue;
    sweep(region.objects);
    for (const SampleId id : region.objects) move(id, Place::kOld);
    const Volume own = volume(region.objects);
    live = {live.objects + own.objects, live.bytes + own.bytes};
    if (region.kind == Kind::kHumongous) {
      // Since JDK 21, the last attempt moves these too.
      if (!region.objects.empty() && !(last_ditch && config_.jdk >= 21)) continue;
      humongous.insert(humongous.end(), region.objects.begin(), region.objects.end());
    } else if (!last_ditch && own.bytes > size_ * kDensePercent / 100) {
      region.kind = Kind::kOld;
      continue;
    } else {
      moving.insert(moving.end(), region.objects.begin(), region.objects.end());
    }
    regions_.release(index);
  }
  for (const SampleId id : humongous) regions_[*regions_.take_humongous(sample(id).bytes)].objects = {id};
  forget_young();
  failed_.clear();
  old_region_.reset();
  for (const SampleId id : moving) {
    if (!append(old_region_, Kind::kOld, id, sample(id).bytes)) result_.outcome = Outcome::kOutOfMemory;
  }
  old_region_.reset();
  end_mixed_phase();
  resize_heap();
  marking_is_due_ = needs_marking(0);
  choose_young_length();
  log(PauseKind::kFull, before, full_pause_ms(live, before));
}

void G1::resize_heap() {
  const auto with_free = [&](unsigned percent) {
    return percent < 100 ? (regions_.occupied() * 100 + 99 - percent) / (100 - percent) : regions_.count();
  };
  const std::size_t most =
      std::max(with_free(config_.max_heap_free_ratio), regions_.length_of(config_.min_heap));
  regions_.commit(std::clamp(regions_.committed(), with_free(config_.min_heap_free_ratio),
                             std::max(most, with_free(config_.min_heap_free_ratio))));
}

}  // namespace heapwright::hotspot
