// After `ParallelScavengeHeap`, `PSScavenge`, `PSYoungGen` and `PSParallelCompact`.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "heapwright/hotspot/models/generations.hpp"
#include "heapwright/hotspot/models/parallel_policy.hpp"

namespace heapwright::hotspot {
namespace {

constexpr Bytes kSummaryRegion = 512 * kKiB;
constexpr std::uint64_t kMaximumCompactionInterval = 20;
constexpr unsigned kOverheadLimitCount = 5;

Bytes initial_survivor(const Config& config) {
  return std::max(kSpaceUnit, round_down(config.initial_young / config.initial_survivor_ratio, kSpaceUnit));
}

class Parallel final : public Generations {
 public:
  explicit Parallel(const Setup& setup)
      : Generations(setup),
        policy_(config_, config_.initial_young - 2 * initial_survivor(config_), initial_survivor(config_)) {
    eden_capacity_ = policy_.eden();
    to_ = {eden_capacity_, eden_capacity_ + policy_.survivor()};
    from_ = {to_.end, young_committed_};
  }

 private:
  /// By offset into the young generation, which eden begins.
  struct Space {
    Bytes begin = 0;
    Bytes end = 0;

    [[nodiscard]] Bytes size() const { return end - begin; }
  };

  /// JDK 23 brought a new full collection, and simpler rules for when to run it.
  [[nodiscard]] bool classic() const { return config_.jdk < 23; }
  [[nodiscard]] Bytes capacity() const override { return old_capacity_ + eden_capacity_ + from_.size(); }

  Bytes allocate_small(Bytes wanted) override {
    if (const Bytes granted = take_from_eden(wanted)) return granted;
    collect();
    if (eden_room() == 0) collect_fully(true);
    return overhead_count_ < kOverheadLimitCount ? take_from_eden(wanted) : 0;
  }

  bool allocate_large(SampleId id) override {
    const Bytes size = sample(id).bytes;
    const auto into_old = [&] {
      if (old_used_ + size <= max_old()) grow_old_to(old_used_ + size);
      return put_in_old(id);
    };
    const bool too_large = size >= eden_capacity_ / 2;
    if (put_in_eden(id) || (too_large && into_old())) return true;
    const std::uint64_t fulls = result_.full_collections;
    if (classic() || !too_large) collect();
    if (result_.full_collections == fulls && (classic() ? size > eden_room() : too_large))
      collect_fully(false);
    if (put_in_eden(id) || into_old()) return true;
    collect_fully(true);
    return put_in_eden(id) || into_old();
  }

  void collect_explicitly() override {
    if (classic()) collect_young();
    collect_fully(true, false);
  }

  void collect() {
    if (!collect_young()) collect_fully(false);
  }

  bool collect_young() {
    const Bytes old_room = (classic() ? old_capacity_ : max_old()) - old_used_;
    const double expected = std::min<double>(policy_.expected_promotion(), young_used());
    if (to_is_occupied_ || expected >= static_cast<double>(old_room)) return false;
    const Bytes before = used();
    const Scavenge done = scavenge(policy_.threshold(), to_.size());
    policy_.time_minor(done.pause_ms, now_ms() + done.pause_ms);
    to_is_occupied_ = done.failed;
    if (!done.failed) {
      std::swap(from_, to_);
      overhead_count_ = 0;
      policy_.count_survivors(survivor_used_, done.promoted, done.overflow);
      if (config_.adaptive_size_policy) {
        policy_.choose_survivor(done.overflow);
        resize_young(false);
      }
    }
    log(PauseKind::kMinor, before, done.pause_ms);
    return !done.failed;
  }

  void collect_fully(bool thorough, bool for_allocation = true) {
    const Bytes before = used();
    const std::uint64_t number = result_.full_collections + 1;
    admit(young_);
    Bytes live = 0;
    for (const Samples* ids : {&old_, &young_}) {
      for (const SampleId id : *ids) live += alive(id) ? sample(id).bytes : 0;
    }
    if (!classic()) grow_old_to(live);
    thorough |= live > old_capacity_ || number - last_thorough_ > kMaximumCompactionInterval ||
                (classic() && number == 3);
    if (thorough) last_thorough_ = number;
    const double pause_ms = compact(thorough    ? 0
                                    : classic() ? dense_prefix()
                                                : prefix_with_dead(old_capacity_ / 100));
    to_is_occupied_ &= survivor_used_ > 0;
    if (for_allocation) policy_.time_major(pause_ms, now_ms() + pause_ms);
    if (for_allocation && config_.adaptive_size_policy) adapt_after_full();
    log(PauseKind::kFull, before, pause_ms);
  }

