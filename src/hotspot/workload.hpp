#pragma once

#include <cstdint>
#include <vector>

#include "heapwright/heap/summary.hpp"
#include "heapwright/sim/layout.hpp"
#include "heapwright/trace/source.hpp"

namespace heapwright::hotspot {

using SampleId = std::uint32_t;
inline constexpr SampleId kNoSample = UINT32_MAX;
inline constexpr Bytes kNever = UINT64_MAX;

/// An object, which may stand for many like it.
struct Sample {
  Bytes birth = 0;
  Bytes death = kNever;
  Bytes bytes = 0;  ///< Zero for one that is here only as a keeper.
  float objects = 0;
  SiteId site{};
  /// What still pointed at it when it died. While that lies dead in the old generation, young collections
  /// take it for a root (nepotism).
  SampleId keeper = kNoSample;
  bool large = false;  ///< It stands for itself alone, and the models choose a space for it.
  bool primitive_array = false;
};

/// How far the program had come at some clock, from 0 to 1.
struct Milestone {
  Bytes clock = 0;
  double share = 0;
};

/// A trace, reduced to what decides when HotSpot collects and how much survives. A model replays it in
/// milliseconds, which is what lets a search try hundreds of heaps.
struct Workload {
  std::vector<Sample> samples;  ///< By birth.
  Bytes allocated = 0;
  Bytes peak_live = 0;
  /// What a JVM allocates before `main` unless it maps an archive of it, as it cannot while recorded.
  Bytes start_up = 0;
  std::vector<Bytes> explicit_collections;  ///< The clocks of calls to `System.gc`.
  /// The share passed of the run's time, and of the bytes that escape analysis might keep off the heap.
  std::vector<Milestone> pace;
  std::vector<Milestone> fleeting;
  Bytes fleeting_bytes = 0;
  /// How long the program runs unrecorded, outside pauses.
  double mutator_ms = 0;
  trace::Catalog catalog;
};

/// Objects of this size or more are all in the sample.
inline constexpr Bytes kLargeObject = 32 * kKiB;

/// One pass over a trace that has lifetimes. `summary` is of the same trace, in its own layout.
Workload sample_workload(const trace::Opener& open, const heap::Summary& summary, sim::ObjectLayout layout,
                         const Progress& progress = no_progress);

/// The share at `clock`, between the milestones on either side of it.
double share_at(const std::vector<Milestone>& milestones, Bytes clock);

/// Makes the workload allocate `total` bytes, by taking away or adding objects that die at once.
void rescale(Workload& workload, Bytes total);

}  // namespace heapwright::hotspot
