#include "heapwright/hotspot/workload.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "heapwright/base/random.hpp"
#include "heapwright/hotspot/garbage_graph.hpp"

namespace heapwright::hotspot {
namespace {

constexpr double kUsualSamples = 1 << 18;
constexpr double kMostSamples = 1 << 22;
constexpr double kSamplesAtPeak = 1 << 15;
constexpr Bytes kStartUpBytes = 440 * kKiB;
constexpr Bytes kMilestones = 1024;
/// An object that is never stored and dies this young may be one that escape analysis removes.
constexpr Bytes kFleetingAge = 4 * kKiB;

/// Samples bytes, evenly within each class of lifetimes. The short-lived seldom meet a collection, so fewer
/// of them do.
class Sampler {
 public:
  explicit Sampler(const heap::Summary& summary) {
    const double peak = std::max<double>(summary.peak.live_bytes, 1);
    double total = summary.total.live_at_end.bytes;
    for (std::size_t k = 0; k < strata_.size(); ++k) {
      strata_[k].interval = std::max(1.0, std::sqrt(peak / std::ldexp(1, static_cast<int>(k))));
      if (k < summary.lifetimes.size()) total += summary.lifetimes[k].bytes / strata_[k].interval;
    }
    const double base =
        std::max(std::min(total / kUsualSamples, peak / kSamplesAtPeak), total / kMostSamples);
    for (Stratum& stratum : strata_) stratum.interval *= base;
  }

  /// How many bytes an object stands for: none, if it is left out.
  Bytes weigh(Bytes size, Bytes lifetime) {
    Stratum& stratum = strata_[std::bit_width(lifetime)];
    const auto interval = static_cast<Bytes>(stratum.interval);
    if (size >= std::min(interval, kLargeObject)) return size;
    // One byte is drawn from each interval. A fixed step would fall in with the program's own rhythm.
    Bytes weight = 0;
    for (stratum.passed += size; stratum.passed > stratum.drawn; weight += interval) {
      stratum.drawn = stratum.intervals++ * interval + random_.next() % interval;
    }
    return weight;
  }

 private:
  struct Stratum {
    double interval = 0;
    Bytes passed = 0;
    Bytes drawn = 0;
    std::uint64_t intervals = 1;
  };

  std::array<Stratum, 65> strata_;
  Random random_{1};
};

void sort_by_birth(std::vector<Sample>& samples) {
  std::vector<SampleId> order(samples.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](SampleId id) { return samples[id].birth; });
  std::vector<SampleId> rank(samples.size());
  for (SampleId id = 0; id < order.size(); ++id) rank[order[id]] = id;
  std::vector<Sample> sorted;
  sorted.reserve(samples.size());
  for (const SampleId id : order) {
    Sample& sample = sorted.emplace_back(samples[id]);
    if (sample.keeper != kNoSample) sample.keeper = rank[sample.keeper];
  }
  samples = std::move(sorted);
}

std::vector<Milestone> pace_of(const heap::Summary& summary, Bytes allocated) {
  std::vector<Milestone> pace{{0, 0}};
  if (summary.duration && summary.duration->count() > 0) {
    const double scale = static_cast<double>(allocated) / std::max<double>(summary.total.allocated.bytes, 1);
    for (const heap::Moment& moment : summary.timeline) {
      pace.push_back({std::min(allocated, static_cast<Bytes>(scale * moment.clock)),
                      static_cast<double>(moment.time.count()) / summary.duration->count()});
    }
  }
  pace.push_back({allocated, 1});
  return pace;
}

/// A guess, within about a factor of two. Recording slows a busy program by a factor, but one that mostly
/// waits by no more than its events can cost.
double unrecorded_ms(const heap::Summary& summary) {
  constexpr double kMostNsPerEvent = 200;
  constexpr double kMostStartUpMs = 4000;
  constexpr double kUsualBytesPerMs = 200 * kKiB;
  if (!summary.duration) return std::max(1.0, summary.total.allocated.bytes / kUsualBytesPerMs);
  const double recorded = std::chrono::duration<double, std::milli>(*summary.duration).count();
  const double slowdown = summary.header.has(trace::kHasUses) ? 3.5 : 2.3;
  return std::max(
      {1.0, recorded / slowdown, recorded - kMostStartUpMs - summary.events * kMostNsPerEvent / 1e6});
}

}  // namespace

