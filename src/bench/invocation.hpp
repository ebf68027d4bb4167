#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "heapwright/bench/latency.hpp"
#include "heapwright/bench/measures.hpp"
#include "heapwright/bench/plan.hpp"

namespace heapwright::bench {

enum class Outcome : std::uint8_t {
  kOk,
  kOutOfMemory,
  kTimeout,
  kCrash,
  kWrongLimit,  ///< The runtime read back another limit than it was given, so the run proves nothing.
};

inline constexpr std::array<std::string_view, 5> kOutcomeNames{"ok", "out-of-memory", "timeout", "crash",
                                                               "wrong-limit"};

inline std::string_view name_of(Outcome outcome) { return kOutcomeNames[static_cast<std::size_t>(outcome)]; }

struct Pause {
  double start_ms = 0;  ///< After the first one's.
  double duration_ms = 0;
  std::string kind;  ///< As `gclog` names them: "young", "full", "other" and so on.
};

/// What became of one process. The figures are of its timed iteration, unless their names say otherwise.
struct Invocation {
  Setup setup;
  bool is_trial = false;  ///< Of a search for a minimum heap.
  unsigned round = 0;
  std::string host;
  std::vector<std::string> command;  ///< Its environment as NAME=VALUE, then its words.

  Outcome outcome = Outcome::kOk;
  std::string failure;  ///< In the runtime's words, where it had any.
  Figures figures;      ///< Only `kProcessTime` and `kLimit` after a failure.
  std::vector<Pause> pauses;
  Histogram latency;
  Histogram metered;
};

/// The least share that pauses, which are in order, left the program of any window of that length.
double mutator_utilization(const std::vector<Pause>& pauses, double window_ms);

}  // namespace heapwright::bench
