// A GC log as data: JSON and CSV for scripts, and what the page draws.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/report/csv.hpp"
#include "heapwright/report/gclog_words.hpp"
#include "heapwright/report/json.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

using gclog::Durations;
using gclog::Figures;
using gclog::PauseKind;
using gclog::Run;

// These keep the chapter within its limit.
constexpr std::size_t kChartedRuns = 6;
constexpr std::size_t kPointsInAll = 2400;  // Of each kind of chart.
constexpr std::size_t kPredictedPoints = 800;
constexpr std::size_t kLongestFlags = 2000;

/// Without the noise of binary sums. No log is finer than a nanosecond.
double tidy(double value, double scale = 1e6) { return std::round(value * scale) / scale; }
Json tidy(const std::optional<double>& value, double scale = 1e6) {
  return value ? Json(tidy(*value, scale)) : Json();
}

Json text_or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

Json durations_json(const Durations& durations, Json json = Json::object()) {
  const auto known = [&](double ms) { return durations.count > 0 ? Json(tidy(ms)) : Json(); };
  json.emplace("count", durations.count);
  json["total_ms"] = durations.count > 0 || json["count"] == 0 ? Json(tidy(durations.total_ms)) : Json();
  json["max_ms"] = known(durations.max_ms);
  for (std::size_t i = 0; i < Durations::kPerMille.size(); ++i) {
    const unsigned rank = Durations::kPerMille[i];
    json[fmt::format("p{}_ms", rank % 10 == 0 ? rank / 10 : rank)] = known(durations.percentiles_ms[i]);
  }
  return json;
}

Json group_json(const gclog::Group& group) {
  return durations_json(group.durations, {{"name", group.name}, {"count", group.count}});
}

Json heap_after_json(const std::optional<gclog::HeapAfter>& heap) {
  if (!heap) return {};
  return {{"min_bytes", heap->least},
          {"median_bytes", heap->median},
          {"max_bytes", heap->most},
          {"last_bytes", heap->last}};
}

Json collector_json(const Figures& figures) {
  if (figures.collectors.empty()) return {};
  return figures.collectors.size() == 1 ? name_of(figures.collectors[0]) : "several";
}

void add_figures(Json& json, const Figures& figures) {
  const auto if_paused = [&](std::uint64_t count) { return figures.pauses ? Json(count) : Json(); };
  json["cycle_count"] = figures.cycle_count;
  json["elapsed_s"] = tidy(figures.elapsed_s);
  const Json pauses = durations_json(figures.pauses.value_or(Durations()));
  for (const auto& [key, value] : pauses.items()) json["pause_" + key] = figures.pauses ? value : Json();
  json["stopped_ms"] = tidy(figures.stopped_ms);
  json["throughput"] = tidy(figures.throughput, 1e9);
  json["minor_collections"] = if_paused(figures.minor_collections);
  json["full_collections"] = if_paused(figures.full_collections);
  json["evacuation_failures"] = if_paused(figures.evacuation_failures);
  json["allocation_stalls"] = figures.allocation_stalls ? durations_json(*figures.allocation_stalls) : Json();
  json["relocation_stalls"] = figures.relocation_stalls ? durations_json(*figures.relocation_stalls) : Json();
  json["assist_ms"] = tidy(figures.assist_ms);
  json["safepoints"] = nullptr;
  if (const auto& stops = figures.safepoints) {
    json["safepoints"] = {{"count", stops->count},
                          {"total_ms", tidy(stops->total_ms)},
                          {"max_ms", tidy(stops->max_ms)},
                          {"max_reaching_ms", tidy(stops->max_reaching_ms)}};
  }
  json["max_heap_bytes"] = or_null(figures.max_heap);
  json["peak_used_bytes"] = or_null(figures.peak_used);
  json["heap_after"] = heap_after_json(figures.heap_after);
  json["heap_after_full"] = heap_after_json(figures.heap_after_full);
  json["allocated_bytes"] = or_null(figures.allocated);
  json["allocated_is_lower_bound"] = figures.allocated ? Json(figures.allocated_is_lower_bound) : Json();
  json["allocated_bytes_per_s"] = tidy(figures.allocation_rate, 1);
  json["promoted_bytes"] = or_null(figures.promoted);
  json["unfinished_pauses"] = figures.unfinished;
  json["missing_collections"] = figures.missing;
}

