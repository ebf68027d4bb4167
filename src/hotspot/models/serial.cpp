// After `GenCollectedHeap` (later `SerialHeap`), `DefNewGeneration` and `TenuredGeneration`.

#include <algorithm>
#include <utility>

#include "heapwright/hotspot/models/averages.hpp"
#include "heapwright/hotspot/models/generations.hpp"

namespace heapwright::hotspot {
namespace {

constexpr Bytes kDeadPercent = 5;                 // MarkSweepDeadRatio.
constexpr std::uint64_t kAlwaysCompactCount = 4;  // Each fourth full collection leaves no filler.
constexpr Bytes kLeastOldRoom = 10000;
constexpr Bytes kMinHeapDelta = 192 * kKiB;

class Serial final : public Generations {
 public:
  explicit Serial(const Setup& setup) : Generations(setup) { size_young(config_.initial_young); }

 private:
  /// Until JDK 23, the old generation decided on a full collection once a young one had been tried.
  [[nodiscard]] bool classic() const { return config_.jdk < 23; }
  [[nodiscard]] Bytes capacity() const override {
    return old_capacity_ + eden_capacity_ + survivor_capacity_;
  }

  Bytes allocate_small(Bytes wanted) override {
    Bytes granted = 0;
    const auto attempt = [&] { return (granted = take_small(wanted)) > 0; };
    if (attempt()) return granted;
    collect(1);
    if (!attempt()) {
      collect_fully(true);
      attempt();
    }
    return granted;
  }

  Bytes take_small(Bytes wanted) {
    if (const Bytes granted = take_from_eden(wanted); granted > 0 || !stuck_) return granted;
    const Bytes granted = std::min(wanted, survivor_capacity_ - std::min(survivor_capacity_, survivor_used_));
    survivor_used_ += granted;
    return granted;
  }

  bool allocate_large(SampleId id) override {
    const Bytes size = sample(id).bytes;
    const bool pretenured = config_.pretenure_size_threshold != 0 && size >= config_.pretenure_size_threshold;
    if (!pretenured && put_in_eden(id)) return true;
    if ((pretenured || size > eden_capacity_ || stuck_) && put_in_old(id)) return true;
    const auto attempt = [&] {
      if (!pretenured && put_in_eden(id)) return true;
      if (old_used_ + size <= max_old()) grow_old_to(old_used_ + size);
      return put_in_old(id);
    };
    if (pretenured) {
      collect_fully(false);
    } else {
      collect(size);
    }
    if (attempt()) return true;
    collect_fully(true);
    return attempt();
  }

  void collect_explicitly() override { collect_fully(false); }

  [[nodiscard]] bool young_collection_is_safe() const {
    return static_cast<double>(max_old() - old_used_) >= std::min<double>(promoted_.padded(), young_used());
  }

  void collect(Bytes request) {
    const Bytes old_capacity = old_capacity_;
    const Bytes before = used();
    if (stuck_ || !young_collection_is_safe()) {
      if (classic() && !stuck_) {  // It is begun, given up at once, and logged.
        promoted_.add(0);
        log(PauseKind::kMinor, before, 0);
      }
      return collect_fully(false);
    }
    const Scavenge done = scavenge(threshold_, survivor_capacity_);
    promoted_.add(static_cast<double>(done.promoted));
    if (!done.failed) threshold_ = tenuring_threshold(young_, survivor_capacity_);
    log(PauseKind::kMinor, before, done.pause_ms);
    const bool old_is_pressed =
        request > eden_capacity_ || old_capacity_ > old_capacity || old_capacity_ - old_used_ < kLeastOldRoom;
    if (done.failed || (classic() && old_is_pressed)) {
      collect_fully(false, classic() ? old_capacity_ - old_capacity : 0);
    } else {
      resize_young();
    }
  }

  /// `growth` is what the old generation gained for the young collection just before.
  void collect_fully(bool last_ditch, Bytes growth = 0) {
    const Bytes before = used();
    const Bytes old_before = old_used_;
    const bool thorough = last_ditch || (result_.full_collections + 1) % kAlwaysCompactCount == 0;
    const double pause_ms = compact(thorough ? 0 : prefix_with_dead(old_capacity_ * kDeadPercent / 100));
    // What the old generation cannot take slides to the bottom of eden, and past that into a survivor space.
    for (const SampleId id : young_) move(id, Place::kEden);
    const Bytes left = young_used();
    eden_used_ = std::min(left, eden_capacity_);
    survivor_used_ = left - eden_used_;
    if (!classic()) promoted_.add(static_cast<double>(old_used_ - std::min(old_used_, old_before)));
    resize_old(growth);
    resize_young();
    stuck_ = classic() && left > 0 && !young_collection_is_safe();
    log(PauseKind::kFull, before, pause_ms);
  }

  void resize_old(Bytes growth) {
    const auto with_free = [&](unsigned percent) {
      const Bytes size = percent < 100 ? old_used_ * 100 / (100 - percent) : max_old();
      return std::max(size, config_.initial_heap - config_.initial_young);
    };
    const Bytes shrink_percent = std::exchange(shrink_percent_, 0);
    const Bytes least = with_free(config_.min_heap_free_ratio);
    if (least >= old_capacity_ + kMinHeapDelta) grow_old_to(least);
    if (least >= old_capacity_) return;
    Bytes surplus = std::min(growth, old_capacity_ - least);
    if (const Bytes most = with_free(config_.max_heap_free_ratio); old_capacity_ > most) {
      surplus = std::max(surplus, (old_capacity_ - most) * shrink_percent / 100);
      shrink_percent_ = std::clamp<Bytes>(shrink_percent * 4, 10, 100);
    }
    if (surplus >= kMinHeapDelta) old_capacity_ -= round_down(surplus, alignment_);
  }

  void resize_young() {
    const Bytes young = std::clamp(round_up(old_capacity_ / config_.new_ratio, alignment_),
                                   config_.initial_young, config_.max_young);
    if (survivor_used_ == 0 && (eden_used_ == 0 || young > eden_capacity_ + 2 * survivor_capacity_))
      size_young(young);
  }

  void size_young(Bytes size) {
    survivor_capacity_ = std::max(alignment_, round_down(size / (config_.survivor_ratio + 2), alignment_));
    eden_capacity_ = size - 2 * survivor_capacity_;
  }

  Bytes survivor_capacity_ = 0;
  unsigned threshold_ = config_.max_tenuring_threshold;
  PaddedAverage promoted_;
  bool stuck_ = false;  // The last full collection left too much for a young one to succeed.
  Bytes shrink_percent_ = 0;
};

}  // namespace

Prediction run_serial(const Setup& setup) { return Serial(setup).run(); }

}  // namespace heapwright::hotspot
