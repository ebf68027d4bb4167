#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "heapwright/sim/allocator.hpp"
#include "heapwright/sim/layout.hpp"

namespace heapwright::hotspot {

enum class Collector : std::uint8_t { kSerial, kParallel, kG1 };

struct CollectorName {
  Collector collector;
  std::string_view key;
  std::string_view title;
  std::string_view flag;
};
inline constexpr std::array<CollectorName, 3> kCollectors{{
    {Collector::kSerial, "serial", "Serial", "-XX:+UseSerialGC"},
    {Collector::kParallel, "parallel", "Parallel", "-XX:+UseParallelGC"},
    {Collector::kG1, "g1", "G1", "-XX:+UseG1GC"},
}};
constexpr const CollectorName& name_of(Collector collector) { return kCollectors[raw(collector)]; }

/// What HotSpot's defaults follow from.
struct Platform {
  unsigned jdk = 25;
  unsigned processors = 1;
  Bytes memory = 0;
  trace::Layout layout;  ///< Of the trace.
  bool uncompressed_by_flag = false;
  std::optional<Bytes> non_heap;  ///< What the JVM took outside its heap.
};

/// The platform of a recording. Whatever the trace does not say is that of this machine.
Platform platform_of(const trace::Header& header);

/// A JVM's settings once its ergonomics have filled in what the flags left open. Members are named after
/// HotSpot's flags.
struct Config {
  Collector collector = Collector::kG1;
  unsigned jdk = 25;
  unsigned gc_threads = 1;
  sim::ObjectLayout layout = sim::ObjectLayout::kTraced;

  Bytes min_heap = 0;
  Bytes initial_heap = 0;
  Bytes max_heap = 0;
  /// For G1, zero unless a flag fixes it.
  Bytes min_young = 0;
  Bytes initial_young = 0;
  Bytes max_young = 0;

  /// What the JVM maps into the old generation from its class-data archive, which recording turns off.
  Bytes archived = 0;

  unsigned new_ratio = 2;
  unsigned survivor_ratio = 8;
  unsigned target_survivor_ratio = 50;
  unsigned initial_tenuring_threshold = 7;
  unsigned max_tenuring_threshold = 15;
  unsigned min_heap_free_ratio = 40;
  unsigned max_heap_free_ratio = 70;
  unsigned gc_time_ratio = 99;
  std::optional<unsigned> max_pause_ms;
  bool disable_explicit_gc = false;

  // Serial.
  Bytes pretenure_size_threshold = 0;

  // Parallel.
  bool adaptive_size_policy = true;
  unsigned initial_survivor_ratio = 8;
  unsigned min_survivor_ratio = 3;

  // G1.
  Bytes region_size = 0;
  bool young_by_ratio = false;
  unsigned new_size_percent = 5;
  unsigned max_new_size_percent = 60;
  unsigned reserve_percent = 10;
  unsigned initiating_occupancy_percent = 45;
  bool adaptive_ihop = true;
  unsigned heap_waste_percent = 5;
  unsigned mixed_count_target = 8;
  unsigned mixed_live_threshold_percent = 85;
  bool explicit_gc_invokes_concurrent = false;

  bool escape_analysis = true;
  std::vector<std::string> flags;       ///< As given, one a word.
  std::vector<std::string> unmodelled;  ///< Those of them that change nothing here.

  [[nodiscard]] bool fixed_young() const {
    return young_by_ratio || (max_young > 0 && min_young == max_young);
  }
};

/// Reads JVM flags, or a whole `java` command line. Throws an `Error` for what the JVM would refuse.
Config configure(std::span<const std::string> words, const Platform& platform);

using sim::round_up;
constexpr Bytes round_down(Bytes size, Bytes unit) { return size / unit * unit; }

constexpr unsigned default_gc_threads(unsigned processors) {
  return processors <= 8 ? processors : 8 + (processors - 8) * 5 / 8;
}

/// The unit of the generations' sizes, for Serial and Parallel.
constexpr Bytes generation_alignment(Collector collector) {
  return collector == Collector::kSerial ? 64 * kKiB : 512 * kKiB;
}

}  // namespace heapwright::hotspot
