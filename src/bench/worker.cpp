#include "heapwright/bench/worker.hpp"

#include <fmt/core.h>

#include <set>

#include "heapwright/bench/schedule.hpp"

namespace heapwright::bench {
namespace {

constexpr double kTrialsPerContender = 6;  // Roughly, for the time left.

/// Thrown when a slice's time is up. A search that it cuts short replays its trials from the records.
struct SliceEnd {};

}  // namespace

Worker::Worker(const Preparation& preparation, const Execution& execution, std::vector<std::string> workloads,
               Records& records)
    : plan_(preparation.plan),
      execution_(execution),
      workloads_(std::move(workloads)),
      records_(records),
      runner_(preparation),
      contenders_(contenders_of(plan_)) {
  for (const std::string& workload : workloads_) loads_[workload];
  for (const auto& [key, invocation] : records_.invocations) time(invocation);
  count_runs();
}

void Worker::build() {
  for (const Cell& cell : plan_.cells) {
    const auto load = loads_.find(cell.setup.workload);
    if (load == loads_.end() || load->second.runs_left == 0) continue;
    show(fmt::format("building {} for {}", cell.setup.workload, cell.setup.runtime));
    runner_.build(cell.setup);
  }
}

void Worker::work(Journal& journal) {
  journal_ = &journal;
  try {
    run_rounds();
  } catch (const SliceEnd&) {
    // The rest is for the next slice.
  }
}

void Worker::find_minima(const std::string& workload) {
  for (const std::vector<Setup>& contenders : contenders_) {
    if (contenders.empty() || contenders[0].workload != workload || records_.minima.contains(contenders)) {
      continue;
    }
    const Minimum minimum = find_minimum(contenders, plan_.method, machine_.memory / 2,
                                         [&](const Setup& setup, unsigned round, double timeout_s) {
                                           return run_once(setup, true, round, timeout_s);
                                         });
    journal_->append(line_of(minimum));
    records_.add(minimum);
    count_runs();
  }
}

void Worker::run_rounds() {
  std::set<std::string> begun;
  for (unsigned round = 0; round < plan_.method.runs; ++round) {
    for (const std::size_t cell : order_of_round(plan_, workloads_, round)) {
      Setup setup = plan_.cells[cell].setup;
      if (begun.insert(setup.workload).second) find_minima(setup.workload);
      setup.heap = records_.heap_of(plan_.cells[cell], contenders_[cell]).value_or(0);
      if (setup.heap == 0 || records_.is_given_up(setup) || records_.find(setup, false, round) != nullptr)
        continue;
      run_once(setup, false, round, plan_.method.timeout_s);
      ++runs_done_;
      --loads_[setup.workload].runs_left;
      if (records_.is_given_up(setup)) count_runs();
    }
  }
}

void Worker::count_runs() {
  runs_done_ = 0;
  for (auto& [workload, load] : loads_) load.runs_left = load.contenders_left = 0;
  std::set<std::vector<Setup>> searches;
  std::set<Setup> setups;  // Two cells may come to the same heap, and then share their runs.
  for (std::size_t cell = 0; cell < plan_.cells.size(); ++cell) {
    Setup setup = plan_.cells[cell].setup;
    if (!loads_.contains(setup.workload)) continue;
    Load& load = loads_[setup.workload];
    const std::vector<Setup>& contenders = contenders_[cell];
    if (!contenders.empty() && !records_.minima.contains(contenders)) {
      if (searches.insert(contenders).second) load.contenders_left += contenders.size();
      load.runs_left += plan_.method.runs;
    }
    setup.heap = records_.heap_of(plan_.cells[cell], contenders).value_or(0);
    if (setup.heap == 0 || !setups.insert(setup).second) continue;
    for (unsigned round = 0; round < plan_.method.runs; ++round) {
      if (records_.find(setup, false, round) != nullptr) {
        ++runs_done_;
      } else if (!records_.is_given_up(setup)) {
        ++load.runs_left;
      }
    }
  }
}

const Invocation& Worker::run_once(const Setup& setup, bool is_trial, unsigned round, double timeout_s) {
  if (const Invocation* known = records_.find(setup, is_trial, round)) return *known;
  // However short, a slice gets something done.
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  if (has_run_ && execution_.slice_s && elapsed.count() >= *execution_.slice_s) throw SliceEnd();
  has_run_ = true;
  show(fmt::format("{}{} on {} in {}", is_trial ? "seeking the minimum heap: " : "", setup.workload,
                   setup.runtime, format_bytes(setup.heap)));
  Invocation invocation = runner_.invoke(setup, timeout_s, plan_.method.latency && !is_trial);
  invocation.is_trial = is_trial;
  invocation.round = round;
  invocation.host = machine_.host;
  if (is_trial) invocation.pauses.clear();
  journal_->append(line_of(invocation));
  records_.add(invocation);
  time(invocation);
  return *records_.find(setup, is_trial, round);
}

void Worker::time(const Invocation& invocation) {
  const auto load = loads_.find(invocation.setup.workload);
  if (load == loads_.end()) return;
  load->second.seconds += invocation.figures[kProcessTime].value_or(0);
  ++load->second.processes;
}

void Worker::show(const std::string& activity) const {
  Status status{.runs_done = runs_done_, .activity = activity};
  Load all;
  for (const auto& [workload, load] : loads_) {
    status.runs_left += load.runs_left;
    all.seconds += load.seconds;
    all.processes += load.processes;
  }
  for (const auto& [workload, load] : loads_) {
    const Load& guide = load.processes > 0 ? load : all;
    if (guide.processes == 0) break;
    const double processes =
        static_cast<double>(load.runs_left) + kTrialsPerContender * static_cast<double>(load.contenders_left);
    status.seconds_left = status.seconds_left.value_or(0) + processes * guide.seconds / guide.processes;
  }
  execution_.show_status(status);
}

}  // namespace heapwright::bench
