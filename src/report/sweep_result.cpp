#include "heapwright/report/sweep_result.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "heapwright/report/sim_parts.hpp"
#include "heapwright/report/table.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

Bytes peak_of(const sweep::Sweep& sweep, const sweep::Run& run) {
  return sweep.censuses.at(run.layout).peak_live_bytes;
}

std::optional<double> multiple_of(Bytes heap_bytes, Bytes peak) {
  if (peak == 0) return std::nullopt;
  return static_cast<double>(heap_bytes) / static_cast<double>(peak);
}

std::string multiple_text(Bytes heap_bytes, Bytes peak) {
  const std::optional<double> multiple = multiple_of(heap_bytes, peak);
  return multiple ? fmt::format("{:.2f}x", *multiple) : "-";
}

/// Of the program and the collector, in the last level.
std::uint64_t misses_of(const sweep::Run& run) {
  return run.cache.levels.back().program.misses + run.cache.levels.back().collector.misses;
}

bool has_cache(const sweep::Sweep& sweep) { return !sweep.runs.empty() && sweep.runs.front().cache_options; }

std::string ending_cell(const sim::Result& result) {
  if (result.outcome == sim::Outcome::kOk) return result.verified ? "ok, verified" : "ok";
  return fmt::format("{} after {}", sim::kOutcomeNames[raw(result.outcome)],
                     format_bytes(result.allocated_bytes));
}

std::vector<std::string> figures_of(const sweep::Run& run) {
  const sim::Totals& totals = run.result.totals;
  std::vector<std::string> cells{format_count(totals.minor_collections),
                                 format_count(totals.full_collections),
                                 format_bytes(totals.work.bytes_marked),
                                 format_bytes(totals.work.bytes_copied),
                                 ms_text(totals.gc_ms()),
                                 ms_text(totals.max_pause_ms)};
  if (run.cache_options) cells.push_back(format_count(misses_of(run)));
  // The totals of part of a trace would pass for those of a cheap run.
  if (run.result.outcome != sim::Outcome::kOk) std::ranges::fill(cells, "-");
  return cells;
}

Json sweep_run_json(const sweep::Sweep& sweep, const sweep::Run& run) {
  const sim::Result& result = run.result;
  Json choices = Json::object();
  for (std::size_t axis = 0; axis < sweep.flags.size(); ++axis) {
    if (!run.choices[axis].empty()) choices[sweep.flags[axis]] = run.choices[axis];
  }
  return {{"gc", result.collector},
          {"heap_bytes", result.heap_bytes},
          {"peak_live_bytes", peak_of(sweep, run)},
          {"choices", std::move(choices)},
          {"settings", settings_json(result)},
          {"outcome", sim::kOutcomeNames[raw(result.outcome)]},
          {"failure", result.failure.empty() ? Json() : Json(result.failure)},
          {"verified", result.verified},
          {"collection_count", result.totals.collections()},
          {"objects", result.objects},
          {"allocated_bytes", result.allocated_bytes},
          {"objects_at_end", result.objects_at_end},
          {"bytes_at_end", result.bytes_at_end},
          {"totals", totals_json(result.totals)},
          {"cache", run.cache_options ? cache_json(run.cache) : Json()}};
}

Json csv_cells(const sweep::Sweep& sweep, const sweep::Run& run) {
  Json cells{{"gc", run.result.collector}};
  for (std::size_t axis = 0; axis < sweep.flags.size(); ++axis) cells[sweep.flags[axis]] = run.choices[axis];
  cells.update({{"heap_bytes", run.result.heap_bytes},
                {"peak_live_bytes", peak_of(sweep, run)},
                {"outcome", sim::kOutcomeNames[raw(run.result.outcome)]},
                {"allocated_bytes", run.result.allocated_bytes}});
  cells.update(totals_json(run.result.totals));
  for (std::size_t level = 0; level < run.cache.levels.size(); ++level) {
    cells[fmt::format("l{}_program_misses", level + 1)] = run.cache.levels[level].program.misses;
    cells[fmt::format("l{}_collector_misses", level + 1)] = run.cache.levels[level].collector.misses;
  }
  return cells;
}

Json point_json(const sweep::Run& run) {
  const sim::Totals& totals = run.result.totals;
  Json point{{"heap", run.result.heap_bytes}};
  if (run.result.outcome != sim::Outcome::kOk) {
    point["failure"] = sim::kOutcomeNames[raw(run.result.outcome)];
    return point;
  }
  point.update({{"gc_ms", totals.gc_ms()},
                {"max_pause_ms", totals.max_pause_ms},
                {"collections", totals.collections()},
                {"marked", totals.work.bytes_marked},
                {"copied", totals.work.bytes_copied}});
  if (run.cache_options) point["misses"] = misses_of(run);
  return point;
}

std::string exact_size(Bytes bytes) {
  return bytes < kKiB ? counted(bytes, "byte") : fmt::format("{} ({} bytes)", format_bytes(bytes), bytes);
}

