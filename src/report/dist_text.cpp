#include <fmt/core.h>

#include "heapwright/report/dist.hpp"
#include "heapwright/report/table.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

/// With more barriers than this, the traffic of each by kind is only in the JSON.
constexpr std::size_t kMostBarriersByKind = 4;

std::string cluster_time(dist::Nanoseconds time) {
  const auto [scale, unit] = time < 999.5e3   ? std::pair(1e3, "µs")
                             : time < 999.5e6 ? std::pair(1e6, "ms")
                                              : std::pair(1e9, "s");
  const double value = time / scale;
  return fmt::format("{:.{}f} {}", value, value < 9.995 ? 2 : value < 99.95 ? 1 : 0, unit);
}

std::string out_of_100(double value, double base) {
  return base > 0 ? fmt::format("{:.1f}", 100 * value / base) : "-";
}

std::string barriers_table(const dist::Study& study) {
  Table table({{"Barrier", Align::kLeft},
               {"Invariant", Align::kLeft},
               {"Time"},
               {"Messages"},
               {"Sent"},
               {"Hits"},
               {"Remembered"},
               {"Floating"},
               {"Cycle"},
               {"Lost"}});
  for (const dist::Trial& trial : study.trials) {
    const dist::Result& result = trial.result;
    const dist::Totals& totals = result.totals;
    const dist::Barrier& barrier = result.options.barrier;
    table.add({barrier.name(), std::string(name_of(barrier.verdict().invariant)), cluster_time(totals.time),
               format_count(totals.traffic().messages), format_bytes(totals.traffic().bytes),
               format_count(totals.counts.barrier_hits), format_count(totals.remembered_peak),
               format_bytes(result.mean_cycle().floating_bytes), cluster_time(result.mean_cycle().length),
               format_count(totals.counts.lost_objects)});
  }
  return table.text() +
         "Remembered is the most entries at once. Floating garbage and length are a cycle's mean.\n";
}

std::string normalised_table(const dist::Study& study) {
  const dist::Result& baseline = study.baseline().result;
  const dist::Totals& base = baseline.totals;
  Table table(
      {{"Barrier", Align::kLeft}, {"Time"}, {"Messages"}, {"Remembered"}, {"GC work"}, {"GC messages"}});
  for (const dist::Trial& trial : study.trials) {
    const dist::Totals& own = trial.result.totals;
    table.add({trial.result.options.barrier.name(), out_of_100(own.time, base.time),
               out_of_100(own.traffic().messages, base.traffic().messages),
               out_of_100(own.remembered_peak, base.remembered_peak), out_of_100(own.gc_time, base.gc_time),
               out_of_100(own.collectors_traffic().messages, base.collectors_traffic().messages)});
  }
  return fmt::format("\nAgainst {} = 100\n{}", baseline.options.barrier.name(), table.text());
}

std::string kinds_table(const dist::Study& study) {
  std::vector<Column> columns{{"Messages", Align::kLeft}};
  for (const dist::Trial& trial : study.trials)
    columns.insert(columns.end(), {{trial.result.options.barrier.name()}, {""}});
  Table table(columns);
  for (std::size_t kind = 0; kind < dist::kKindNames.size(); ++kind) {
    std::vector<std::string> cells{std::string(dist::kKindNames[kind])};
    for (const dist::Trial& trial : study.trials) {
      const dist::Traffic& sent = trial.result.totals.sent[kind];
      cells.insert(cells.end(), {format_count(sent.messages), format_bytes(sent.bytes)});
    }
    table.add(cells);
  }
  return "\n" + table.text();
}

std::string scaling_table(const dist::Study& study) {
  Table table(
      {{"Barrier", Align::kLeft}, {"Nodes"}, {"Simulated time"}, {"Messages"}, {"GC messages"}, {"Cycle"}});
  for (const dist::Trial& trial : study.trials) {
    for (const dist::Result& result : trial.scaling) {
      table.add({result.options.barrier.name(), format_count(result.options.nodes),
                 cluster_time(result.totals.time), format_count(result.totals.traffic().messages),
                 format_count(result.totals.collectors_traffic().messages),
                 cluster_time(result.mean_cycle().length)});
    }
  }
  return "\n" + table.text();
}

std::string verification_text(const dist::Study& study) {
  std::uint64_t schedules = 0;
  std::uint64_t failed = 0;
  for (const dist::Trial& trial : study.trials) {
    schedules += trial.schedules;
    failed += trial.failed_schedules;
  }
  if (failed == 0) {
    return fmt::format(
        "\nVerified: {}.{}\n", counted(schedules, "run"),
        study.trials.front().result.measured ? " Only a simulation checks the invariant too." : "");
  }
  return fmt::format("\nVerification failed in {} of {}.\n", format_count(failed), counted(schedules, "run"));
}

}  // namespace

std::string dist_setting(const dist::Result& result) {
  const dist::Options& options = result.options;
  const std::string job =
      fmt::format("{:g}% remote allocation: {}, {}", 100 * options.remote_share,
                  counted(result.events, "event"), counted(result.cycles.size(), "cycle"));
  if (result.measured)
    return fmt::format("{} processes over MPI, {}. Times are measured.", options.nodes, job);
  return fmt::format("{}, {}. Times are simulated, with {} of latency and {:g} Mbit/s.",
                     counted(options.nodes, "node"), job, cluster_time(options.network.latency),
                     options.network.bits_per_second / 1e6);
}

std::string dist_failure(const dist::Result& result) {
  const dist::Options& options = result.options;
  return fmt::format("{}: {}.\n  {} with --barrier {} --nodes {} --seed {}, and the other flags as they are.",
                     options.barrier.name(), result.failure(), result.measured ? "Try it again" : "Replay it",
                     options.barrier.name(), options.nodes, options.seed);
}

std::string dist_text(const dist::Study& study) {
  const dist::Trial& first = study.trials.front();
  std::string text = fmt::format("{}\n\n{}", dist_setting(first.result), barriers_table(study));
  if (study.trials.size() > 1) text += normalised_table(study);
  if (study.trials.size() <= kMostBarriersByKind) text += kinds_table(study);
  if (!first.scaling.empty()) text += scaling_table(study);
  if (first.result.options.verify) text += verification_text(study);
  return text;
}

}  // namespace heapwright::report
