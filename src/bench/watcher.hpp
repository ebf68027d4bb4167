#pragma once

// The harness's side of its talk with a probe, the code that runs inside a measured process.
//
// A probe opens the pipes that HEAPWRIGHT_REPORT and HEAPWRIGHT_REPLY name, and writes lines to the first.
// After each of these three it waits for a byte from the second, so that the process is seen at rest:
//   start PID       before anything else
//   begin LEFT      before each iteration, once it has collected. LEFT counts down to 0, the timed one.
//   end LEFT        after it
// The others need no answer:
//   KEY NUMBER                a figure of measures.hpp, such as wall_s or limit_bytes. The last one counts.
//   pause START LENGTH KIND   in milliseconds, if there is no log. KIND is young, full or other.
//   cycle LENGTH              a concurrent one, likewise
//   counter NAME              one of those that pause_counter_ms adds up
//   done 0                    at the very end
// HEAPWRIGHT_ITERATIONS has a number for each iteration, with commas between: how many of its events to time.
// The probe writes those `Event`s from the start of the file that HEAPWRIGHT_EVENTS names, which is unset if
// there are none, and gives their count as `events` after the iteration.
// If HEAPWRIGHT_BARE is set, it does nothing during an iteration.

#include <array>
#include <atomic>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "heapwright/base/file.hpp"
#include "heapwright/bench/harnesses.hpp"
#include "heapwright/bench/invocation.hpp"

namespace heapwright::bench {

inline constexpr std::size_t kMostEvents = 1 << 22;

/// A file in memory, which is gone however this process ends.
File memory_file();
/// A name by which a child can open one of this process's files.
std::string shared_name(const File& file);

/// What a probe said, and what was seen of its process from outside.
struct Observation {
  Figures figures;
  std::vector<Pause> pauses;
  std::vector<double> cycles_ms;
  std::vector<std::string> counters;
  bool done = false;
  /// Lengths of the process's output: when the probe started, and around the timed iteration.
  std::uint64_t output_at_start = 0;
  std::uint64_t output_at_begin = 0;
  std::uint64_t output_at_end = 0;
};

/// Listens on a thread of its own until `finish`, and samples the process's memory meanwhile.
class Watcher {
 public:
  Watcher(const Harness& harness, Bytes heap, const File& output, const File& events, bool samples);
  ~Watcher();

  /// NAME=VALUE, for the probe.
  [[nodiscard]] std::vector<std::string> variables() const;
  /// Whether the process has passed a limit that only the watcher enforces.
  [[nodiscard]] bool saw_excess() const { return excess_; }
  /// Once the process has ended.
  Observation finish();

 private:
  /// Running totals, in seconds.
  struct Clocks {
    std::optional<double> process;
    std::optional<double> collector;
    double machine = 0;
  };

  void listen();
  void hear(const std::string& line);
  void begin_iteration();
  void end_iteration();
  [[nodiscard]] Clocks clocks() const;
  /// Gives the peak that the kernel has seen.
  double sample_memory();

  const Harness& harness_;
  Bytes heap_;
  const File& output_;
  const File& events_;
  bool samples_;
  std::array<File, 2> report_;  // The ends for reading and for writing, as in the next.
  std::array<File, 2> reply_;

  Observation seen_;
  int pid_ = 0;
  std::string proc_;  // Its folder under /proc.
  std::optional<double> anonymous_at_start_;
  bool is_timing_ = false;
  bool peak_was_reset_ = false;
  Clocks at_begin_;
  std::vector<double> resident_;
  std::atomic<bool> excess_ = false;
  std::thread thread_;
};

}  // namespace heapwright::bench
