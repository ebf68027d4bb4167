#include "heapwright/report/sim_result.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "heapwright/report/sim_parts.hpp"
#include "heapwright/report/table.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

std::string percent_text(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string volume_text(Bytes bytes, std::uint64_t objects) {
  return fmt::format("{} in {}", format_bytes(bytes), counted(objects, "object"));
}

std::string outcome_text(const sim::Result& result) {
  switch (result.outcome) {
    case sim::Outcome::kOk: return result.verified ? "finished, and verified" : "finished";
    case sim::Outcome::kOutOfMemory: return "out of memory";
    default: return "verification failed";
  }
}

void add_requests(Table& facts, const sim::Requests& requests, const sim::CostModel& costs) {
  const auto effort_text = [&](const sim::Effort& effort) {
    return fmt::format("{}, {} marked, {} copied; {} modelled", counted(effort.collections, "collection"),
                       format_bytes(effort.work.bytes_marked), format_bytes(effort.work.bytes_copied),
                       ms_text(effort.gc_ms(costs)));
  };
  facts.add({"Requests", fmt::format("{}, of which {} met a pause", format_count(requests.count),
                                     format_count(requests.paused))});
  facts.add({"Inside requests", effort_text(requests.inside)});
  facts.add({"Between requests", effort_text(requests.between)});
  if (const auto& pools = requests.pools) {
    facts.add(
        {"Handler pools", fmt::format("{} of {}; {} overflowed, and {} needed promotion",
                                      format_count(pools->most), format_bytes(pools->size),
                                      counted(pools->overflows, "request"), format_count(pools->escapes))});
  }
}

std::string totals_table(const sim::Result& result) {
  const sim::Totals& totals = result.totals;
  const sim::Work& work = totals.work;
  std::string collector = result.collector;
  for (const auto& [flag, value] : result.settings) collector += fmt::format(" --{} {}", flag, value);

  Table facts = Table::of_facts();
  facts.add({"Collector", collector});
  facts.add({"Heap", format_bytes(result.heap_bytes)});
  facts.add({"Outcome", outcome_text(result)});
  facts.add({"Allocated", volume_text(result.allocated_bytes, result.objects)});
  facts.add({"Collections", fmt::format("{} minor, {} full{}", format_count(totals.minor_collections),
                                        format_count(totals.full_collections),
                                        totals.stalls == 0 ? "" : ", " + counted(totals.stalls, "stall"))});
  facts.add({"Marked", volume_text(work.bytes_marked, work.objects_marked)});
  if (result.collector == "liveness") facts.add({"Repeated visits", format_count(work.repeated_visits)});
  if (work.objects_copied > 0) facts.add({"Copied", volume_text(work.bytes_copied, work.objects_copied)});
  if (work.objects_promoted > 0) {
    facts.add({"Promoted", volume_text(work.bytes_promoted, work.objects_promoted)});
  }
  facts.add({"Freed", volume_text(work.bytes_freed, work.objects_freed)});
  facts.add({"Left in the heap", volume_text(result.bytes_at_end, result.objects_at_end)});
  facts.add({"Worst fragmentation", percent_text(totals.max_fragmentation)});
  facts.add(
      {"Modelled pauses", ms_text(totals.pause_ms) + " in all, the longest " + ms_text(totals.max_pause_ms)});
  if (totals.concurrent_ms > 0) facts.add({"Modelled other work", ms_text(totals.concurrent_ms)});
  if (work.barrier_checks > 0) {
    facts.add({"Modelled barriers",
               fmt::format("{} for {} and {}", ms_text(totals.barrier_ms),
                           counted(work.barrier_checks, "check"), counted(work.barrier_hits, "hit"))});
  }
  if (result.requests) add_requests(facts, *result.requests, result.costs);
  return facts.text();
}

std::string collections_table(const std::vector<sim::Collection>& collections, std::size_t row_limit) {
  const std::vector<Column> columns{{"#"},
                                    {"Scope", Align::kLeft},
                                    {"Cause", Align::kLeft},
                                    {"Clock"},
                                    {"Before"},
                                    {"After"},
                                    {"Marked"},
                                    {"Copied"},
                                    {"Promoted"},
                                    {"Freed"},
                                    {"Frag."},
                                    {"Hits"},
                                    {"Pause"}};
  Table table(columns);
  const std::size_t hidden = collections.size() - std::min(collections.size(), row_limit);
  for (std::size_t i = 0; i < collections.size(); ++i) {
    if (hidden > 0 && i == row_limit / 2) {
      table.add(std::vector<std::string>(columns.size(), "..."));
      i += hidden;
    }
    const sim::Collection& collection = collections[i];
    const sim::Work& work = collection.work;
    table.add({format_count(i + 1), std::string(collection.scope.name),
               std::string(sim::kCauseNames[raw(collection.cause)]), format_bytes(collection.clock),
               format_bytes(collection.bytes_before), format_bytes(collection.live_bytes),
               format_bytes(work.bytes_marked), format_bytes(work.bytes_copied),
               format_bytes(work.bytes_promoted), format_bytes(work.bytes_freed),
               percent_text(collection.fragmentation), format_count(work.barrier_hits),
               ms_text(collection.pause_ms)});
  }
  if (hidden == 0) return table.text();
  return table.text() + fmt::format("({} more; --all lists them)\n", format_count(hidden));
}

Json with_work(Json json, const sim::Work& work) {
  for (const auto& [name, member] : sim::kWorkCounters) json[std::string(name)] = work.*member;
  return json;
}

Json sim_requests_json(const sim::Requests& requests, const sim::CostModel& costs) {
  const auto effort_json = [&](const sim::Effort& effort) {
    return with_work(
        {{"collections", effort.collections}, {"pauses", effort.pauses}, {"gc_ms", effort.gc_ms(costs)}},
        effort.work);
  };
  Json pools;
  if (const auto& use = requests.pools) {
    pools = {{"size_bytes", use->size},
             {"most_in_use", use->most},
             {"overflows", use->overflows},
             {"escapes", use->escapes}};
  }
  return {{"count", requests.count},
          {"paused", requests.paused},
          {"inside", effort_json(requests.inside)},
          {"between", effort_json(requests.between)},
          {"pools", std::move(pools)}};
}

Json collection_json(const sim::Collection& collection) {
  return with_work({{"kind", collection.scope.kind()},
                    {"scope", collection.scope.name},
                    {"cause", sim::kCauseNames[raw(collection.cause)]},
                    {"stall", collection.scope.stall},
                    {"after_objects", collection.after_objects},
                    {"after_bytes", collection.clock},
                    {"bytes_before", collection.bytes_before},
                    {"live_objects", collection.live_objects},
                    {"live_bytes", collection.live_bytes},
                    {"fragmentation", collection.fragmentation},
                    {"pause_ms", collection.pause_ms}},
                   collection.work);
}

}  // namespace

