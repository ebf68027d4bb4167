#include "heapwright/bench/harnesses.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace heapwright::bench {
namespace {

void limit_hotspot(emit::Runtime& runtime, Bytes heap) {
  for (const char* flag : {"-Xms", "-Xmx"}) {
    runtime.flags.push_back(fmt::format("{}{}k", flag, (heap + kKiB - 1) / kKiB));
  }
}

void limit_go(emit::Runtime& runtime, Bytes heap) {
  runtime.variables.push_back(fmt::format("GOMEMLIMIT={}", heap));
  runtime.variables.emplace_back("GOGC=off");  // Or it would collect long before the limit.
}

void limit_dotnet(emit::Runtime& runtime, Bytes heap) {
  runtime.variables.push_back(fmt::format("DOTNET_GCHeapHardLimit={:#x}", heap));  // Always hexadecimal.
}

/// V8's heap is the old space and three semi-spaces. --max-heap-size would split it too, but gives so small a
/// young generation that it collects eight times as often.
void limit_v8(emit::Runtime& runtime, Bytes heap) {
  const Bytes total = std::max<Bytes>(heap / kMiB, 4);
  const Bytes semi = std::bit_floor(std::clamp<Bytes>(total / 16, 1, 16));
  runtime.flags.push_back(fmt::format("--max-semi-space-size={}", semi));
  runtime.flags.push_back(fmt::format("--max-old-space-size={}", total - 3 * semi));
}

/// Only the tags that give a measure are logged, since lines are written inside pauses.
Harness hotspot_harness(std::string_view runtime, std::string_view tags,
                        std::vector<std::string_view> threads) {
  threads.emplace_back("VM Thread");
  return {.runtime = runtime,
          .probe = "java/Driver.java",
          .driver = "mop/Driver.java",
          .set_limit = limit_hotspot,
          .log_flag = fmt::format("-Xlog:gc,gc+init,{}:stdout:uptimenanos,level,tags", tags),
          .gc_threads = std::move(threads),
          .can_compress = runtime != "java-zgc",
          // Or a pause could wait for the disk, as it writes counters to a mapped file.
          .flags = {"-XX:+PerfDisableSharedMem"}};
}

Harness dotnet_harness(std::string_view runtime, bool collects_inline) {
  return {.runtime = runtime,
          .probe = "csharp/Driver.cs",
          .driver = "Driver.cs",
          .set_limit = limit_dotnet,
          .gc_threads = {".NET Server GC", ".NET BGC"},
          .collects_inline = collects_inline,
          // A process that is killed would leave their sockets and pipes behind.
          .variables = {"DOTNET_EnableDiagnostics_IPC=0", "DOTNET_EnableDiagnostics_Debugger=0"}};
}

void limit_native(emit::Runtime& runtime, Bytes heap) {
  runtime.flags.push_back(fmt::format("--heap={}", heap));
}

Harness native_harness(std::string_view runtime, std::vector<std::string_view> threads = {}) {
  return {.runtime = runtime,
          .probe = "cpp/driver.cc",
          .driver = "driver.cc",
          .set_limit = limit_native,
          .gc_threads = std::move(threads),
          .collects_inline = true,
          .has_escape_analysis = false};
}

}  // namespace

const std::vector<Harness>& harnesses() {
  static const std::vector<Harness> kAll{
      hotspot_harness("java-serial", "gc+heap", {}),
      hotspot_harness("java-parallel", "gc+heap", {"GC Thread"}),
      hotspot_harness("java-g1", "gc+heap", {"GC Thread", "G1 "}),
      // The older ZGC logs no cycle's length, only its start. JDK 21 renamed its threads to start with X.
      hotspot_harness("java-zgc", "gc+start,gc+phases",
                      {"Z", "XWorker", "XDriver", "XDirector", "RuntimeWorker"}),
      hotspot_harness("java-shenandoah", "gc+stats", {"Shenandoah"}),
      {.runtime = "go",
       .probe = "go/driver.go",
       .driver = "mop/driver.go",
       .set_limit = limit_go,
       .enforcer = Enforcer::kLiveBytes,
       .log_variable = "GODEBUG=gctrace=1"},
      dotnet_harness("dotnet", true),
      dotnet_harness("dotnet-server", false),
      {.runtime = "node",
       .probe = "js/driver.js",
       .driver = "driver.js",
       .set_limit = limit_v8,
       .log_flag = "--trace-gc"},
      {.runtime = "python",
       .probe = "python/driver.py",
       .driver = "driver.py",
       .enforcer = Enforcer::kResidentBytes,
       .collects_inline = true,
       .has_escape_analysis = false},
      native_harness("native-mark-sweep"),
      native_harness("native-semispace"),
      native_harness("native-sogc"),
      native_harness("native-boehm", {"GC-marker"}),
  };
  return kAll;
}

const Harness* find_harness(std::string_view runtime) {
  const auto found = std::ranges::find(harnesses(), runtime, &Harness::runtime);
  return found == harnesses().end() ? nullptr : &*found;
}

}  // namespace heapwright::bench
