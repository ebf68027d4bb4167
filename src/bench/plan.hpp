#pragma once

// What a study is to run, with every name resolved. It is stored with the results, so that they can be read
// without the programs or the runtimes.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "heapwright/base/units.hpp"

namespace heapwright::bench {

inline constexpr std::uint64_t kMostRuns = 1000;
inline constexpr std::size_t kMostCells = 10'000;

/// How every cell is measured.
struct Method {
  unsigned runs = 10;   ///< Fresh processes.
  unsigned warmup = 1;  ///< Iterations in each before the one that is timed.
  double timeout_s = 120;
  bool latency = true;  ///< Whether events are timed.

  bool own_min_heap = false;      ///< A multiple is of the runtime's own minimum, and not of the greatest.
  bool min_heap_at_each = false;  ///< It is found for each size and thread count, and not for the largest.
  double precision = 0.05;        ///< Of that search.
  Bytes roomy_heap = kGiB;        ///< Where that search starts.
};

struct Workload {
  std::string name;
  std::string file;
  std::vector<std::string> set;  ///< NAME=VALUE.
  std::string digest;            ///< Of the program's text.
};

/// One of the built-in runtimes, or a user's variation on one.
struct Configuration {
  std::string name;
  std::string base;
  std::string jdk;  ///< A home or a release, such as "17". Empty for the default.
  std::vector<std::string> flags;
  std::map<std::string, std::string> environment;
  /// It is only timed, with no log, listener, guard or sampling, to show what those cost.
  bool bare = false;

  // Found on the machine.
  std::string language;
  std::string version;
  bool emulated_limit = false;

  bool operator==(const Configuration&) const = default;
};

/// All that decides how a process is started.
struct Setup {
  std::string workload;
  std::string runtime;
  std::optional<std::int64_t> size;  ///< The value of that axis's `param`, if there is one. So is the next.
  std::optional<std::int64_t> threads;
  bool compressed_references = false;
  bool escape_analysis = false;
  Bytes heap = 0;

  auto operator<=>(const Setup&) const = default;
};

/// A point of the grid.
struct Cell {
  Setup setup;  ///< Without its heap.
  Size heap;
  std::string size_label;  ///< "1.5x" or "1000", by which claims choose cells.
  std::string threads_label;
};

/// Values by axis. A cell is chosen if it has one of the values on each.
using Selector = std::map<std::string, std::vector<std::string>>;

/// A statement about a study's results, which the report puts to the test for each runtime.
struct Claim {
  enum class Expect : std::uint8_t { kNothing, kAbove, kBelow };

  std::string topic;
  std::string text;
  std::string measure;
  Selector of;
  /// If not empty, each cell is divided by the one that has these values instead. Lists pair with `of`'s.
  Selector over;
  std::string relative_to;  ///< A runtime, by whose figure those of the others are divided.
  Expect expect = Expect::kNothing;
  double bound = 1;
  std::map<std::string, double> published;  ///< By runtime.
  unsigned needs_cores = 0;
};

struct Plan {
  std::string title;
  Method method;
  std::vector<Workload> workloads;
  std::vector<Configuration> runtimes;
  std::vector<Cell> cells;
  std::vector<Claim> claims;

  [[nodiscard]] const Workload& workload(const std::string& name) const;
  [[nodiscard]] const Configuration& runtime(const std::string& name) const;
};

/// A cell's place in the grid: its value on each axis, in words that do not depend on the machine.
using Place = std::map<std::string, std::string>;

Place place_of(const Cell& cell);
bool is_chosen(const Place& place, const Selector& selector);
/// The place of the cell that a claim divides a chosen one by.
Place partner_of(Place place, const Claim& claim);

/// "2.5x" or "64m".
std::string label_of(const Size& heap);

/// For each cell, the setups that must all fit in the minimum of which its heap is a multiple. None if the
/// heap is absolute.
std::vector<std::vector<Setup>> contenders_of(const Plan& plan);

}  // namespace heapwright::bench