Json run_json(const Run& run) {
  const Figures figures = gclog::figures_of({&run, 1});
  Json json{{"files", run.files},
            {"format", name_of(run.format)},
            {"collector", collector_json(figures)},
            {"generational", run.generational ? Json(true) : Json()},
            {"version", or_null(run.version)},
            {"cpus", or_null(run.cpus)},
            {"from_start", run.from_start},
            {"begin_s", tidy(run.begin_s)},
            {"end_s", tidy(run.end_s)},
            {"begin_unix_s", tidy(run.begin_date, 1e3)}};
  add_figures(json, figures);
  return json;
}

/// One point of a chart.
struct Mark {
  double x = 0;
  double ms = 0;
  PauseKind kind = PauseKind::kOther;
  std::string_view name;
  std::string_view cause;
};

/// Which of `spans` equal parts of the range holds `x`.
std::size_t span_of(double x, double least, double most, std::size_t spans) {
  if (most <= least) return 0;
  return std::min(spans - 1,
                  static_cast<std::size_t>((x - least) / (most - least) * static_cast<double>(spans)));
}

/// At most `limit`: the longest of each kind in each span of the axis, so that no outlier is lost.
std::vector<Mark> thinned(std::vector<Mark> marks, std::size_t limit) {
  std::ranges::stable_sort(marks, {}, &Mark::x);
  if (marks.size() <= limit) return marks;
  std::map<PauseKind, std::vector<const Mark*>> longest;
  for (const Mark& mark : marks) longest[mark.kind];
  const std::size_t spans = limit / longest.size();
  for (auto& [kind, row] : longest) row.resize(spans);
  for (const Mark& mark : marks) {
    const Mark*& kept = longest[mark.kind][span_of(mark.x, marks.front().x, marks.back().x, spans)];
    if (kept == nullptr || kept->ms < mark.ms) kept = &mark;
  }
  std::vector<Mark> few;
  for (const auto& [kind, row] : longest) {
    for (const Mark* mark : row) {
      if (mark != nullptr) few.push_back(*mark);
    }
  }
  std::ranges::stable_sort(few, {}, &Mark::x);
  return few;
}

Json marks_json(std::vector<Mark> all, std::size_t limit) {
  constexpr std::size_t kMostLabels = 40;
  const std::size_t count = all.size();
  const std::vector<Mark> marks = thinned(std::move(all), limit);
  std::vector<std::string> labels;
  const auto label = [&labels](const Mark& mark) {
    const std::string text =
        shortened(to_utf8(fmt::format("{}{}{}", mark.name, mark.cause.empty() ? "" : ": ", mark.cause)), 80);
    if (labels.size() < kMostLabels && std::ranges::count(labels, text) == 0) labels.push_back(text);
    return std::ranges::find(labels, text) - labels.begin();
  };
  Json json{{"count", count},
            {"x", array_of(marks, [](const Mark& mark) { return tidy(mark.x, 1e4); })},
            {"ms", array_of(marks, [](const Mark& mark) { return tidy(mark.ms, 1e3); })},
            {"kind", array_of(marks, [](const Mark& mark) { return static_cast<int>(mark.kind); })},
            {"label", array_of(marks, label)}};
  json["labels"] = labels;
  return json;
}

