#include "heapwright/hotspot/calibration.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/base/temporary_folder.hpp"
#include "heapwright/hotspot/real_jvm.hpp"

asm(".pushsection .rodata\ncalibration_start: .incbin \"" CALIBRATION_CLASS
    "\"\ncalibration_end:\n.popsection");
extern "C" [[gnu::visibility("hidden")]] const char calibration_start[], calibration_end[];

namespace heapwright::hotspot {
namespace {

/// A line that java/Calibration.java wrote.
struct Timing {
  double objects = 0;
  double bytes = 0;
  double garbage = 0;
  double ms = 0;
};

struct Timings {
  unsigned jdk = 0;
  unsigned processors = 0;
  std::map<std::string, std::vector<Timing>> by_kind;
};

Timings time_jvm(const std::string& java, const TemporaryFolder& folder,
                 const std::vector<std::string>& flags, const std::vector<std::string>& kinds) {
  const std::string file = folder.path() / "timings";
  std::vector<std::string> command{java, "-Xms256m", "-Xmx256m", "-Xmn128m", "-XX:+AlwaysPreTouch"};
  command.insert(command.end(), flags.begin(), flags.end());
  command.insert(command.end(), {"-cp", folder.path(), "Calibration", file});
  command.insert(command.end(), kinds.begin(), kinds.end());
  if (const int status = run_aside(command); status != 0 || !std::filesystem::exists(file)) {
    fail("{}: the calibration ended with status {} and no timings. It needs a HotSpot JVM, 17 or later.",
         java, status);
  }
  std::istringstream lines(read_file(file));
  Timings timings;
  lines >> timings.jdk >> timings.processors;
  std::string kind;
  for (Timing timing; lines >> kind >> timing.objects >> timing.bytes >> timing.garbage >> timing.ms;) {
    timings.by_kind[kind].push_back(timing);
  }
  return timings;
}

/// Solves for three unknowns from an empty heap, one of small objects and one of large ones.
Cost fit(const std::vector<Timing>& timings) {
  const auto& [empty, small, large] = std::tie(timings.at(0), timings.at(1), timings.at(2));
  const double small_ns = (small.ms - empty.ms) * 1e6;
  const double large_ns = (large.ms - empty.ms) * 1e6;
  const double byte_ns = std::max(0.0, (large_ns * small.objects - small_ns * large.objects) /
                                           (large.bytes * small.objects - small.bytes * large.objects));
  return {empty.ms, std::max(0.0, (small_ns - byte_ns * small.bytes) / small.objects), byte_ns};
}

}  // namespace

Costs calibrate(const std::string& java, const Progress& progress) {
  const TemporaryFolder folder;
  OutputFile program(folder.path() / "Calibration.class");
  program.write({calibration_start, calibration_end});
  program.commit();

  Costs costs{.calibrated = true};
  for (const CollectorName& name : kCollectors) {
    progress(raw(name.collector) / (kCollectors.size() + 1.0));
    Timings timings =
        time_jvm(java, folder,
                 {std::string(name.flag), "-XX:+IgnoreUnrecognizedVMOptions", "-XX:-ScavengeBeforeFullGC"},
                 {"young", "full"});
    const std::vector<Timing>& full = timings.by_kind["full"];
    costs.collectors[raw(name.collector)] = {
        .young = fit(timings.by_kind["young"]),
        .full = fit(full),
        .garbage_byte_ns = std::max(0.0, (full.at(3).ms - full.at(0).ms) * 1e6 / full.at(3).garbage)};
    costs.gc_threads = default_gc_threads(timings.processors);
    costs.jdk = timings.jdk;
  }
  const std::vector<std::string> concurrent{"-XX:+UseG1GC", "-XX:+ExplicitGCInvokesConcurrent",
                                            "-XX:MaxTenuringThreshold=0"};
  costs.collectors[raw(Collector::kG1)].cycle =
      fit(time_jvm(java, folder, concurrent, {"cycle"}).by_kind["cycle"]);
  return costs;
}

}  // namespace heapwright::hotspot
