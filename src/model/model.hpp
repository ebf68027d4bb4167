#pragma once

// The analytical model of the SOGC thesis, chapters 5 and 6. docs/model.md gives its equations. Sizes are in
// nodes for each live node, and costs and times in any one unit.

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace heapwright::model {

enum class Collector : std::uint8_t { kMarkSweep, kCopy, kSogc };
inline constexpr std::array kCollectors{Collector::kMarkSweep, Collector::kCopy, Collector::kSogc};
inline constexpr std::array<std::string_view, 3> kCollectorNames{"mark-sweep", "copy", "sogc"};

/// The defaults are the thesis's Table 6.4, with every extension off.
struct Parameters {
  double lambda = 0.1;  ///< Nodes allocated in a unit of productive time.

  double mark = 3;
  double scan = 1;
  double sweep_allocate = 1;
  double sweep_reclaim = 1;
  double copy = 2;
  double copy_allocate = 2;
  double setup = 3;
  double pool_allocate = 1;
  double pool_reclaim = 1;
  double barrier = 0;  ///< For each node allocated, if any work is concurrent.

  double escape = 0;  ///< The share of a pool's nodes that outlive their request.
  double gc_threads = 1;
  double serial = 0;      ///< The share of a collection that more threads do not speed up.
  double concurrent = 0;  ///< The share of a collection that runs beside the program.
  double contention = 0;  ///< What the program loses, for each unit of time that it runs so.
};

struct Parameter {
  std::string_view name;
  double Parameters::*member;
};

/// Under their names on the command line and in files.
inline constexpr std::array kCosts{
    Parameter{"mark-sweep.mark", &Parameters::mark},
    Parameter{"mark-sweep.scan", &Parameters::scan},
    Parameter{"mark-sweep.allocate", &Parameters::sweep_allocate},
    Parameter{"mark-sweep.reclaim", &Parameters::sweep_reclaim},
    Parameter{"copy.copy", &Parameters::copy},
    Parameter{"copy.allocate", &Parameters::copy_allocate},
    Parameter{"sogc.setup", &Parameters::setup},
    Parameter{"sogc.allocate", &Parameters::pool_allocate},
    Parameter{"sogc.reclaim", &Parameters::pool_reclaim},
    Parameter{"concurrent.barrier", &Parameters::barrier},
};
inline constexpr std::array kOtherParameters{
    Parameter{"lambda", &Parameters::lambda},         Parameter{"escape", &Parameters::escape},
    Parameter{"gc-threads", &Parameters::gc_threads}, Parameter{"serial", &Parameters::serial},
    Parameter{"concurrent", &Parameters::concurrent}, Parameter{"contention", &Parameters::contention},
};

/// Bounds each cost and λ, so that no result overflows.
inline constexpr double kMaxValue = 1e12;

/// Sets the cost of that name. Throws an `Error` if there is none.
void set_cost(Parameters& parameters, std::string_view name, double value);

/// A stretch of a run, in which the allocation rate and the live size are taken as steady.
struct Phase {
  double weight = 1;  ///< Its share of the productive time.
  double rate = 1;    ///< As a multiple of λ.
  double live = 1;    ///< As a share of the peak live size, which ρ is a multiple of.
};

struct Scenario {
  Parameters parameters;
  std::vector<Phase> phases{1};

  /// π: the share of the time in which the program runs.
  [[nodiscard]] double productivity(Collector collector, double rho) const;
  /// η.
  [[nodiscard]] double effectivity(Collector collector, double rho) const {
    return productivity(collector, rho) / rho;
  }
};

}  // namespace heapwright::model