std::string ms_text(double ms) { return fmt::format("{:.2f} ms", ms); }

Json settings_json(const sim::Result& result) {
  Json settings = Json::object();
  for (const auto& [flag, value] : result.settings) settings[flag] = value;
  return settings;
}

Json costs_json(const sim::CostModel& model) {
  Json costs;
  for (const auto& [name, member] : sim::kCosts) costs[std::string(name)] = model.*member;
  return costs;
}

Json totals_json(const sim::Totals& totals) {
  return with_work({{"collection_count", totals.collections()},
                    {"minor_collections", totals.minor_collections},
                    {"full_collections", totals.full_collections},
                    {"stalls", totals.stalls},
                    {"max_fragmentation", totals.max_fragmentation},
                    {"pause_ms", totals.pause_ms},
                    {"max_pause_ms", totals.max_pause_ms},
                    {"concurrent_ms", totals.concurrent_ms},
                    {"barrier_ms", totals.barrier_ms}},
                   totals.work);
}

Json cache_json(const sim::CacheResult& cache) {
  const auto counts_json = [](const sim::CacheCounts& counts) {
    return Json{{"accesses", counts.accesses}, {"misses", counts.misses}, {"miss_rate", counts.miss_rate()}};
  };
  Json levels = Json::array();
  for (const auto& [shape, program, collector] : cache.levels) {
    levels.push_back({{"size_bytes", shape.size},
                      {"ways", shape.ways},
                      {"program", counts_json(program)},
                      {"collector", counts_json(collector)}});
  }
  return {
      {"line_bytes", cache.line_size}, {"merge_span_bytes", cache.merge_span}, {"levels", std::move(levels)}};
}

