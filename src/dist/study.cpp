#include "heapwright/dist/study.hpp"

#include <algorithm>

#include "heapwright/base/jobs.hpp"
#include "heapwright/dist/simulation.hpp"

namespace heapwright::dist {
namespace {

void run_schedules(const SubjectOf& subject_of, const Subject& first, Options options, const Peers* peers,
                   bool keeps_links, bool reads_ahead, Trial& trial, const Progress& progress) {
  for (std::uint64_t done = 0; done < trial.schedules; ++done, ++options.seed) {
    const Subject subject = done == 0 ? first : subject_of(options.seed);
    const Progress own = [&](double fraction) {
      progress((static_cast<double>(done) + fraction) / static_cast<double>(trial.schedules));
    };
    Result result = peers != nullptr ? run_as_peer(subject, options, *peers, own)
                                     : simulate(subject, options, own, reads_ahead);
    if (!keeps_links) result.links.clear();
    const bool is_first_failure = !result.failure().empty() && trial.failed_schedules++ == 0;
    if (done == 0 || is_first_failure) trial.result = std::move(result);
  }
}

}  // namespace

const Trial& Study::baseline() const {
  const auto found = std::ranges::find_if(
      trials, [](const Trial& trial) { return trial.result.options.barrier == kBarrierPresets[0].barrier; });
  return found == trials.end() ? trials.front() : *found;
}

Study run_study(const Subject& subject, const SubjectOf& subject_of, const Plan& plan, const Peers* peers,
                const Progress& progress) {
  Study study{std::vector<Trial>(plan.barriers.size()), subject.ending};
  if (!subject.header.has(trace::kHasLoads)) {
    study.ending.warnings.emplace_back(
        std::ranges::any_of(plan.barriers, &Barrier::reads)
            ? "The trace has no loads, so a read barrier acts when an object is first used, and its cost is "
              "understated."
            : "The trace has no loads, so the messages that they would cause are missing.");
  }
  const bool has_spare_cores = 2 * plan.barriers.size() * (1 + plan.scaling.size()) <= plan.threads;
  std::vector<Job> jobs;
  for (std::size_t index = 0; index < plan.barriers.size(); ++index) {
    Trial* trial = &study.trials[index];
    trial->schedules = plan.schedules;
    Options options = plan.options;
    options.barrier = plan.barriers[index];
    const bool is_detailed = index < kMostDetailedBarriers;
    if (peers == nullptr) {
      jobs.emplace_back([&, options, is_detailed, trial](const Progress& own) {
        run_schedules(subject_of, subject, options, nullptr, is_detailed, has_spare_cores, *trial, own);
      });
    } else {
      // MPI is called only from the thread that started it.
      run_schedules(subject_of, subject, options, peers, is_detailed, false, *trial, no_progress);
      if (peers->self != 0) continue;
    }
    if (!is_detailed) continue;
    trial->scaling.resize(plan.scaling.size());
    for (std::size_t point = 0; point < plan.scaling.size(); ++point) {
      options.nodes = plan.scaling[point];
      jobs.emplace_back([&subject, options, result = &trial->scaling[point]](const Progress& own) {
        *result = simulate(subject, options, own);
        result->links.clear();
      });
    }
  }
  if (!jobs.empty()) run_jobs(jobs, plan.threads, progress);
  return study;
}

}  // namespace heapwright::dist