  /// The prefix that is cheapest to leave alone, by the garbage regained for each byte moved.
  [[nodiscard]] std::size_t dense_prefix() const {
    double live = 0;
    double dead = 0;
    for (const SampleId id : old_) (alive(id) ? live : dead) += static_cast<double>(sample(id).bytes);
    const auto bell = [](double density) {
      constexpr double kWidth = 0.8;
      return std::exp(-0.5 * std::pow((density - 0.5) / kWidth, 2)) /
             (kWidth * std::sqrt(2 * std::numbers::pi));
    };
    const auto room = static_cast<double>(old_capacity_);
    const double allowance = room * (bell(live / room) - bell(1) + 0.01);
    std::size_t best = 0;
    double best_ratio = 0;
    double live_before = 0;
    double dead_before = 0;
    double boundary = 0;
    for (std::size_t i = 0; i < old_.size() && dead_before <= allowance; ++i) {
      if (live_before + dead_before >= boundary) {
        boundary += kSummaryRegion;
        const double ratio = (dead - dead_before) / (live_before + 1.25 * (live - live_before));
        if (ratio > best_ratio) std::tie(best, best_ratio) = std::pair(i, ratio);
      }
      (alive(old_[i]) ? live_before : dead_before) += static_cast<double>(sample(old_[i]).bytes);
    }
    return best;
  }

  void adapt_after_full() {
    if (survivor_used_ == 0) std::swap(from_, to_);
    const Bytes least_old = std::min({max_old(), config_.initial_heap - config_.initial_young,
                                      config_.min_heap - std::min(config_.min_heap, config_.min_young)});
    const Bytes old = old_used_ + policy_.choose_old_room(old_used_, max_old());
    old_capacity_ = round_up(std::clamp(old, least_old, max_old()), kSpaceUnit);
    resize_young(true);
    // The limit on overhead: 98% of the time spent in collection, to free less than 2%.
    const bool futile = policy_.gc_cost() > 0.98 && max_old() - old_used_ < max_old() / 50 &&
                        eden_room() < eden_capacity_ / 50;
    overhead_count_ = futile ? overhead_count_ + 1 : 0;
  }

  void resize_young(bool after_full) {
    policy_.choose_eden(eden_capacity_, config_.max_young - from_.size() - to_.size(), after_full);
    const Bytes wanted = policy_.eden() + 2 * policy_.survivor();
    // Memory is given back only from the top, and down to the last survivor.
    Space& upper = from_.end > to_.end ? from_ : to_;
    const Bytes occupied = std::max(kSpaceUnit, &upper == &from_ ? round_up(survivor_used_, kSpaceUnit) : 0);
    young_committed_ = std::max(std::clamp(wanted, config_.min_young, config_.max_young),
                                std::min(young_committed_, upper.begin + occupied));
    upper.end = std::min(upper.end, young_committed_);
    if (eden_used_ == 0 && !to_is_occupied_) place_spaces(wanted <= config_.min_young);
  }

  /// The from-space holds objects and cannot move, so the others get what fits around it.
  void place_spaces(bool fill) {
    const Bytes survivor = policy_.survivor();
    const auto below = [&](Bytes end) { return end - std::min(end, survivor); };
    if (from_.begin < to_.begin) {
      eden_capacity_ = fill ? from_.begin : std::min(policy_.eden(), from_.begin);
      to_ = {below(young_committed_), young_committed_};
      if (to_.begin < from_.end) {
        from_.end =
            std::min(from_.end, from_.begin + std::max(kSpaceUnit, round_up(survivor_used_, kSpaceUnit)));
        to_.begin = std::max(from_.end, to_.begin);
      }
    } else {
      to_.end = std::max(2 * kSpaceUnit, std::min(below(young_committed_), from_.begin));
      to_.begin = std::max(below(to_.end), kSpaceUnit);
      eden_capacity_ = fill ? to_.begin : std::min(policy_.eden(), to_.begin);
    }
  }

  ParallelPolicy policy_;
  Bytes young_committed_ = config_.initial_young;
  Space from_;
  Space to_;
  bool to_is_occupied_ = false;  // After a failed promotion, until a full collection has room to empty it.
  std::uint64_t last_thorough_ = 0;
  unsigned overhead_count_ = 0;
};

}  // namespace

Prediction run_parallel(const Setup& setup) { return Parallel(setup).run(); }

}  // namespace heapwright::hotspot