std::string csv_heading(const Json& columns) {
  std::string line;
  for (const auto& [key, unused] : columns.items()) line += (line.empty() ? "" : ",") + key;
  return line + '\n';
}

std::string csv_row(const Json& columns, const Json& row) {
  std::string line;
  for (const auto& [key, unused] : columns.items()) {
    if (!line.empty()) line += ',';
    if (row.contains(key)) line += row[key].is_string() ? row[key].get<std::string>() : row[key].dump();
  }
  return line + '\n';
}

std::string sim_text(const sim::Result& result, std::size_t row_limit) {
  if (result.collections.empty()) return totals_table(result);
  return collections_table(result.collections, row_limit) + '\n' + totals_table(result);
}

std::string sim_json(const sim::Result& result, const sim::CacheResult* cache) {
  Json collections = Json::array();
  for (const sim::Collection& collection : result.collections)
    collections.push_back(collection_json(collection));
  return json_document(
      {
          {"gc", result.collector},
          {"heap_bytes", result.heap_bytes},
          {"settings", settings_json(result)},
          {"costs_ns", costs_json(result.costs)},
          {"outcome", sim::kOutcomeNames[raw(result.outcome)]},
          {"failure", result.failure.empty() ? Json() : Json(result.failure)},
          {"verified", result.verified},
          {"objects", result.objects},
          {"allocated_bytes", result.allocated_bytes},
          {"objects_at_end", result.objects_at_end},
          {"bytes_at_end", result.bytes_at_end},
          {"totals", totals_json(result.totals)},
          {"requests", result.requests ? sim_requests_json(*result.requests, result.costs) : Json()},
          {"cache", cache != nullptr ? cache_json(*cache) : Json()},
          {"collections", std::move(collections)},
      },
      result.ending);
}

std::string sim_csv(const sim::Result& result) {
  const Json columns = collection_json({});
  std::string text = csv_heading(columns);
  for (const sim::Collection& collection : result.collections)
    text += csv_row(columns, collection_json(collection));
  return text + csv_row(columns, with_work({{"kind", "total"},
                                            {"after_objects", result.objects},
                                            {"after_bytes", result.allocated_bytes},
                                            {"fragmentation", result.totals.max_fragmentation},
                                            {"pause_ms", result.totals.pause_ms}},
                                           result.totals.work));
}

std::string cache_text(const sim::CacheResult& cache) {
  Table table({{"Cache", Align::kLeft},
               {"Size"},
               {"Ways"},
               {"Program's accesses"},
               {"Misses"},
               {"Rate"},
               {"Collector's accesses"},
               {"Misses"},
               {"Rate"}});
  int number = 0;
  for (const auto& [shape, program, collector] : cache.levels) {
    std::vector<std::string> cells{fmt::format("L{}", ++number), format_bytes(shape.size),
                                   format_count(shape.ways)};
    for (const sim::CacheCounts& counts : {program, collector}) {
      cells.insert(cells.end(), {format_count(counts.accesses), format_count(counts.misses),
                                 fmt::format("{:.2f}%", 100 * counts.miss_rate())});
    }
    table.add(std::move(cells));
  }
  if (cache.merge_span == 0) return table.text();
  return table.text() + fmt::format(
                            "The trace merges repeated uses within {} of allocation, so the program's "
                            "accesses are too few and its\n"
                            "rates too high. Compare misses, or record with --unmerged.\n",
                            format_bytes(cache.merge_span));
}

}  // namespace heapwright::report
