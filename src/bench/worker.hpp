#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "heapwright/bench/execute.hpp"
#include "heapwright/bench/journal.hpp"
#include "heapwright/bench/runner.hpp"

namespace heapwright::bench {

/// Runs what the records lack of some of a plan's workloads: round after round of all their cells. A
/// workload's minimum heaps are sought when the first round reaches it, so that results come early.
class Worker {
 public:
  Worker(const Preparation& preparation, const Execution& execution, std::vector<std::string> workloads,
         Records& records);

  void build();
  /// Each result goes to the journal, and to the records, as it comes.
  void work(Journal& journal);

 private:
  /// What is left of a workload, and what its processes have taken so far.
  struct Load {
    std::size_t runs_left = 0;
    std::size_t contenders_left = 0;
    double seconds = 0;
    double processes = 0;
  };

  void find_minima(const std::string& workload);
  void run_rounds();
  void count_runs();
  const Invocation& run_once(const Setup& setup, bool is_trial, unsigned round, double timeout_s);
  void time(const Invocation& invocation);
  void show(const std::string& activity) const;

  const Plan& plan_;
  const Execution& execution_;
  std::vector<std::string> workloads_;
  Records& records_;
  Journal* journal_ = nullptr;
  Runner runner_;
  Machine machine_ = Machine::here();
  std::vector<std::vector<Setup>> contenders_;  // By cell.
  std::map<std::string, Load> loads_;
  std::size_t runs_done_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool has_run_ = false;
};

}  // namespace heapwright::bench
