#pragma once

// What a real runtime's GC log says. Whatever it does not say is an empty optional, never a zero.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "heapwright/base/progress.hpp"
#include "heapwright/base/units.hpp"

namespace heapwright::gclog {

enum class Format : std::uint8_t { kUnified, kJdk8, kGo, kV8 };

enum class Collector : std::uint8_t { kSerial, kParallel, kG1, kCms, kZgc, kShenandoah, kEpsilon, kGo, kV8 };

enum class PauseKind : std::uint8_t { kYoung, kMixed, kFull, kRemark, kCleanup, kOther };

/// Occupancy on either side of a collection.
struct Change {
  Bytes before = 0;
  Bytes after = 0;

  bool operator==(const Change&) const = default;
};

/// G1 logs its spaces in whole regions, so they are known only with the region size.
struct Spaces {
  std::optional<Change> young;  ///< Eden and the survivors.
  std::optional<Change> eden;
  std::optional<Change> survivor;
  std::optional<Change> old;
  std::optional<Change> humongous;
};

/// A stop of the whole program. The names here and below are interned, and last as long as the process.
struct Pause {
  PauseKind kind = PauseKind::kOther;
  /// It lies inside the next pause, whose duration includes it, as a full collection does in JDK 11's Serial.
  bool nested = false;
  bool evacuation_failed = false;  ///< Or promotion did.
  std::string_view name;           ///< "Young (Concurrent Start)", "Mark End", "Scavenge".
  std::string_view cause;          ///< Empty if the log gives none.
  std::optional<double> start_s;   ///< On its run's time axis.
  double duration_ms = 0;
  std::optional<Change> heap;  ///< To the kilobyte if the spaces' lines allow it.
  std::optional<Bytes> capacity;
  Spaces spaces;

  /// Whether the log calls it `Pause Young`, as it has G1's mixed collections since JDK 11.
  [[nodiscard]] bool is_pause_young() const { return name.starts_with("Young"); }
  [[nodiscard]] bool is_pause_full() const { return name.starts_with("Full"); }
  /// Whether it is a collection by itself, and not a step of a concurrent cycle.
  [[nodiscard]] bool is_collection() const {
    return kind == PauseKind::kYoung || kind == PauseKind::kMixed || kind == PauseKind::kFull ||
           name.starts_with("Degenerated");
  }
};

/// A cycle that ran beside the program. Its pauses are among the run's.
struct ConcurrentCycle {
  std::string_view name;  ///< "Major Collection", "Concurrent Mark Cycle".
  std::string_view cause;
  std::optional<double> duration_ms;
};

/// One thread's wait for the collector.
struct Stall {
  bool relocation = false;  ///< It waited for an object to be moved, and not for memory.
  std::optional<double> start_s;
  double duration_ms = 0;
};

/// Every stop of a JVM, for a collection or not, with the time that its threads took to stop.
struct Safepoints {
  std::uint64_t count = 0;
  double total_ms = 0;
  double max_ms = 0;
  std::optional<double> max_reaching_ms;

  Safepoints& operator+=(const Safepoints& other);
};

/// The heap around a pause or a concurrent cycle.
struct HeapSample {
  std::optional<double> time_s;  ///< When it ended.
  Bytes clock = 0;               ///< Allocated so far, since the log began.
  Change used;
  std::optional<Bytes> capacity;
  bool ends_collection = true;  ///< Not so for a remark, say, whose `used.after` is mostly garbage.
};

/// The life of one process, or as much of it as the files hold. Events are in the order in which they ended.
struct Run {
  Format format = Format::kUnified;
  std::vector<std::string> files;
  std::optional<Collector> collector;
  bool generational = false;  ///< Seen to be so. Only for ZGC and Shenandoah, which come both ways.

  std::optional<std::string> version;  ///< "17.0.15+6-Debian-1deb12u1", "1.8.0_342-b07".
  std::optional<unsigned> cpus;        ///< Those available to the process.
  std::optional<Bytes> min_heap;
  std::optional<Bytes> initial_heap;
  std::optional<Bytes> max_heap;
  std::optional<Bytes> region_size;

  /// The log holds the process's start, and so all its collections.
  bool from_start = false;
  /// The span of the time axis, which is uptime if the log has that, and else counts from its first line.
  std::optional<double> begin_s;
  std::optional<double> end_s;
  std::optional<double> begin_date;  ///< Seconds since 1970 at `begin_s`.

  std::uint64_t cycle_count = 0;  ///< Collections of any kind. A concurrent cycle and its pauses are one.
  bool pauses_known = true;       ///< Not so if collections were logged without them, as by ZGC's -Xlog:gc.
  std::vector<Pause> pauses;
  std::vector<ConcurrentCycle> concurrent_cycles;
  std::vector<Stall> stalls;
  std::vector<HeapSample> heap;
  Safepoints safepoints;  ///< None unless they were logged.
  /// What the program's threads gave up outside pauses: Shenandoah's pacing, Go's mark assists (in CPU time)
  /// or V8's incremental marking.
  std::optional<double> assist_ms;

  std::optional<Bytes> used_at_exit;
  /// Up to the exit if `used_at_exit` is known, and else up to the last collection.
  std::optional<Bytes> allocated;
  bool allocated_is_lower_bound = false;  ///< The log omits what was allocated during concurrent cycles.
  std::uint64_t unfinished = 0;           ///< Pauses whose lines were cut short, which count nowhere else.
  std::uint64_t missing = 0;              ///< Collections whose ids the log skips.
  double missing_s = 0;                   ///< The length of the stretches that held those.

  [[nodiscard]] std::optional<double> elapsed_s() const {
    return begin_s && end_s ? std::optional(*end_s - *begin_s) : std::nullopt;
  }
};

/// Reads logs of any format, plain or compressed, into at least one run. The files of a rotated set may come
/// in any order, and "-" is standard input. Throws an `Error` if a file cannot be read or is no GC log.
std::vector<Run> read_logs(std::span<const std::filesystem::path> files,
                           const Progress& progress = no_progress);

/// "unified", "jdk8", "go", "v8".
std::string_view name_of(Format format);
/// "serial", "parallel", "g1", "cms", "zgc", "shenandoah", "epsilon", "go", "v8".
std::string_view name_of(Collector collector);
/// "young", "mixed", "full", "remark", "cleanup", "other".
std::string_view name_of(PauseKind kind);

}  // namespace heapwright::gclog
