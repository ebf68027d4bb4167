#include "heapwright/hotspot/models/g1_policy.hpp"

#include <array>

namespace heapwright::hotspot {
namespace {

constexpr double kInitialSurvivalRate = 0.4;
/// What G1 assumes before its first pause, by the number of threads.
constexpr std::array kInitialCopyMs{6e-5, 3e-5, 3e-5, 1.5e-5, 1.5e-5, 1e-5, 1e-5, 9e-6};
constexpr double kSpaceSafetyFactor = 2.2;
constexpr std::size_t kRecentPauses = 10;
constexpr unsigned kCostlyPausesToGrow = 4;
constexpr std::uint64_t kSamplesForAdaptiveIhop = 3;

double initial_copy_ms(const Config& config) {
  return kInitialCopyMs[std::min<std::size_t>(config.gc_threads, kInitialCopyMs.size()) - 1];
}

double rate_of(const Predictor& rate) { return std::clamp(rate.predict(), 0.0, 1.0); }

}  // namespace

G1Policy::G1Policy(const Config& config, double fixed_pause_ms)
    : config_(config),
      max_regions_(config.max_heap / config.region_size),
      fixed_pause_ms_(fixed_pause_ms),
      eden_rates_{Predictor(kInitialSurvivalRate)},
      eden_rate_sums_{kInitialSurvivalRate},
      last_eden_rate_(kInitialSurvivalRate),
      survivor_rate_(kInitialSurvivalRate),
      copy_ms_(config.jdk < 24 ? Predictor(initial_copy_ms(config)) : Predictor()) {}

void G1Policy::learn_survival(std::span<const Bytes> survived) {
  // Since JDK 22, an age that is new starts from the assumed rate.
  while (eden_rates_.size() < survived.size()) {
    eden_rates_.push_back(config_.jdk < 22 ? Predictor() : Predictor(kInitialSurvivalRate));
  }
  eden_rate_sums_.clear();
  double sum = 0;
  for (std::size_t age = 0; age < eden_rates_.size(); ++age) {
    if (!survived.empty()) {
      const Bytes bytes = survived[survived.size() - 1 - std::min(age, survived.size() - 1)];
      eden_rates_[age].add(static_cast<double>(bytes) / static_cast<double>(config_.region_size));
    }
    last_eden_rate_ = rate_of(eden_rates_[age]);
    eden_rate_sums_.push_back(sum += last_eden_rate_);
  }
}

void G1Policy::learn_pause(double pause_ms, Bytes copied) {
  if (copied > 0) copy_ms_.add((pause_ms - fixed_pause_ms_) / static_cast<double>(copied));
}

void G1Policy::learn_old_growth(Bytes bytes, double mutator_ms) {
  if (mutator_ms > 1e-3) old_growth_.add(static_cast<double>(bytes) / mutator_ms);
}

double G1Policy::expected_survivors(std::size_t eden, Bytes survivor_bytes) const {
  const std::size_t known = std::min(eden, eden_rate_sums_.size());
  const double regions =
      (known > 0 ? eden_rate_sums_[known - 1] : 0) + static_cast<double>(eden - known) * last_eden_rate_;
  return regions * static_cast<double>(config_.region_size) +
         rate_of(survivor_rate_) * static_cast<double>(survivor_bytes);
}

double G1Policy::expected_pause_ms(double copied) const {
  // JDK 25's logs show that it forgets its assumption at the first pause.
  return fixed_pause_ms_ + copied * (copy_ms_.count() > 0 ? copy_ms_.predict() : initial_copy_ms(config_));
}

std::size_t G1Policy::eden_by_pause(const Heap& heap, std::size_t least, std::size_t most,
                                    std::size_t room) const {
  const auto fits = [&](std::size_t eden) {
    const double spare = static_cast<double>((room - std::min(room, eden)) * config_.region_size);
    return kSpaceSafetyFactor * expected_survivors(eden, 0) < spare &&
           expected_pause_ms(expected_survivors(eden, heap.survivor_bytes)) <= *config_.max_pause_ms;
  };
  while (least < most) {
    const std::size_t middle = (least + most + 1) / 2;
    if (fits(middle)) {
      least = middle;
    } else {
      most = middle - 1;
    }
  }
  return least;
}

std::size_t G1Policy::choose_young_length(const Heap& heap, bool mixed) {
  const auto length = [&](Bytes size, unsigned percent) {
    return std::max<std::size_t>(1, size > 0 ? size / config_.region_size : heap.committed * percent / 100);
  };
  std::size_t min_young = length(config_.min_young, config_.new_size_percent);
  std::size_t max_young = length(config_.max_young, config_.max_new_size_percent);
  if (config_.young_by_ratio)
    min_young = max_young = std::max<std::size_t>(1, heap.committed / (config_.new_ratio + 1));
  if (config_.max_young > 0) min_young = std::min(min_young, max_young);
  const bool fixed = config_.fixed_young();

  const std::size_t reserve = (heap.committed * config_.reserve_percent + 99) / 100;
  const std::size_t outside_reserve = heap.free - std::min(heap.free, reserve);
  const std::size_t least = std::max(min_young, heap.survivors + 1);
  const std::size_t most = std::max(max_young, least);
  if (config_.jdk <= 17) {
    unrestrained_length_ = mixed && !fixed ? 0
                           : fixed         ? min_young
                                           : heap.survivors + eden_by_pause(heap, least - heap.survivors,
                                                                            most - heap.survivors, outside_reserve);
    return std::max(least, std::min(unrestrained_length_, outside_reserve));
  }
  // Later JDKs size eden as if the whole heap were free, and then fit it to what is.
  const std::size_t eden = eden_by_pause(heap, least - heap.survivors, most - heap.survivors, heap.free);
  unrestrained_length_ = heap.survivors + eden;
  const std::size_t from_reserve = std::min(min_young, (reserve + 1) / 2);
  return heap.survivors + std::min({eden, heap.free, outside_reserve + from_reserve});
}

Bytes G1Policy::marking_threshold(std::size_t committed) const {
  const Bytes capacity = committed * config_.region_size;
  if (!config_.adaptive_ihop ||
      std::min(marking_ms_.count(), old_growth_.count()) < kSamplesForAdaptiveIhop) {
    return capacity * config_.initiating_occupancy_percent / 100;
  }
  const unsigned spare_percent = std::min(100U, config_.reserve_percent + config_.heap_waste_percent);
  const Bytes target =
      std::min(config_.max_heap * (100 - spare_percent), capacity * (100 - config_.heap_waste_percent)) / 100;
  const Bytes needed = static_cast<Bytes>(marking_ms_.predict() * old_growth_.predict()) +
                       unrestrained_length_ * config_.region_size;
  return target - std::min(target, needed);
}

std::size_t G1Policy::expansion(std::size_t committed, double pause_ms, double end_ms) {
  const double last_ratio = pause_ms / std::max(end_ms - pauses_.back().end_ms, 1e-6);
  pauses_.push_back({pause_ms, end_ms});
  if (pauses_.size() > kRecentPauses + 1) pauses_.pop_front();
  double recent_ms = -pauses_.front().ms;
  for (const Pause& pause : pauses_) recent_ms += pause.ms;
  const double recent_ratio = recent_ms / std::max(end_ms - pauses_.front().end_ms, 1e-6);

  // A heap that is far below its limit grows sooner.
  const double goal = 1 / (1.0 + config_.gc_time_ratio);
  const double threshold = std::max(
      0.01, goal * std::min(1.0, 2.0 * static_cast<double>(committed) / static_cast<double>(max_regions_)));
  if (last_ratio > threshold) {
    ++costly_pauses_;
    costly_ratio_sum_ += last_ratio;
  }
  const bool by_history = pauses_since_costly_ == kRecentPauses;
  std::size_t regions = 0;
  if (costly_pauses_ == kCostlyPausesToGrow || (by_history && recent_ratio > threshold)) {
    const std::size_t initial = config_.initial_heap / config_.region_size;
    const double excess = (by_history ? recent_ratio : costly_ratio_sum_ / costly_pauses_) - threshold;
    const double scale = excess < goal ? std::max(0.2, excess / goal)
                                       : std::clamp(1 + (excess - 1.5 * goal) / (2 * goal), 1.0, 2.0);
    const double step =
        std::min(static_cast<double>(max_regions_ - committed) / 5, static_cast<double>(committed));
    regions = committed < initial / 4 ? (initial - committed) / 2
                                      : static_cast<std::size_t>(std::ceil(step * scale));
  } else if (costly_pauses_ == 0 || ++pauses_since_costly_ <= kRecentPauses) {
    return 0;
  }
  costly_pauses_ = pauses_since_costly_ = 0;
  costly_ratio_sum_ = 0;
  return std::min(regions, max_regions_ - committed);
}

}  // namespace heapwright::hotspot