Workload sample_workload(const trace::Opener& open, const heap::Summary& summary, sim::ObjectLayout layout,
                         const Progress& progress) {
  const auto source =
      sim::with_layout(open, layout)(trace::kAllocations | trace::kGraph | trace::kDeaths | trace::kMarks);
  Workload workload;
  Sampler sampler(summary);
  const Bytes total = summary.total.allocated.bytes;
  const Bytes tick = std::max({16 * kKiB, summary.peak.live_bytes / 512, total >> 20});
  Bytes dead_bytes = 0;
  GarbageGraph graph(*source, tick, workload.samples, [&](const GarbageGraph::Object& object, Bytes death) {
    dead_bytes += object.size;
    const Bytes lifetime = death - object.birth;
    const bool large = object.size >= kLargeObject;
    if (!object.stored && !large && lifetime < kFleetingAge) workload.fleeting_bytes += object.size;
    // What has a keeper may outlast its death by far.
    const Bytes weight = sampler.weigh(object.size, object.keeper ? std::max(lifetime, 16 * tick) : lifetime);
    if (weight == 0) return;
    const SampleId keeper = graph.sample_of(object.keeper);
    const bool primitive = source->catalog().class_of(object.site).kind == trace::ClassKind::kPrimitiveArray;
    workload.samples.push_back({object.birth, death, weight, static_cast<float>(weight) / object.size,
                                object.site, keeper, large, primitive});
  });
  workload.fleeting.push_back({0, 0});
  for_each_event(*source, progress, [&](const trace::Event& event) {
    graph.apply(event);
    if (event.op == trace::Op::kAllocate) {
      workload.peak_live = std::max(workload.peak_live, graph.clock() - dead_bytes);
      if (graph.clock() > workload.fleeting.back().clock + total / kMilestones) {
        workload.fleeting.push_back({graph.clock(), static_cast<double>(workload.fleeting_bytes)});
      }
    } else if (event.op == trace::Op::kCollection && event.flags == raw(trace::CollectionCause::kProgram)) {
      workload.explicit_collections.push_back(graph.clock());
    }
  });
  graph.finish();
  workload.allocated = graph.clock();
  workload.fleeting.push_back({workload.allocated, static_cast<double>(workload.fleeting_bytes)});
  for (Milestone& milestone : workload.fleeting)
    milestone.share /= std::max<double>(workload.fleeting_bytes, 1);
  sort_by_birth(workload.samples);
  workload.pace = pace_of(summary, workload.allocated);
  workload.mutator_ms = unrecorded_ms(summary);
  if (summary.header.properties.contains("jvm"))
    workload.start_up = std::min(kStartUpBytes, workload.allocated);
  workload.catalog = source->catalog();
  return workload;
}

double share_at(const std::vector<Milestone>& milestones, Bytes clock) {
  const auto after = std::ranges::upper_bound(milestones, clock, {}, &Milestone::clock);
  if (after == milestones.end()) return milestones.back().share;
  const Milestone& before = *(after - 1);
  return std::lerp(
      before.share, after->share,
      static_cast<double>(clock - before.clock) / static_cast<double>(after->clock - before.clock));
}

void rescale(Workload& workload, Bytes total) {
  if (workload.allocated == 0) return;
  // Fleeting objects go first. The JIT also removes some that were stored in those, so the rest goes evenly.
  const double excess = static_cast<double>(workload.allocated) - static_cast<double>(total);
  const double fleeting = std::clamp<double>(excess, 0, workload.fleeting_bytes);
  const double scale = total / (workload.allocated - fleeting);
  const std::vector<Milestone> shares = workload.fleeting;
  const auto move = [&](Bytes& clock) {
    if (clock != kNever)
      clock = std::llround(std::max(0.0, clock - fleeting * share_at(shares, clock)) * scale);
  };
  for (Sample& sample : workload.samples) {
    move(sample.birth);
    move(sample.death);
  }
  sort_by_birth(workload.samples);
  move(workload.start_up);
  for (Bytes& clock : workload.explicit_collections) move(clock);
  for (Milestone& milestone : workload.pace) move(milestone.clock);
  for (Milestone& milestone : workload.fleeting) move(milestone.clock);
  workload.fleeting_bytes -= static_cast<Bytes>(fleeting);
  workload.allocated = total;
}

}  // namespace heapwright::hotspot
