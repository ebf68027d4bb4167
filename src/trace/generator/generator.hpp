#pragma once

#include <cstdint>
#include <memory>

#include "heapwright/trace/source.hpp"

namespace heapwright::trace {

struct GeneratorOptions {
  enum class Mix : std::uint8_t {
    kProgram,   ///< Like a Java program: a quarter of the events allocate, and most objects die young.
    kGarcosim,  ///< Like GarCoSim's generator: 79% reads all over the heap, 2% allocations, many survivors.
  };

  static constexpr Bytes kMinLiveSize = 4 * kKiB;
  static constexpr Bytes kMaxLiveSize = 4 * kGiB;
  static constexpr std::uint32_t kMaxThreads = 100000;

  std::uint64_t events = 0;
  std::uint64_t seed = 1;
  std::uint32_t threads = 4;
  /// The live size levels off near this, and never passes twice this. Zero picks one to suit `events`.
  Bytes live_size = 0;
  /// Of the elements of an array that is not a table. Long ones fragment the heap of a non-moving collector.
  Bytes max_array = 512;
  Mix mix = Mix::kProgram;
  /// Only events that are one line of text each: no range copies, weak stores or marks. The heap is the same.
  bool plain = false;
};

/// A made-up program's trace, with exactly `options.events` events and no zombies. It has no lifetimes:
/// `heap::add_lifetimes` adds them. The same options give the same trace on any platform.
std::unique_ptr<Source> generate(const GeneratorOptions& options, Parts parts = kEverything);

}  // namespace heapwright::trace
