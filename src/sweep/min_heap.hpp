#pragma once

#include <map>
#include <optional>

#include "heapwright/sweep/execute.hpp"

namespace heapwright::sweep {

struct MinHeapOptions {
  Config config;            ///< Its heap is not read.
  double precision = 0.01;  ///< The sizes tried are steps, each this share above the last.
  bool exhaustive = false;  ///< Try every step up to twice the size that a quick search finds.
};

/// The least heap found for a collector, and the evidence for it.
struct MinHeap {
  MinHeapOptions options;
  Census census;
  /// No smaller heap is possible. It follows from the peak live size, or from a fixed nursery.
  Bytes lower_bound = 0;
  /// The lower bound is the answer: every heap of at least that size is enough, and nothing needed trying.
  bool exact = false;
  std::map<Bytes, bool> trials;  ///< Each size tried, and whether it was enough.

  /// None if no size up to 1024 TB was enough.
  [[nodiscard]] std::optional<Bytes> heap_bytes() const;
  /// The largest size tried that runs out, below `heap_bytes` and above it.
  [[nodiscard]] std::optional<Bytes> failure_below() const;
  [[nodiscard]] std::optional<Bytes> failure_above() const;
};

/// Throws a `sim::Violation` if a run fails verification.
MinHeap find_min_heap(const trace::Opener& open, const MinHeapOptions& options, const Resources& resources,
                      const Progress& progress = no_progress);

}  // namespace heapwright::sweep
