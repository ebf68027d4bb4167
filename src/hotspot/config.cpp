// HotSpot's ergonomics: `Arguments::set_heap_size`, `GenArguments` and `G1Arguments`.

#include "heapwright/hotspot/config.hpp"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <thread>

#include "heapwright/base/error.hpp"
#include "heapwright/hotspot/flags.hpp"

namespace heapwright::hotspot {
namespace {

constexpr Bytes kHeapAlignment = 2 * kMiB;
constexpr Bytes kDefaultMaxHeap = 130862280;
constexpr Bytes kDefaultNewSize = 1363144;
constexpr Bytes kDefaultOldSize = 5452592;
constexpr Bytes kMaxCompressedHeap = 32 * kGiB - 32 * kMiB;
constexpr Bytes kServerMemory = 2 * kGiB - 256 * kMiB;
constexpr Bytes kMaxRegions = 1 << 18;
constexpr unsigned kAnyNumber = 1 << 30;

/// The number that a property starts with.
std::optional<std::uint64_t> property(const trace::Header& header, const std::string& key) {
  const auto found = header.properties.find(key);
  if (found == header.properties.end()) return std::nullopt;
  std::uint64_t value = 0;
  std::from_chars(found->second.data(), found->second.data() + found->second.size(), value);
  return value > 0 ? std::optional(value) : std::nullopt;
}

template <typename Value>
void set_if(Value& member, const std::optional<Value>& value) {
  member = value.value_or(member);
}

Collector choose_collector(Flags& flags, const Platform& platform) {
  for (const char* name : {"UseZGC", "UseShenandoahGC", "UseEpsilonGC", "UseConcMarkSweepGC"}) {
    if (flags.boolean(name).value_or(false)) {
      fail(
          "-XX:+{}: the models are of Serial, Parallel and G1. For ZGC and Shenandoah, `advise` gives an "
          "estimate.",
          name);
    }
  }
  std::optional<Collector> chosen;
  const bool server = platform.processors >= 2 && platform.memory >= kServerMemory;
  const Collector usual = server ? Collector::kG1 : Collector::kSerial;
  bool usual_is_off = false;
  for (const CollectorName& name : kCollectors) {
    const std::optional<bool> on = flags.boolean(name.flag.substr(5));
    usual_is_off |= on == false && name.collector == usual;
    if (on != true) continue;
    if (chosen) fail("{} and {}: the JVM takes only one collector", name_of(*chosen).flag, name.flag);
    chosen = name.collector;
  }
  if (!chosen && usual_is_off)
    fail("{} is turned off, and no other collector is chosen", name_of(usual).title);
  return chosen.value_or(usual);
}

void size_heap(Config& config, Flags& flags, Bytes memory, Bytes new_size) {
  const auto share = [&](double percent) { return static_cast<Bytes>(memory * percent / 100); };
  const std::optional<Bytes> initial = flags.size("InitialHeapSize");
  const std::optional<Bytes> least = flags.size("MinHeapSize");
  if (const std::optional<Bytes> most = flags.size("MaxHeapSize")) {
    config.max_heap = *most;
    if (*most < kHeapAlignment) fail("-Xmx: the JVM needs a heap of at least 2m");
  } else {
    const Bytes small = share(flags.percentage("MinRAMPercentage").value_or(50));
    const std::optional<double> percent = flags.percentage("MaxRAMPercentage");
    config.max_heap =
        small < kDefaultMaxHeap ? small : std::max(share(percent.value_or(25)), kDefaultMaxHeap);
    if (!percent && !flags.size("MaxRAM")) config.max_heap = std::min(config.max_heap, 30 * kGiB - 32 * kMiB);
    config.max_heap = std::max({config.max_heap, initial.value_or(least.value_or(0)), kHeapAlignment});
  }
  const Bytes reasonable = std::min(new_size + kDefaultOldSize, config.max_heap);
  config.initial_heap =
      initial ? *initial
              : std::min(std::max({share(flags.percentage("InitialRAMPercentage").value_or(1.5625)),
                                   reasonable, least.value_or(0)}),
                         config.max_heap);
  config.min_heap = least.value_or(std::min(reasonable, config.initial_heap));
  if (std::max(config.initial_heap, config.min_heap) > config.max_heap) {
    fail("the initial heap, {}, is larger than the maximum, {}",
         format_bytes(std::max(config.initial_heap, config.min_heap)), format_bytes(config.max_heap));
  }
  config.min_heap = std::min(config.min_heap, config.initial_heap);
}

void align_heap(Config& config, Bytes unit) {
  for (Bytes* size : {&config.min_heap, &config.initial_heap, &config.max_heap})
    *size = round_up(*size, unit);
}

void size_generations(Config& config, std::optional<Bytes> new_size, std::optional<Bytes> max_new_size) {
  align_heap(config, kHeapAlignment);
  const Bytes unit = generation_alignment(config.collector);
  const Bytes smallest = 3 * unit;
  const auto within = [&](Bytes size, Bytes heap) {
    return std::max(smallest, round_down(std::min(size, heap - unit), unit));
  };
  const auto by_ratio = [&](Bytes heap) { return within(heap / (config.new_ratio + 1), heap); };
  const Bytes start = within(new_size.value_or(kDefaultNewSize), config.initial_heap);
  config.max_young =
      std::max(start, max_new_size ? within(*max_new_size, config.max_heap) : by_ratio(config.max_heap));
  config.min_young = smallest;
  if (config.initial_heap == config.max_heap) {
    config.initial_young = config.max_young = new_size ? start : config.max_young;
    if (config.min_heap == config.max_heap) config.min_young = config.max_young;
  } else if (new_size) {
    config.initial_young = start;
    config.min_young = within(start, config.min_heap);
  } else {
    config.initial_young = std::clamp(by_ratio(config.initial_heap), start, config.max_young);
  }
  // The old generation cannot start larger than it may become.
  const Bytes max_old = config.max_heap - config.max_young;
  if (config.initial_heap - config.initial_young > max_old)
    config.initial_young = config.initial_heap - max_old;
}

void configure_parallel(Config& config, Flags& flags) {
  set_if(config.adaptive_size_policy, flags.boolean("UseAdaptiveSizePolicy"));
  if (flags.number("SurvivorRatio", 1, kAnyNumber)) {
    config.initial_survivor_ratio = config.min_survivor_ratio = config.survivor_ratio + 2;
  }
  set_if(config.initial_survivor_ratio, flags.number("InitialSurvivorRatio", 3, kAnyNumber));
  set_if(config.min_survivor_ratio, flags.number("MinSurvivorRatio", 3, kAnyNumber));
  set_if(config.initial_tenuring_threshold, flags.number("InitialTenuringThreshold", 0, 16));
  config.initial_tenuring_threshold =
      std::min(config.initial_tenuring_threshold, config.max_tenuring_threshold);
  set_if(config.gc_time_ratio, flags.number("GCTimeRatio", 0, kAnyNumber));
}

void configure_g1(Config& config, Flags& flags, std::optional<Bytes> new_size,
                  std::optional<Bytes> max_new_size) {
  const std::optional<Bytes> region = flags.size("G1HeapRegionSize");
  const Bytes largest = region && config.jdk > 17 ? 512 * kMiB : 32 * kMiB;
  if (region > largest)
    fail("-XX:G1HeapRegionSize: JDK {} takes at most {}", config.jdk, format_bytes(largest));
  config.region_size = std::clamp(std::bit_ceil(region.value_or(config.max_heap / 2048)), kMiB, largest);
  align_heap(config, std::max(kHeapAlignment, config.region_size));
  if (config.max_heap / config.region_size > kMaxRegions) {
    fail("a heap of {} has more than the limit of {} regions", format_bytes(config.max_heap),
         format_count(kMaxRegions));
  }
  const auto ratio = new_size || max_new_size ? std::nullopt : flags.number("NewRatio", 1, kAnyNumber);
  config.young_by_ratio = ratio.has_value();
  set_if(config.new_ratio, ratio);
  config.min_young = new_size.value_or(0);
  config.max_young = max_new_size ? std::max(*max_new_size, config.min_young) : 0;
  config.gc_time_ratio = flags.number("GCTimeRatio", 0, kAnyNumber).value_or(12);
  config.max_pause_ms = flags.number("MaxGCPauseMillis", 1, kAnyNumber).value_or(200);
  set_if(config.new_size_percent, flags.number("G1NewSizePercent", 0, 100));
  set_if(config.max_new_size_percent, flags.number("G1MaxNewSizePercent", 0, 100));
  if (config.new_size_percent > config.max_new_size_percent)
    fail("G1NewSizePercent is above G1MaxNewSizePercent");
  set_if(config.reserve_percent, flags.number("G1ReservePercent", 0, 50));
  set_if(config.initiating_occupancy_percent, flags.number("InitiatingHeapOccupancyPercent", 0, 100));
  set_if(config.adaptive_ihop, flags.boolean("G1UseAdaptiveIHOP"));
  set_if(config.heap_waste_percent, flags.number("G1HeapWastePercent", 0, 100));
  set_if(config.mixed_count_target, flags.number("G1MixedGCCountTarget", 1, kAnyNumber));
  set_if(config.mixed_live_threshold_percent, flags.number("G1MixedGCLiveThresholdPercent", 0, 100));
  set_if(config.explicit_gc_invokes_concurrent, flags.boolean("ExplicitGCInvokesConcurrent"));
}

sim::ObjectLayout choose_layout(const Config& config, Flags& flags, const trace::Layout& traced) {
  const std::optional<bool> asked = flags.boolean("UseCompressedOops");
  const bool compressed = asked.value_or(true) && config.max_heap <= kMaxCompressedHeap;
  const bool compact = flags.boolean("UseCompactObjectHeaders").value_or(false);
  if (compact && config.jdk < 24) {
    fail("-XX:+UseCompactObjectHeaders: JDK {} does not have it. Add --jdk 25 to predict for that.",
         config.jdk);
  }
  if (compact && !compressed) fail("compact headers are modelled only with compressed references");
  // The sizes in a text trace stand as written, unless a flag says otherwise.
  if (traced.reference_size == 0 && !asked && !compact) return sim::ObjectLayout::kTraced;
  if (traced == trace::Layout{compact ? 8U : 12U, compressed ? 4U : 8U, 8}) return sim::ObjectLayout::kTraced;
  if (compact) return sim::ObjectLayout::kCompact;
  return compressed ? sim::ObjectLayout::kCompressed : sim::ObjectLayout::kUncompressed;
}

/// As the logs of JDK 17, 21 and 25 show it. JDK 17 maps objects only for G1, in two regions of their own.
Bytes archived_bytes(const Config& config) {
  if (config.jdk > 17) return 1150 * kKiB;
  return config.collector == Collector::kG1 ? 2 * config.region_size : 0;
}

}  // namespace

Platform platform_of(const trace::Header& header) {
  const auto flags = header.properties.find("jvm_flags");
  const auto own_memory =
      static_cast<Bytes>(sysconf(_SC_PHYS_PAGES)) * static_cast<Bytes>(sysconf(_SC_PAGESIZE));
  return {.jdk = static_cast<unsigned>(property(header, "jvm_version").value_or(Platform().jdk)),
          .processors = static_cast<unsigned>(
              property(header, "processors").value_or(std::thread::hardware_concurrency())),
          .memory = property(header, "memory_bytes").value_or(own_memory),
          .layout = header.layout,
          .uncompressed_by_flag = header.layout.reference_size == 8 && flags != header.properties.end() &&
                                  flags->second.find("-XX:-UseCompressedOops") != std::string::npos,
          .non_heap = property(header, "non_heap_bytes")};
}

Config configure(std::span<const std::string> words, const Platform& given) {
  Flags flags(words);
  Platform platform = given;
  set_if(platform.memory, flags.size("MaxRAM"));
  set_if(platform.processors, flags.number("ActiveProcessorCount", 1, kAnyNumber));

  Config config;
  config.jdk = platform.jdk;
  config.collector = choose_collector(flags, platform);
  const std::optional<Bytes> new_size = flags.size("NewSize");
  const std::optional<Bytes> max_new_size = flags.size("MaxNewSize");
  size_heap(config, flags, platform.memory, new_size.value_or(kDefaultNewSize));
  set_if(config.survivor_ratio, flags.number("SurvivorRatio", 1, kAnyNumber));
  set_if(config.max_tenuring_threshold, flags.number("MaxTenuringThreshold", 0, 16));
  set_if(config.disable_explicit_gc, flags.boolean("DisableExplicitGC"));
  set_if(config.escape_analysis, flags.boolean("DoEscapeAnalysis"));
  if (config.collector != Collector::kSerial) {
    const unsigned count = platform.processors;
    config.gc_threads = flags.number("ParallelGCThreads", 1, kAnyNumber).value_or(default_gc_threads(count));
    config.gc_threads = std::min(config.gc_threads, count);
  }
  if (config.collector == Collector::kParallel) {
    configure_parallel(config, flags);
  } else {
    set_if(config.target_survivor_ratio, flags.number("TargetSurvivorRatio", 0, 100));
    set_if(config.min_heap_free_ratio, flags.number("MinHeapFreeRatio", 0, 99));
    set_if(config.max_heap_free_ratio, flags.number("MaxHeapFreeRatio", 0, 100));
    if (config.min_heap_free_ratio > config.max_heap_free_ratio)
      fail("MinHeapFreeRatio is above MaxHeapFreeRatio");
  }
  if (config.collector == Collector::kG1) {
    configure_g1(config, flags, new_size, max_new_size);
  } else {
    if (!new_size || !max_new_size) set_if(config.new_ratio, flags.number("NewRatio", 1, kAnyNumber));
    size_generations(config, new_size, max_new_size);
  }
  if (config.collector == Collector::kSerial)
    set_if(config.pretenure_size_threshold, flags.size("PretenureSizeThreshold"));
  config.layout = choose_layout(config, flags, platform.layout);
  config.archived = archived_bytes(config);
  flags.boolean("UnlockExperimentalVMOptions");
  config.flags = flags.words();
  config.unmodelled = flags.unread();
  return config;
}

}  // namespace heapwright::hotspot
