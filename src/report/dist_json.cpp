#include <fmt/core.h>

#include "heapwright/report/dist.hpp"
#include "heapwright/report/json.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

/// On the page.
constexpr std::size_t kMostMatrixRows = 32;

constexpr double kNanosecondsInSecond = 1e9;

/// What runs are compared by. Times are in seconds.
Json run_measures(const dist::Result& result) {
  const dist::Totals& totals = result.totals;
  const dist::Cycle mean = result.mean_cycle();
  Json json;
  json["barrier"] = result.options.barrier.name();
  json["nodes"] = result.options.nodes;
  json["cycles"] = result.cycles.size();
  json["time"] = totals.time / kNanosecondsInSecond;
  json["messages"] = totals.traffic().messages;
  json["bytes"] = totals.traffic().bytes;
  json["remembered_peak"] = totals.remembered_peak;
  json["lost_objects"] = totals.counts.lost_objects;
  json["barrier_hits"] = totals.counts.barrier_hits;
  json["gc_time"] = totals.gc_time / kNanosecondsInSecond;
  json["stall_time"] = totals.stall_time / kNanosecondsInSecond;
  json["gc_messages"] = totals.collectors_traffic().messages;
  json["floating_bytes"] = mean.floating_bytes;
  json["cycle_time"] = mean.length / kNanosecondsInSecond;
  return json;
}

Json trial_summary(const dist::Trial& trial) {
  const dist::Barrier& barrier = trial.result.options.barrier;
  Json json = run_measures(trial.result);
  json["design"] = barrier.spelling();
  json["invariant"] = name_of(barrier.verdict().invariant);
  json["reason"] = barrier.verdict().reason;
  json["failure"] = trial.result.failure();
  return json;
}

void add_kinds_and_scaling(Json& json, const dist::Trial& trial) {
  for (std::size_t kind = 0; kind < dist::kKindNames.size(); ++kind) {
    Json& entry = json["kinds"][std::string(dist::kKindNames[kind])];
    entry["messages"] = trial.result.totals.sent[kind].messages;
    entry["bytes"] = trial.result.totals.sent[kind].bytes;
  }
  json["scaling"] = Json::array();
  for (const dist::Result& result : trial.scaling) json["scaling"].push_back(run_measures(result));
}

Json trial_json(const dist::Trial& trial) {
  const dist::Result& result = trial.result;
  const dist::Totals& totals = result.totals;
  Json json = trial_summary(trial);
  json["seed"] = result.options.seed;
  json["verified"] = result.options.verify ? Json(trial.failed_schedules == 0) : Json();
  json["schedules"] = trial.schedules;
  json["failed_schedules"] = trial.failed_schedules;
  json["remembered_peak_bytes"] = totals.remembered_peak_bytes;
  json["floating_objects"] = result.mean_cycle().floating_objects;
  for (const dist::Counter& counter : dist::kCounters)
    json[std::string(counter.name)] = totals.counts.*counter.member;
  json["live_objects_at_end"] = totals.survivors.objects;
  json["live_bytes_at_end"] = totals.survivors.bytes;
  json["live_digest"] = fmt::format("{:016x}", totals.survivors.digest);
  add_kinds_and_scaling(json, trial);
  return json;
}

Json marking_cycles_json(const dist::Result& result) {
  Json cycles = Json::array();
  for (const dist::Cycle& cycle : result.cycles) {
    Json& json = cycles.emplace_back();
    json["time"] = cycle.length / kNanosecondsInSecond;
    json["waves"] = cycle.waves;
    json["floating_objects"] = cycle.floating_objects;
    json["floating_bytes"] = cycle.floating_bytes;
  }
  return cycles;
}

/// Each row and column stands for `group` neighbouring nodes.
Json grouped_links(const dist::Result& result, std::size_t group) {
  const std::size_t nodes = result.links.size();
  const std::size_t rows = (nodes + group - 1) / group;
  std::vector<std::vector<std::uint64_t>> matrix(rows, std::vector<std::uint64_t>(rows));
  for (std::size_t from = 0; from < nodes; ++from) {
    for (std::size_t to = 0; to < nodes; ++to) matrix[from / group][to / group] += result.links[from][to];
  }
  return matrix;
}

}  // namespace

std::string dist_json(const dist::Study& study) {
  const dist::Result& first = study.trials.front().result;
  Json json = trial_json(study.trials.front());
  json["transport"] = first.measured ? "mpi" : "simulated";
  json["events"] = first.events;
  json["warnings"] = caveats(study.ending);
  json["baseline"] = study.baseline().result.options.barrier.name();
  Json& runs = json["runs"];
  for (const dist::Trial& trial : study.trials) {
    Json& run = runs.emplace_back(trial_json(trial));
    run["cycle_list"] = marking_cycles_json(trial.result);
    run["traffic"] = trial.result.links;
  }
  return json_document(json);
}

Chapter dist_chapter(const dist::Study& study) {
  const dist::Result& first = study.trials.front().result;
  const std::size_t group = (first.links.size() + kMostMatrixRows - 1) / kMostMatrixRows;
  Json json;
  json["setting"] = dist_setting(first);
  json["baseline"] = &study.baseline() - study.trials.data();
  json["group"] = group;
  json["caveats"] = caveats(study.ending);
  Json& runs = json["runs"];
  for (const dist::Trial& trial : study.trials) {
    Json& run = runs.emplace_back(trial_summary(trial));
    if (runs.size() > dist::kMostDetailedBarriers) continue;
    add_kinds_and_scaling(run, trial);
    run["traffic"] = grouped_links(trial.result, group);
  }
  return {"dist", json.dump()};
}

}  // namespace heapwright::report