/// At most `limit`: the highest and the lowest of each stretch, in kilobytes.
Json heap_json(std::span<const gclog::HeapSample> all, std::size_t limit) {
  std::vector<gclog::HeapSample> samples;
  const std::size_t stretch = all.size() <= limit ? 1 : all.size() / (limit / 2) + 1;
  for (std::size_t i = 0; i < all.size(); i += stretch) {
    const auto part = all.subspan(i, std::min(stretch, all.size() - i));
    const auto high = std::ranges::max_element(part, {}, [](const auto& one) { return one.used.before; });
    const auto low = std::ranges::min_element(part, {}, [](const auto& one) { return one.used.after; });
    samples.push_back(*std::min(high, low));
    if (high != low) samples.push_back(*std::max(high, low));
  }
  const bool timed = !samples.empty() &&
                     std::ranges::any_of(samples, [](const auto& one) { return one.time_s.has_value(); });
  double latest = 0;  // A chart's axis cannot go back, and a cut line may have lost its time.
  const auto time = [&latest](const auto& one) {
    return latest = std::max(latest, tidy(one.time_s.value_or(0), 1e3));
  };
  return {{"count", all.size()},
          {"seconds", timed ? array_of(samples, time) : Json()},
          {"clock", array_of(samples, [](const auto& one) { return one.clock / kKiB; })},
          {"before", array_of(samples, [](const auto& one) { return one.used.before / kKiB; })},
          {"after", array_of(samples, [](const auto& one) { return one.used.after / kKiB; })},
          {"capacity", array_of(samples, [](const auto& one) { return one.capacity.value_or(0) / kKiB; })}};
}

Json charted_run_json(const Run& run, std::size_t index, std::size_t limit) {
  std::vector<Mark> pauses;
  for (const gclog::Pause& pause : run.pauses) {
    if (run.end_s && !pause.start_s) continue;
    const PauseKind kind = pause.name.starts_with("Degenerated") ? PauseKind::kFull : pause.kind;
    pauses.push_back({pause.start_s.value_or(static_cast<double>(pauses.size() + 1)), pause.duration_ms, kind,
                      pause.name, pause.cause});
  }
  std::vector<Mark> stalls;
  for (const gclog::Stall& stall : run.stalls) {
    if (run.end_s && !stall.start_s) continue;
    stalls.push_back({stall.start_s.value_or(static_cast<double>(stalls.size() + 1)), stall.duration_ms,
                      PauseKind::kOther, stall.relocation ? "Relocation stall" : "Allocation stall"});
  }
  return {{"number", index + 1},
          {"span", run.end_s ? Json::array({tidy(run.begin_s), tidy(run.end_s)}) : Json()},
          {"max_heap", or_null(run.max_heap)},
          {"heap", heap_json(run.heap, limit)},
          {"pauses", marks_json(std::move(pauses), limit)},
          {"stalls", marks_json(std::move(stalls), limit / 4)}};
}

/// Those with most collections, in their order.
Json charted_runs_json(const GcLog& log) {
  std::vector<std::size_t> chosen;
  for (std::size_t i = 0; i < log.runs.size(); ++i) {
    const Run& run = log.runs[i];
    if (!run.heap.empty() || !run.pauses.empty() || !run.stalls.empty()) chosen.push_back(i);
  }
  std::ranges::stable_sort(chosen, std::greater(), [&](std::size_t i) { return log.runs[i].cycle_count; });
  chosen.resize(std::min(chosen.size(), kChartedRuns));
  std::ranges::sort(chosen);
  return array_of(
      chosen, [&](std::size_t i) { return charted_run_json(log.runs[i], i, kPointsInAll / chosen.size()); });
}

Json table_json(const LogTable& table) { return {{"headings", table.headings}, {"rows", table.rows}}; }

Json prediction_json(const GcLog& log) {
  const SavedPrediction& prediction = *log.prediction;
  std::vector<gclog::HeapSample> predicted;
  for (const auto& collection : prediction.collections)
    predicted.push_back({{}, collection.clock, collection.used});
  return {{"flags", shortened(prediction.flags, kLongestFlags)},
          {"table", table_json(prediction_table(log))},
          {"caveats", prediction_caveats(log)},
          {"max_heap", or_null(prediction.heap)},
          {"predicted", heap_json(predicted, kPredictedPoints)},
          {"logged", heap_json(log.runs[log.compared].heap, kPredictedPoints)}};
}

