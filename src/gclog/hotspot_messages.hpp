#pragma once

// Messages that HotSpot words alike in JDK 8 and in unified logging.

#include <map>
#include <optional>
#include <string_view>

#include "heapwright/gclog/fragment.hpp"
#include "heapwright/gclog/scanner.hpp"

namespace heapwright::gclog {

/// "Pause Young (Normal) (G1 Evacuation Pause) 50M->9M(256M) 12.500ms".
struct Phase {
  explicit Phase(Scanner in);

  std::string_view title;    ///< "Pause Young".
  std::string_view remarks;  ///< All that is in parentheses, with them.
  std::optional<Occupancy> heap;
  std::optional<double> duration_ms;  ///< Missing as a phase starts, or if the line was cut.
};

/// The pause of a phase with a duration, whose title begins with "Pause ".
Pause pause_of(const Phase& phase, std::optional<double> end_s);

/// The line that times a safepoint, in the words of any JDK.
std::optional<Safepoints> read_safepoint(std::string_view message);

/// Reads the description of the heap that a JVM prints as it exits.
class ExitSummary {
 public:
  /// Whether the message belongs to it.
  bool read(std::string_view message, Run& run);
  void close() { open_ = false; }

 private:
  bool open_ = false;
  std::optional<Bytes> young_;
};

/// Pieces Shenandoah's cycles together, since it logs only their triggers and phases.
class ShenandoahCycles {
 public:
  /// Whether the message is a trigger, a cancellation, or part of the account of pacing.
  bool read(std::string_view message, Fragment& fragment);
  /// Takes a phase whose title begins with "Concurrent ".
  void add(GcId id, const Phase& phase, std::optional<double> end_s, Fragment& fragment);
  [[nodiscard]] std::string_view cause(GcId id) const;

 private:
  struct Cycle {
    std::size_t index = 0;  ///< Among the run's.
    std::string_view cause;
    std::optional<double> start_s;
    std::optional<std::size_t> sample;
  };

  std::string_view trigger_;
  bool in_pacing_ = false;
  std::map<GcId, Cycle> cycles_;
};

}  // namespace heapwright::gclog
