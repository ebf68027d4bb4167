#pragma once

// How each built-in runtime is limited and measured. A new one takes a row in harnesses.cpp, and a probe
// under probes/ that speaks as watcher.hpp says.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "heapwright/base/units.hpp"
#include "heapwright/emit/runtimes.hpp"

namespace heapwright::bench {

/// What holds a program to its heap limit.
enum class Enforcer : std::uint8_t {
  kRuntime,
  kLiveBytes,      ///< The limit is soft, so the run fails if a collection leaves more than that.
  kResidentBytes,  ///< There is none, so the process is killed once it has grown by that much.
};

struct Harness {
  std::string_view runtime;
  std::string_view probe;   ///< Its file under probes/.
  std::string_view driver;  ///< The emitted file whose place that takes.
  void (*set_limit)(emit::Runtime&, Bytes heap) = nullptr;
  Enforcer enforcer = Enforcer::kRuntime;
  /// These turn on a log that `gclog` reads. With neither, the probe tells of each pause.
  std::string log_flag;
  std::string log_variable;
  /// How the names of the collector's threads start.
  std::vector<std::string_view> gc_threads;
  /// The program's own threads do the work of a pause, so its length is CPU time of the collector's.
  bool collects_inline = false;
  bool can_compress = false;
  bool has_escape_analysis = true;
  /// For every run, bare or not.
  std::vector<std::string> flags;
  std::vector<std::string> variables;

  [[nodiscard]] bool prints_log() const { return !log_flag.empty() || !log_variable.empty(); }
};

/// For each of `emit::runtimes()` that can be measured.
const std::vector<Harness>& harnesses();
/// Nothing if there is none for that runtime.
const Harness* find_harness(std::string_view runtime);

/// The text of a file under probes/.
std::string_view probe_file(std::string_view path);

}  // namespace heapwright::bench
