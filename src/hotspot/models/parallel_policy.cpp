#include "heapwright/hotspot/models/parallel_policy.hpp"

namespace heapwright::hotspot {
namespace {

constexpr Bytes kGrowthPercent = 20;
constexpr double kShrinkShare = 0.05;
constexpr double kTolerance = 1.1;

}  // namespace

ParallelPolicy::ParallelPolicy(const Config& config, Bytes eden, Bytes survivor)
    : config_(config),
      eden_(eden),
      survivor_(survivor),
      old_room_(std::min(eden, config.initial_heap - config.initial_young)),
      threshold_(config.adaptive_size_policy ? config.initial_tenuring_threshold
                                             : config.max_tenuring_threshold) {}

void ParallelPolicy::Timing::add(double pause_ms, double now_ms) {
  const double interval = std::max(now_ms - end_ms, 1e-6);
  cost.add(pause_ms / interval);
  interval_ms.add(interval);
  end_ms = now_ms;
}

void ParallelPolicy::time_minor(double pause_ms, double end_ms) { minor_.add(pause_ms, end_ms); }
void ParallelPolicy::time_major(double pause_ms, double end_ms) { major_.add(pause_ms, end_ms); }

void ParallelPolicy::count_survivors(Bytes survived, Bytes promoted, bool overflow) {
  survived_.add(static_cast<double>(overflow ? survived + promoted : survived));
  promoted_.add(static_cast<double>(promoted));
}

void ParallelPolicy::choose_survivor(bool overflow) {
  if (!ready()) return;
  const Bytes limit =
      std::max(kSpaceUnit, round_down(config_.max_young / config_.min_survivor_ratio, kSpaceUnit));
  const Bytes wanted = std::max(kSpaceUnit, round_up(static_cast<Bytes>(survived_.padded()), kSpaceUnit));
  survivor_ = std::min(wanted, limit);
  if (config_.max_tenuring_threshold > 15) return;
  if (overflow || wanted > limit || minor_.cost.value() > major_.cost.value() * kTolerance) {
    if (threshold_ > 1) --threshold_;
  } else if (major_.cost.value() > minor_.cost.value() * kTolerance) {
    threshold_ = std::min(threshold_ + 1, config_.max_tenuring_threshold);
  }
}

Bytes ParallelPolicy::adjusted(Bytes size, Bytes other, const Timing& timing) const {
  // The cost of full collections fades once the last is long past.
  const double since_major = std::max(minor_.end_ms - major_.end_ms, 1e-6);
  const double fading = std::min(1.0, 10 * major_.interval_ms.value() / since_major);
  if (minor_.cost.value() + fading * major_.cost.value() > 1 / (1.0 + config_.gc_time_ratio)) {
    const Bytes step = round_up(size / 100 * (kGrowthPercent + timing.supplement_percent), kSpaceUnit);
    size += static_cast<Bytes>(static_cast<double>(step) * timing.cost.value() / gc_cost());
  } else if (ready()) {
    const double share = static_cast<double>(size) / static_cast<double>(size + other);
    size -= static_cast<Bytes>(static_cast<double>(size) * kShrinkShare * share);
  }
  return std::max(kSpaceUnit, round_up(size, kSpaceUnit));
}

void ParallelPolicy::choose_eden(Bytes current, Bytes limit, bool after_full) {
  eden_ = adjusted(current, old_room_, minor_);
  if (eden_ > limit) eden_ = std::max(limit, current);
  if (!after_full && ready() && minor_.cost.count() % 8 == 0) minor_.supplement_percent /= 2;
}

Bytes ParallelPolicy::choose_old_room(Bytes live, Bytes limit) {
  old_live_.add(static_cast<double>(live));
  const Bytes most = std::max(old_room_, limit - std::min(limit, static_cast<Bytes>(old_live_.value())));
  old_room_ = std::min(adjusted(old_room_, eden_, major_), round_down(most, kSpaceUnit));
  if (major_.cost.count() % 2 == 0) major_.supplement_percent /= 2;
  return old_room_ + static_cast<Bytes>(promoted_.padded());
}

}  // namespace heapwright::hotspot
