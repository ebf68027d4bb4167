#include "heapwright/hotspot/advice.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "heapwright/base/error.hpp"
#include "heapwright/hotspot/headroom.hpp"

namespace heapwright::hotspot {
namespace {

constexpr Bytes kStep = 2 * kMiB;  // The JVM rounds a heap up to this.
constexpr Bytes kLargestHeap = 4096 * kGiB;
constexpr double kCurveStep = 1.2;
constexpr Bytes kCurveSpan = 64;
constexpr std::size_t kPromoters = 10;

/// The least saving that is worth more memory, in a run of this length.
double worthwhile_ms(double run_ms) { return std::max(20.0, 0.02 * run_ms); }

/// Up, to a size that people would write.
Bytes round_size(Bytes size) { return round_up(size, std::max(kStep, std::bit_floor(size) / 16)); }

/// Leaves room for the model's error, and for one run to differ from the next.
Bytes with_margin(Bytes min_heap) { return round_size(min_heap + min_heap / 4 + 4 * kMiB); }

/// What the collector keeps outside the heap, as a share of it: card tables, bitmaps and remembered sets.
double side_share(Collector collector) { return std::array{0.01, 0.04, 0.08}[raw(collector)]; }

class Adviser {
 public:
  Adviser(Forecaster& forecaster, Collector collector, const Goals& goals)
      : forecaster_(forecaster), collector_(collector), goals_(goals) {}

  CollectorAdvice advise() {
    CollectorAdvice advice{.collector = collector_, .min_heap = min_heap()};
    const Bytes floor = with_margin(advice.min_heap);
    advice.curve = curve(advice.min_heap);
    advice.ample_heap = std::max(floor, ample_heap(advice.curve));
    const Bytes ceiling = std::max(floor, heap_within_budget());
    Option best = best_at(std::min(advice.ample_heap, ceiling));
    // A larger heap may avoid the full collection that misses the goal.
    for (const CurvePoint& point : advice.curve) {
      if (within_pause(best)) break;
      if (point.heap < floor || point.heap > ceiling) continue;
      Option option = best_at(point.heap);
      if (within_pause(option) || option.prediction.pause_max_ms < 0.9 * best.prediction.pause_max_ms)
        best = std::move(option);
    }
    advice.within_memory = floor <= heap_within_budget();
    advice.within_pause = within_pause(best);
    if (non_heap_) advice.container = container_for(best.config.max_heap);
    advice.promoters = top_promoters(best.prediction, forecaster_.workload(best.config).catalog, kPromoters);
    advice.config = std::move(best.config);
    advice.prediction = std::move(best.prediction);
    return advice;
  }

 private:
  struct Option {
    Config config;
    Prediction prediction;
  };

  [[nodiscard]] Config config_for(Bytes heap, const std::string& tuning = "") const {
    std::vector<std::string> flags{std::string(name_of(collector_).flag), "-Xms" + flag_size(heap),
                                   "-Xmx" + flag_size(heap)};
    if (!tuning.empty()) flags.push_back(tuning);
    const Platform& platform = forecaster_.basis().platform;
    if (platform.layout.header_size == 8 && platform.jdk >= 25 && heap < 31 * kGiB)
      flags.emplace_back("-XX:+UseCompactObjectHeaders");
    if (platform.uncompressed_by_flag) flags.emplace_back("-XX:-UseCompressedOops");
    return forecaster_.configure(flags);
  }

  [[nodiscard]] double mutator_ms() const { return forecaster_.workload(config_for(kStep)).mutator_ms; }

  Option attempt(const Config& config) {
    return {config, forecaster_.predict(config, {.pause_limit_ms = pause_limit_ms_})};
  }
  bool finishes(const Config& config) { return attempt(config).prediction.outcome == Outcome::kOk; }

  Bytes min_heap() {
    const Bytes peak = forecaster_.workload(config_for(kStep)).peak_live;
    if (peak > kMostLive)
      fail("a live size of {} is past the limit of {}", format_bytes(peak), format_bytes(kMostLive));
    Bytes enough = round_up(8 * peak + 64 * kMiB, kStep);
    const double roomy_ms = mutator_ms() + attempt(config_for(enough)).prediction.pause_total_ms;
    pause_limit_ms_ = kThrashing * roomy_ms - mutator_ms();
    Bytes short_of = round_down(peak, kStep);
    while (enough - short_of > std::max(kStep, short_of / 200)) {
      const Bytes middle = round_up(short_of + (enough - short_of) / 3, kStep);
      (finishes(config_for(middle)) ? enough : short_of) = middle;
    }
    return enough;
  }

  std::vector<CurvePoint> curve(Bytes least) {
    std::vector<CurvePoint> points;
    for (Bytes heap = least; heap <= kCurveSpan * least && heap <= kLargestHeap;
         heap = round_size(static_cast<Bytes>(static_cast<double>(heap) * kCurveStep))) {
      const Prediction prediction = attempt(config_for(heap)).prediction;
      if (prediction.outcome != Outcome::kOk) continue;
      points.push_back({heap, prediction.pause_total_ms, prediction.pause_max_ms});
      if (prediction.collections.empty()) break;
    }
    return points;
  }

  [[nodiscard]] Bytes ample_heap(const std::vector<CurvePoint>& points) const {
    for (const CurvePoint& point : points) {
      const double saving = worthwhile_ms(mutator_ms() + point.pause_total_ms);
      const auto pays = [&](const CurvePoint& other) {
        return other.heap > point.heap && other.heap <= 2 * point.heap + point.heap / 4 &&
               other.pause_total_ms < point.pause_total_ms - saving;
      };
      if (std::ranges::none_of(points, pays)) return point.heap;
    }
    return 0;
  }