Json headlines_json(const Figures& figures) {
  const auto headline = [](std::string_view label, const std::string& value, const std::string& detail) {
    return Json::array({label, value, detail});
  };
  const Durations pauses = figures.pauses.value_or(Durations());
  Json all = Json::array();
  if (figures.throughput) {
    all.push_back(headline("Throughput", format_throughput(*figures.throughput),
                           "stopped for " + format_span(*figures.stopped_ms)));
  }
  if (pauses.count > 0) {
    all.push_back(headline("Longest pause", format_span(pauses.max_ms),
                           "median " + format_span(pauses.percentiles_ms[0])));
  }
  if (const auto& stalls = figures.allocation_stalls; stalls && stalls->count > 0) {
    all.push_back(
        headline("Allocation stalls", format_span(stalls->total_ms), counted(stalls->count, "stall")));
  }
  if (const auto& heap = figures.heap_after) {
    all.push_back(headline("Heap after a collection", format_bytes(heap->median),
                           "median; at most " + format_bytes(heap->most)));
  }
  return all;
}

/// Reads the members of one object of a prediction.
class Members {
 public:
  Members(const Json& object, std::string place) : object_(object), place_(std::move(place)) {}

  [[nodiscard]] std::optional<double> number(const char* key) const {
    const auto found = object_.find(key);
    if (found == object_.end() || found->is_null()) return std::nullopt;
    if (!found->is_number() || *found < 0 || *found > 0x1p62) refuse(key, "a number from 0 up");
    return found->get<double>();
  }
  [[nodiscard]] std::optional<std::uint64_t> whole(const char* key) const {
    const auto value = number(key);
    return value ? std::optional(static_cast<std::uint64_t>(*value)) : std::nullopt;
  }
  [[nodiscard]] std::uint64_t required(const char* key) const {
    const auto value = whole(key);
    if (!value) refuse(key, "a number");
    return *value;
  }
  [[nodiscard]] std::string text(const char* key) const {
    const auto found = object_.find(key);
    if (found == object_.end() || !found->is_string()) refuse(key, "a string");
    return found->get<std::string>();
  }
  [[nodiscard]] const Json& list(const char* key) const {
    static const Json empty = Json::array();
    const auto found = object_.find(key);
    if (found != object_.end() && !found->is_array()) refuse(key, "an array");
    return found != object_.end() ? *found : empty;
  }

  [[noreturn]] void refuse(std::string_view key, std::string_view expected) const {
    fail("{}{} should be {}, as in the output of 'heapwright predict --json'", place_, key, expected);
  }

 private:
  const Json& object_;
  std::string place_;
};

}  // namespace

SavedPrediction read_prediction(const std::filesystem::path& path) {
  Json json;
  try {
    json = Json::parse(read_file(path, 256 * kMiB, "a prediction"), nullptr, true, /*ignore_comments=*/true);
  } catch (const Json::parse_error& error) {
    fail("{}: this is not the output of 'heapwright predict --json': its JSON breaks at byte {}",
         path.string(), error.byte);
  } catch (const Json::out_of_range&) {
    fail("{}: a number in it is too large", path.string());
  }
  const Members top(json, path.string() + ": ");
  SavedPrediction prediction{.collector = top.text("collector"),
                             .outcome = top.text("outcome"),
                             .minor_collections = top.required("minor_collections"),
                             .full_collections = top.required("full_collections"),
                             .heap = top.whole("heap_bytes"),
                             .allocated = top.whole("allocated_bytes"),
                             .promoted = top.whole("promoted_bytes"),
                             .pause_total_ms = top.number("pause_total_ms"),
                             .pause_max_ms = top.number("pause_max_ms")};
  for (const Json& flag : top.list("flags")) {
    if (!flag.is_string()) top.refuse("flags", "an array of strings");
    prediction.flags.append(prediction.flags.empty() ? "" : " ").append(flag.get<std::string>());
  }
  std::vector<SavedPrediction::Collection>& all = prediction.collections;
  for (const Json& entry : top.list("collections")) {
    const Members one(entry, fmt::format("{}: collections[{}].", path.string(), all.size()));
    const Bytes clock = one.required("clock");
    if (!all.empty() && clock < all.back().clock) one.refuse("clock", "no less than the one before");
    all.push_back({clock, {one.required("before_bytes"), one.required("after_bytes")}});
  }
  return prediction;
}

