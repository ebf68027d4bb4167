// A study as data: JSON and CSV for scripts, and what the page draws.

#include <fmt/format.h>

#include "heapwright/bench/installed.hpp"
#include "heapwright/report/bench.hpp"
#include "heapwright/report/bench_words.hpp"
#include "heapwright/report/csv.hpp"
#include "heapwright/report/json.hpp"

namespace heapwright::report {
namespace {

/// Counts and sizes that are whole are written so, and the rest to six figures.
Json study_number(std::optional<double> value) {
  if (!value || !std::isfinite(*value)) return {};
  if (*value == std::floor(*value) && std::abs(*value) < 1e15) return static_cast<std::int64_t>(*value);
  return std::stod(fmt::format("{:.6g}", *value));
}

Json interval_json(const bench::Estimate& estimate) {
  return estimate.low ? Json{study_number(estimate.low), study_number(estimate.high)} : Json();
}

Json judged_ratio_json(const std::optional<bench::Ratio>& ratio) {
  if (!ratio) return {};
  constexpr std::array kVerdicts{"noise", "lower", "higher", "too-few-runs"};
  return {{"ratio", study_number(ratio->estimate.value)},
          {"interval", interval_json(ratio->estimate)},
          {"verdict", kVerdicts[static_cast<std::size_t>(ratio->verdict)]}};
}

Json cell_json(const bench::Result& result) {
  const bench::Cell& cell = *result.cell;
  return {{"workload", cell.setup.workload},
          {"runtime", cell.setup.runtime},
          {"size", or_null(cell.setup.size)},
          {"threads", or_null(cell.setup.threads)},
          {"compressed_references", cell.setup.compressed_references},
          {"escape_analysis", cell.setup.escape_analysis},
          {"heap_multiple", cell.heap.relative() ? study_number(cell.heap.multiple) : Json()},
          {"heap_bytes", or_null(result.heap)}};
}

std::string_view study_outcome(const bench::Result& result) {
  return result.outcome ? name_of(*result.outcome) : "not-run";
}

/// What JSON and CSV share.
Json ending_json(const bench::Summary& summary, const bench::Result& result) {
  Json json = cell_json(result);
  json["min_heap_bytes"] = or_null(result.min_heap);
  json["limit_emulated"] = summary.plan.runtime(result.cell->setup.runtime).emulated_limit;
  json["outcome"] = study_outcome(result);
  json["failure"] = result.failure.empty() ? Json() : Json(result.failure);
  json["runs"] = result.samples.size();
  json["runs_finished"] = result.finished;
  return json;
}

Json study_result_json(const bench::Summary& summary, const bench::Result& result) {
  Json json = ending_json(summary, result);
  Json intervals = Json::object();
  for (std::size_t i = 0; i < bench::kMeasureCount; ++i) {
    const std::string key(bench::kMeasures[i].key);
    const std::optional<bench::Estimate>& mean = result.means[i];
    json[key] = mean ? study_number(mean->value) : Json();
    if (mean && mean->low) intervals[key] = interval_json(*mean);
  }
  json["intervals"] = std::move(intervals);
  json["against"] = nullptr;
  if (result.baseline != nullptr) {
    json["against"] = {{"series", result.baseline->series},
                       {"wall_s", judged_ratio_json(result.wall_ratio)},
                       {"cpu_s", judged_ratio_json(result.cpu_ratio)}};
  }
  json["series"] = result.series;
  json["command"] = result.samples.empty() ? Json() : Json(result.samples[0].invocation->command);
  return json;
}

Json claim_json(const bench::Finding& finding) {
  constexpr std::array kVerdicts{"none",          "holds",        "does-not-hold", "noise",
                                 "too-few-cores", "not-measured", "too-few-runs"};
  const std::optional<bench::Estimate>& estimate = finding.estimate;
  return {{"topic", finding.claim->topic},
          {"text", finding.claim->text},
          {"measure", finding.claim->measure},
          {"runtime", finding.runtime},
          {"value", estimate ? study_number(estimate->value) : Json()},
          {"interval", estimate ? interval_json(*estimate) : Json()},
          {"range", estimate ? Json{study_number(finding.least), study_number(finding.most)} : Json()},
          {"cells", finding.cells},
          {"cells_left_out", finding.left_out},
          {"published", or_null(finding.published)},
          {"verdict", kVerdicts[static_cast<std::size_t>(finding.verdict)]}};
}

/// A stored record, whose keys are a promise already.
Json stored_json(const std::string& line) {
  Json json = Json::parse(line);
  json.erase("record");
  return json;
}

/// All rows have the keys of the first.
class StudyCsv {
 public:
  void add(const Json& row) {
    std::vector<std::string> keys;
    std::vector<std::string> cells;
    for (const auto& [key, value] : row.get_ref<const Json::object_t&>()) {
      keys.push_back(key);
      cells.push_back(value.is_string() ? csv_cell(value.get<std::string>())
                      : value.is_null() ? ""
                                        : value.dump());
    }
    if (text.empty()) text = fmt::format("{}\n", fmt::join(keys, ","));
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }

  std::string text;
};

void add_estimate_cells(Json& row, const std::string& key, const bench::Estimate* estimate) {
  row[key] = estimate != nullptr ? study_number(estimate->value) : Json();
  row[key + "_low"] = estimate != nullptr ? study_number(estimate->low) : Json();
  row[key + "_high"] = estimate != nullptr ? study_number(estimate->high) : Json();
}

void add_ratio_cells(Json& row, const std::string& key, const std::optional<bench::Ratio>& ratio) {
  add_estimate_cells(row, key + "_ratio", ratio ? &ratio->estimate : nullptr);
  row[key + "_verdict"] = judged_ratio_json(ratio)["verdict"];
}

Json change_json(const bench::Change& change) {
  Json json = cell_json(*change.after);
  json["heap_bytes_before"] = or_null(change.before->heap);
  json["outcome_before"] = study_outcome(*change.before);
  json["outcome_after"] = study_outcome(*change.after);
  return json;
}

Json mean_json(const bench::Result& result, bench::Measure measure) {
  return result.means[measure] ? study_number(result.means[measure]->value) : Json();
}

Json study_tables_json(const std::vector<StudyTable>& tables) {
  Json json = Json::array();
  for (const auto& [title, headings, rows, text_columns] : tables) {
    json.push_back(
        {{"title", title}, {"headings", headings}, {"rows", rows}, {"text_columns", text_columns}});
  }
  return json;
}

Json study_curve_json(const bench::Curve& curve) {
  Json json = Json::array();
  for (const auto& [x, y] : curve) json.push_back({study_number(x), study_number(y)});
  return json;
}

Json study_point_json(const bench::Result& result) {
  Json json = cell_json(result);
  json["series"] = result.series;
  json["subject"] = subject_of(result);
  json["heap_label"] = bench::label_of(result.cell->heap);
  json["outcome"] = outcome_text(result);
  Json& means = json["means"] = Json::object();
  for (std::size_t i = 0; i < bench::kMeasureCount; ++i) {
    const std::optional<bench::Estimate>& mean = result.means[i];
    if (!mean) continue;
    means[std::string(bench::kMeasures[i].key)] = {study_number(mean->value), study_number(mean->low),
                                                   study_number(mean->high)};
  }
  json["pauses"] = study_curve_json(pause_distribution(result));
  json["latency"] = study_curve_json(latency_distribution(result, false));
  json["metered"] = study_curve_json(latency_distribution(result, true));
  json["utilization"] = study_curve_json(utilization_curve(result));
  json["command"] =
      result.samples.empty() ? "" : fmt::format("{}", fmt::join(result.samples[0].invocation->command, " "));
  return json;
}

Json study_facts_json(const bench::Summary& summary) {
  Json json = Json::array();
  for (const auto& [label, value] : study_facts(summary)) json.push_back(Json::array({label, value}));
  return json;
}

Chapter study_chapter_of(const char* key, const Json& json) {
  return {key, json.dump(-1, ' ', false, Json::error_handler_t::replace)};
}

}  // namespace

std::string study_json(const bench::Summary& summary) {
  Json plan = stored_json(line_of(summary.plan));
  Json json{{"title", summary.plan.title},
            {"complete", summary.runs_left == 0},
            {"runs_done", summary.runs_done},
            {"runs_left", summary.runs_left}};
  for (const char* key : {"method", "workloads", "runtimes"}) json[key] = std::move(plan[key]);
  for (const char* key : {"sessions", "min_heaps", "results", "claims"}) json[key] = Json::array();
  for (const bench::Session& session : summary.records.sessions)
    json["sessions"].push_back(stored_json(line_of(session)));
  for (const auto& [contenders, minimum] : summary.records.minima)
    json["min_heaps"].push_back(stored_json(line_of(minimum)));
  for (const bench::Result& result : summary.results)
    json["results"].push_back(study_result_json(summary, result));
  for (const bench::Finding& finding : test_claims(summary)) json["claims"].push_back(claim_json(finding));
  json["caveats"] = study_caveats(summary);
  return json_document(json);
}

std::string study_csv(const bench::Summary& summary) {
  StudyCsv csv;
  for (const bench::Result& result : summary.results) {
    Json row = ending_json(summary, result);
    row["against"] = result.baseline != nullptr ? Json(result.baseline->series) : Json();
    add_ratio_cells(row, "wall_s", result.wall_ratio);
    add_ratio_cells(row, "cpu_s", result.cpu_ratio);
    for (std::size_t i = 0; i < bench::kMeasureCount; ++i) {
      add_estimate_cells(row, std::string(bench::kMeasures[i].key),
                         result.means[i] ? &*result.means[i] : nullptr);
    }
    csv.add(row);
  }
  return csv.text;
}

std::string study_runs_csv(const bench::Summary& summary) {
  StudyCsv csv;
  for (const bench::Result& result : summary.results) {
    for (const auto& [invocation, figures] : result.samples) {
      Json row = cell_json(result);
      row["round"] = invocation->round;
      row["host"] = invocation->host;
      row["outcome"] = name_of(invocation->outcome);
      for (std::size_t i = 0; i < figures.size(); ++i)
        row[std::string(bench::kMeasures[i].key)] = study_number(figures[i]);
      csv.add(row);
    }
  }
  return csv.text;
}

Chapter study_chapter(const bench::Summary& summary) {
  constexpr std::array kUnits{"s", "ms", "bytes", "count", "share", "ratio"};
  Json measures = Json::array();
  for (const auto& [key, label, unit] : bench::kMeasures) {
    measures.push_back({{"key", key}, {"label", label}, {"unit", kUnits[static_cast<std::size_t>(unit)]}});
  }
  Json cells = Json::array();
  for (const bench::Result& result : summary.results) cells.push_back(study_point_json(result));
  return study_chapter_of("bench", {{"measures", std::move(measures)},
                                    {"cells", std::move(cells)},
                                    {"results", study_tables_json(result_tables(summary))},
                                    {"claims", study_tables_json(finding_tables(test_claims(summary)))},
                                    {"failures", study_failures(summary)},
                                    {"caveats", study_caveats(summary)},
                                    {"facts", study_facts_json(summary)}});
}

std::string changes_json(const bench::Changes& changes) {
  Json cells = Json::array();
  for (const bench::Change& change : changes.cells) {
    Json json = change_json(change);
    for (std::size_t i = 0; i < bench::kCompared.size(); ++i) {
      const bench::Measure measure = bench::kCompared[i];
      Json figures{{"before", mean_json(*change.before, measure)},
                   {"after", mean_json(*change.after, measure)},
                   {"ratio", nullptr},
                   {"interval", nullptr},
                   {"verdict", nullptr}};
      if (change.ratios[i]) figures.update(judged_ratio_json(change.ratios[i]));
      json[std::string(bench::kMeasures[measure].key)] = std::move(figures);
    }
    cells.push_back(std::move(json));
  }
  return json_document({{"changes", std::move(cells)}, {"notes", change_notes(changes)}});
}

std::string changes_csv(const bench::Changes& changes) {
  StudyCsv csv;
  for (const bench::Change& change : changes.cells) {
    Json row = change_json(change);
    for (std::size_t i = 0; i < bench::kCompared.size(); ++i) {
      const std::string key(bench::kMeasures[bench::kCompared[i]].key);
      row[key + "_before"] = mean_json(*change.before, bench::kCompared[i]);
      row[key + "_after"] = mean_json(*change.after, bench::kCompared[i]);
      add_ratio_cells(row, key, change.ratios[i]);
    }
    csv.add(row);
  }
  return csv.text;
}

Chapter changes_chapter(const bench::Changes& changes) {
  Json ratios = Json::array();  // For each table, those of its rows.
  for (std::size_t i = 0; i < bench::kCompared.size(); ++i) {
    Json rows = Json::array();
    for (const bench::Change& change : changes.cells) {
      if (is_change_shown(change, i)) rows.push_back(judged_ratio_json(change.ratios[i]));
    }
    if (!rows.empty()) ratios.push_back(std::move(rows));
  }
  return study_chapter_of("bench_changes", {{"notes", change_notes(changes)},
                                            {"tables", study_tables_json(change_tables(changes))},
                                            {"ratios", std::move(ratios)},
                                            {"before", study_facts_json(changes.before)},
                                            {"after", study_facts_json(changes.after)}});
}

std::string installations_json(std::span<const bench::Installation> runtimes,
                               std::span<const std::string> jdks) {
  Json list = Json::array();
  for (const auto& [runtime, toolchain, problem] : runtimes) {
    list.push_back({{"name", runtime.name},
                    {"language", runtime.language},
                    {"installed", toolchain.has_value()},
                    {"version", toolchain ? Json(runtime.version) : Json()},
                    {"program", toolchain ? Json(toolchain->program.string()) : Json()},
                    {"limit_emulated", runtime.emulated_limit},
                    {"problem", toolchain ? Json() : Json(problem)}});
  }
  return json_document({{"runtimes", std::move(list)}, {"jdks", std::vector(jdks.begin(), jdks.end())}});
}

}  // namespace heapwright::report