  /// The default ratios, unless there is a goal and another young generation serves it better.
  Option best_at(Bytes heap) {
    Option best = attempt(config_for(heap));
    while (best.prediction.outcome != Outcome::kOk && heap < kLargestHeap) {
      best = attempt(config_for(heap = round_size(heap + kStep)));
    }
    if (!goals_.memory && within_pause(best)) return best;
    for (const std::string& tuning : tunings(heap)) {
      Option option = attempt(config_for(heap, tuning));
      if (option.prediction.outcome == Outcome::kOk && is_better(option, best) &&
          finishes(config_for(round_down(heap - heap / 6, kStep), tuning))) {
        best = std::move(option);
      }
    }
    return best;
  }

  [[nodiscard]] std::vector<std::string> tunings(Bytes heap) const {
    std::vector<std::string> flags;
    if (collector_ == Collector::kG1) {
      if (!goals_.max_pause_ms) return flags;
      for (const double share : {1.0, 0.5, 0.25}) {
        flags.push_back(fmt::format("-XX:MaxGCPauseMillis={:.0f}",
                                    std::clamp(std::floor(*goals_.max_pause_ms * share), 1.0, 1e6)));
      }
      return flags;
    }
    for (const Bytes divisor : {2, 5, 10, 20, 50}) {
      if (heap / divisor >= kStep) flags.push_back("-Xmn" + flag_size(round_down(heap / divisor, kMiB)));
    }
    return flags;
  }

  [[nodiscard]] bool within_pause(const Option& option) const {
    return !goals_.max_pause_ms || option.prediction.pause_max_ms <= *goals_.max_pause_ms;
  }

  [[nodiscard]] bool is_better(const Option& option, const Option& than) const {
    if (within_pause(option) != within_pause(than)) return within_pause(option);
    if (!within_pause(option)) return option.prediction.pause_max_ms < 0.9 * than.prediction.pause_max_ms;
    return option.prediction.pause_total_ms < than.prediction.pause_total_ms - worthwhile_ms(mutator_ms());
  }

  [[nodiscard]] Bytes outside_heap() const { return non_heap_.value_or(0) + non_heap_.value_or(0) / 4; }
  [[nodiscard]] Bytes container_for(Bytes heap) const {
    const Bytes size =
        outside_heap() + static_cast<Bytes>(static_cast<double>(heap) * (1 + side_share(collector_)));
    return goals_.memory && size <= *goals_.memory ? std::min(*goals_.memory, round_size(size))
                                                   : round_size(size);
  }
  [[nodiscard]] Bytes heap_within_budget() const {
    if (!goals_.memory) return kLargestHeap;
    const Bytes rest = *goals_.memory - std::min(*goals_.memory, outside_heap());
    const auto heap = static_cast<Bytes>(static_cast<double>(rest) / (1 + side_share(collector_)));
    return std::min(kLargestHeap, round_down(heap, std::max(kStep, std::bit_floor(heap) / 64)));
  }

  Forecaster& forecaster_;
  const Collector collector_;
  const Goals& goals_;
  const std::optional<Bytes>& non_heap_ = forecaster_.basis().platform.non_heap;
  double pause_limit_ms_ = Trial().pause_limit_ms;
};

/// Of those that come nearest to the goals, the smallest that is about as quick as any.
std::size_t best_of(const Advice& advice) {
  const auto shortfall = [](const CollectorAdvice& own) {
    return std::pair(own.within_memory ? 0 : own.config.max_heap,
                     own.within_pause ? 0 : own.prediction.pause_max_ms);
  };
  const auto quickest = std::ranges::min_element(advice.collectors, {}, [&](const CollectorAdvice& own) {
    return std::pair(shortfall(own), own.prediction.pause_total_ms);
  });
  const double limit_ms = quickest->prediction.pause_total_ms + worthwhile_ms(advice.mutator_ms);
  const auto best = std::ranges::min_element(advice.collectors, {}, [&](const CollectorAdvice& own) {
    return std::tuple(shortfall(own), own.prediction.pause_total_ms > limit_ms, own.config.max_heap,
                      own.prediction.pause_total_ms);
  });
  return static_cast<std::size_t>(best - advice.collectors.begin());
}

}  // namespace

std::string flag_size(Bytes size) {
  return size % kGiB == 0 ? fmt::format("{}g", size / kGiB) : fmt::format("{}m", round_up(size, kMiB) / kMiB);
}

Advice advise(Forecaster& forecaster, const Goals& goals) {
  Advice advice{.goals = goals,
                .jdk = forecaster.basis().platform.jdk,
                .non_heap = forecaster.basis().platform.non_heap,
                .caveats = forecaster.caveats()};
  if (goals.memory && !advice.non_heap) {
    advice.caveats.emplace_back(
        "The trace does not say what the JVM needs outside its heap, so the budget leaves that out.");
  }
  for (const CollectorName& name : kCollectors) {
    advice.collectors.push_back(Adviser(forecaster, name.collector, goals).advise());
  }
  const Config& g1 = advice.collectors.back().config;
  advice.mutator_ms = forecaster.workload(g1).mutator_ms;
  advice.best = best_of(advice);
  estimate_headroom(forecaster, g1, advice);
  return advice;
}

}  // namespace heapwright::hotspot
