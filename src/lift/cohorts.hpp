#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "heapwright/heap/summary.hpp"
#include "heapwright/lift/options.hpp"

namespace heapwright::lift {

/// A trace's objects, counted by what they are and by the epochs in which they are born and die. An epoch is
/// a span of the clock, and the peak live size is at the end of one.
struct Cohorts {
  enum class Fate : std::uint8_t { kBrief, kMortal, kImmortal };

  /// Objects of one class and fate, and of about one size.
  struct Kind {
    trace::Event example;  ///< An allocation.
    Fate fate{};
    bool is_marked = false;
    heap::Volume volume;
    std::uint64_t total_length = 0;
    /// For the brief, how many die at each age, by its width in bits.
    std::array<std::uint64_t, 48> ages{};
  };

  struct Cohort {
    std::uint32_t kind = 0;
    std::uint32_t birth = 0;
    std::uint32_t death = 0;  ///< `birth` for the brief, `epochs` for the end, and one more for never.
    std::uint64_t objects = 0;

    auto operator<=>(const Cohort&) const = default;
  };

  trace::Catalog catalog;
  std::uint32_t epochs = 0;
  std::vector<Kind> kinds;
  std::vector<Cohort> cohorts;  ///< In order.
};

/// There are about `epochs` of them. Memory follows the live heap.
Cohorts count_cohorts(const trace::Opener& open, const heap::Summary& summary, std::uint32_t epochs,
                      const Options& options, const Progress& progress);

}  // namespace heapwright::lift