GcLog::GcLog(std::vector<Run> all, std::optional<SavedPrediction> predicted)
    : runs(std::move(all)),
      figures(gclog::figures_of(runs)),
      prediction(std::move(predicted)),
      compared(runs.size() - 1) {
  for (std::size_t i = 0; prediction && i < runs.size(); ++i) {
    if (runs[i].collector && name_of(*runs[i].collector) == prediction->collector) compared = i;
  }
}

std::string gclog_json(const GcLog& log) {
  const Figures& figures = log.figures;
  Json json{{"collector", collector_json(figures)}, {"runs", log.runs.size()}};
  add_figures(json, figures);
  json["min_utilization"] = array_of(figures.utilization, [](const gclog::Utilization& worst) {
    return Json{{"window_ms", worst.window_ms}, {"share", tidy(worst.share)}};
  });
  json["pause_groups"] = array_of(figures.pause_groups, group_json);
  json["concurrent_groups"] = array_of(figures.cycle_groups, group_json);
  json["causes"] = array_of(figures.causes, [&](const gclog::Cause& cause) {
    return Json{{"cause", cause.name},
                {"collections", cause.collections},
                {"pause_total_ms", figures.pauses ? Json(tidy(cause.pause_ms)) : Json()}};
  });
  json["longest_pauses"] = array_of(figures.longest, [](const gclog::LongPause& one) {
    return Json{{"run", one.run + 1},
                {"name", one.pause.name},
                {"cause", text_or_null(one.pause.cause)},
                {"start_s", tidy(one.pause.start_s)},
                {"duration_ms", tidy(one.pause.duration_ms)}};
  });
  json["findings"] = log_findings(log);
  json["warnings"] = log_caveats(log);
  json["each_run"] = array_of(log.runs, run_json);
  if (log.prediction) {
    Json& comparison =
        json["comparison"] = {{"run", log.compared + 1}, {"warnings", prediction_caveats(log)}};
    for (const Compared& row : compare_prediction(log)) {
      comparison[std::string(row.key)] = {{"predicted", tidy(row.predicted)}, {"logged", tidy(row.logged)}};
    }
  }
  return json_document(json);
}

void write_pauses_csv(const GcLog& log, const std::function<void(std::string_view)>& write) {
  constexpr std::size_t kBatch = 1 << 16;
  const auto cell = [](const auto& value) { return value ? fmt::to_string(*value) : ""; };
  std::string text =
      "run,start_s,duration_ms,kind,name,cause,nested,before_bytes,after_bytes,capacity_bytes\n";
  for (std::size_t run = 0; run < log.runs.size(); ++run) {
    for (const gclog::Pause& pause : log.runs[run].pauses) {
      text += fmt::format("{},{},{},{},{},{},{:d},{},{}\n", run + 1,
                          pause.start_s ? fmt::format("{:.6f}", *pause.start_s) : "", tidy(pause.duration_ms),
                          name_of(pause.kind), csv_cell(pause.name), csv_cell(pause.cause), pause.nested,
                          pause.heap ? fmt::format("{},{}", pause.heap->before, pause.heap->after) : ",",
                          cell(pause.capacity));
      if (text.size() < kBatch) continue;
      write(text);
      text.clear();
    }
  }
  write(text);
}

Chapter gclog_chapter(const GcLog& log) {
  const Json json{{"headlines", headlines_json(log.figures)},
                  {"facts", array_of(log_facts(log),
                                     [](const auto& fact) {
                                       return Json::array({fact.first, fact.second});
                                     })},
                  {"findings", log_findings(log)},
                  {"caveats", log_caveats(log)},
                  {"tables", array_of(log_tables(log), table_json)},
                  {"run_count", log.runs.size()},
                  {"runs", charted_runs_json(log)},
                  {"prediction", log.prediction ? prediction_json(log) : Json()}};
  return {"gclog", json.dump(-1, ' ', false, Json::error_handler_t::replace), {log_summary(log)}};
}

}  // namespace heapwright::report
