#pragma once

#include <map>
#include <string>
#include <tuple>

#include "heapwright/bench/invocation.hpp"
#include "heapwright/bench/planner.hpp"
#include "heapwright/emit/build.hpp"

namespace heapwright::bench {

/// Builds a plan's programs with their probes, and runs them one process at a time.
class Runner {
 public:
  explicit Runner(const Preparation& preparation) : preparation_(preparation) {}

  /// Does nothing if it has done so before. A build that fails is an `Error`.
  const emit::Build& build(const Setup& setup);
  /// However the process ends, that is an outcome and no error.
  Invocation invoke(const Setup& setup, double timeout_s, bool with_latency);

 private:
  emit::Invocation command_of(const Setup& setup);

  const Preparation& preparation_;
  /// By workload, probe and escape analysis.
  std::map<std::tuple<std::string, std::string_view, bool>, emit::Build> builds_;
};

}  // namespace heapwright::bench