std::string guarantee_of(const sweep::MinHeap& found) {
  if (found.exact) return "Exact: every smaller heap runs out, and every larger one is enough.";
  const std::optional<Bytes> least = found.heap_bytes();
  if (!least) return "No heap that was tried is enough, up to the limit of 1024 TB.";

  const sweep::MinHeapOptions& options = found.options;
  const std::string step = fmt::format("{:g}%", 100 * options.precision);
  std::string text = "The trace finishes in this very size";
  if (*least == found.lower_bound) {
    text += ", and no smaller heap is possible.";
  } else if (options.exhaustive) {
    text += fmt::format(", and runs out at every step of {} from {} up to it.", step,
                        format_bytes(found.lower_bound));
  } else {
    text += fmt::format(", and runs out one step of {} below it.", step);
  }
  if (const std::optional<Bytes> above = found.failure_above()) {
    text += fmt::format(" A larger heap is not always enough: it also runs out in {}.", exact_size(*above));
  } else if (options.exhaustive) {
    text += " It finishes at every step from there to twice the size.";
  }
  return text +
         " Fragmentation and the timing of collections decide, so a size that was not tried may go either "
         "way.";
}

}  // namespace

std::string sweep_text(const sweep::Sweep& sweep) {
  std::vector<Column> columns{{"Collector", Align::kLeft}};
  for (const std::string& flag : sweep.flags) columns.push_back({"--" + flag, Align::kLeft});
  columns.insert(
      columns.end(),
      {{"Heap"}, {"Of peak"}, {"Minor"}, {"Full"}, {"Marked"}, {"Copied"}, {"GC time"}, {"Longest"}});
  if (has_cache(sweep))
    columns.push_back({fmt::format("L{} misses", sweep.runs.front().cache.levels.size())});
  columns.push_back({"Outcome", Align::kLeft});

  Table table(columns);
  for (const sweep::Run& run : sweep.runs) {
    std::vector<std::string> cells{run.result.collector};
    for (const std::string& choice : run.choices) cells.push_back(choice.empty() ? "-" : choice);
    cells.insert(cells.end(), {format_bytes(run.result.heap_bytes),
                               multiple_text(run.result.heap_bytes, peak_of(sweep, run))});
    std::ranges::move(figures_of(run), std::back_inserter(cells));
    cells.push_back(ending_cell(run.result));
    table.add(std::move(cells));
  }
  return table.text() +
         "\nTimes are modelled from the counts, not measured. GC time is pauses, concurrent work and "
         "barriers.\n";
}

std::string sweep_json(const sweep::Sweep& sweep) {
  Json runs = Json::array();
  for (const sweep::Run& run : sweep.runs) runs.push_back(sweep_run_json(sweep, run));
  return json_document(
      {{"costs_ns", sweep.runs.empty() ? Json() : costs_json(sweep.runs.front().options.costs)},
       {"runs", std::move(runs)},
       {"skipped", sweep.skipped}},
      sweep.censuses.empty() ? trace::Ending() : sweep.censuses.begin()->second.ending);
}

std::string sweep_csv(const sweep::Sweep& sweep) {
  std::string text;
  for (const sweep::Run& run : sweep.runs) {
    const Json cells = csv_cells(sweep, run);
    if (text.empty()) text = csv_heading(cells);
    text += csv_row(cells, cells);
  }
  return text;
}

Chapter curves_chapter(const sweep::Sweep& sweep) {
  if (sweep.runs.empty()) return {};
  Json curves = Json::array();
  std::map<std::string, std::size_t> places;
  for (const sweep::Run& run : sweep.runs) {
    const auto [place, added] = places.emplace(sweep.name_of(run), curves.size());
    if (added)
      curves.push_back({{"name", place->first}, {"peak", peak_of(sweep, run)}, {"points", Json::array()}});
    curves[place->second]["points"].push_back(point_json(run));
  }
  return {"curves", curves.dump()};
}

std::string min_heap_text(const sweep::MinHeap& found) {
  const Bytes peak = found.census.peak_live_bytes;
  Table facts = Table::of_facts();
  facts.add({"Collector", found.options.config.options.collector});
  facts.add({"Peak live size", exact_size(peak)});
  if (const std::optional<Bytes> least = found.heap_bytes()) {
    const std::string multiple = peak == 0 ? "" : fmt::format(", {} the peak", multiple_text(*least, peak));
    facts.add({"Minimum heap", exact_size(*least) + multiple});
  }
  if (const std::optional<Bytes> below = found.failure_below())
    facts.add({"Runs out in", exact_size(*below)});
  if (!found.exact) {
    const auto failed = std::ranges::count_if(found.trials, [](const auto& trial) { return !trial.second; });
    facts.add({"Sizes tried", fmt::format("{}, of which {} ran out", found.trials.size(), failed)});
  }
  std::string text = facts.text() + '\n' + guarantee_of(found) + '\n';
  if (!found.exact && !found.options.exhaustive)
    text += "--exhaustive tries every step, up to twice this size.\n";
  return text;
}

std::string min_heap_json(const sweep::MinHeap& found) {
  Json trials = Json::array();
  for (const auto& [size, enough] : found.trials) {
    const sim::Outcome outcome = enough ? sim::Outcome::kOk : sim::Outcome::kOutOfMemory;
    trials.push_back({{"heap_bytes", size}, {"outcome", sim::kOutcomeNames[raw(outcome)]}});
  }
  return json_document({{"gc", found.options.config.options.collector},
                        {"min_heap_bytes", or_null(found.heap_bytes())},
                        {"peak_live_bytes", found.census.peak_live_bytes},
                        {"lower_bound_bytes", found.lower_bound},
                        {"exact", found.exact},
                        {"precision", found.exact ? 0 : found.options.precision},
                        {"exhaustive", found.options.exhaustive},
                        {"failure_below_bytes", or_null(found.failure_below())},
                        {"failure_above_bytes", or_null(found.failure_above())},
                        {"guarantee", guarantee_of(found)},
                        {"trials", std::move(trials)}},
                       found.census.ending);
}

}  // namespace heapwright::report
