#pragma once

// Parsers turn each file into fragments, and `assemble_runs` joins those that one process wrote.

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "heapwright/gclog/log.hpp"

namespace heapwright::gclog {

/// The number that a runtime gives a collection, from 0.
using GcId = std::uint64_t;

/// The times on one line.
struct Stamp {
  std::optional<double> uptime_s;
  std::optional<double> date_s;
  std::optional<double> counter_s;  ///< From an unknown origin.
};

/// The member of `Stamp` that a run's times come from.
using Axis = std::optional<double> Stamp::*;

/// A `HeapSample` before its clock is known.
struct Sample {
  /// What to make of the heap's growth since the sample before.
  enum class Growth : std::uint8_t {
    kAllocation,
    kCopies,   ///< It includes the collector's own copies, so it is left out.
    kOverlap,  ///< Other samples were taken during this cycle, and the clock follows those alone.
  };

  HeapSample heap;
  Growth growth = Growth::kAllocation;
  Bytes allocated_meanwhile = 0;
};

/// Ids that the log jumped over. They may yet turn up, since collections do not end in order.
struct Gap {
  GcId first = 0;
  GcId end = 0;
  double length_s = 0;
};

/// Consecutive lines of one process in one file. Its times are raw values of its axis.
struct Fragment {
  Run run;  ///< Without `heap` and what else follows from the members below. G1's spaces may be in regions.
  std::string process;   ///< Its id, if the log has that.
  bool evident = false;  ///< It has a line that only a runtime would write.

  Axis axis = nullptr;
  Stamp first;
  Stamp last;

  std::optional<GcId> greatest_id;
  std::vector<GcId> mentioned;
  std::vector<GcId> completed;  ///< Those with a pause or phase that ended.
  std::vector<Gap> gaps;
  /// Of the collections that never overlap each other, unlike concurrent cycles.
  std::optional<GcId> first_in_sequence;
  std::optional<GcId> last_in_sequence;
  /// Pauses that began and have not ended. The next file of a rotated set may end them.
  std::vector<GcId> open_pauses;
  std::optional<GcId> first_pause;
  /// Shenandoah's cycles have no last line, so a rotation leaves part of one in each file.
  std::optional<GcId> first_cycle;
  std::optional<GcId> last_cycle;

  std::vector<Sample> samples;

  [[nodiscard]] bool has_collections() const {
    return !completed.empty() || !run.pauses.empty() || !run.concurrent_cycles.empty();
  }
  /// Whether a line with this stamp is too early to follow the last.
  [[nodiscard]] bool goes_back(const Stamp& stamp) const;

  /// Takes note of a line, which ends something that took `duration_ms`. Gives its time on the axis.
  std::optional<double> see(const Stamp& stamp, std::optional<GcId> id = {}, double duration_ms = 0);
  void complete(GcId id);
  void sequence(GcId id);
  /// Adds a sample too, if the pause has sizes.
  void add(const Pause& pause);
  void add_assist(double ms) { run.assist_ms = run.assist_ms.value_or(0) + ms; }
};

/// The fragments of all files, which stay where they are as more are added.
class Fragments {
 public:
  void begin_file(std::string name) { file_ = std::move(name); }
  /// Throws past the limit.
  Fragment& start(Format format, std::string_view process = {});
  [[nodiscard]] std::deque<Fragment>& all() { return all_; }

 private:
  std::string file_;
  std::deque<Fragment> all_;
};

/// Consumes the fragments.
std::vector<Run> assemble_runs(std::deque<Fragment>& fragments);

/// Up to JDK 12, Serial and CMS ran a full collection, with the next id, inside a young one that could not go
/// ahead.
inline bool can_enclose(const Pause& outer, const Pause& inner) {
  return outer.kind == PauseKind::kYoung && inner.kind == PauseKind::kFull &&
         inner.duration_ms <= outer.duration_ms;
}

inline std::optional<double> shifted(std::optional<double> time_s, double ms) {
  return time_s ? std::optional(*time_s + ms / 1000) : std::nullopt;
}

}  // namespace heapwright::gclog
