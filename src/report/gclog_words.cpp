#include "heapwright/report/gclog_words.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "heapwright/base/text.hpp"
#include "heapwright/report/table.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

using gclog::Collector;
using gclog::Durations;
using gclog::Figures;
using gclog::Run;

constexpr std::size_t kMostRows = 20;
constexpr std::size_t kLongestName = 200;
constexpr const char* kUnknown = "unknown";

std::string log_name(std::string_view name) { return shortened(to_utf8(name), kLongestName); }

template <typename T, typename Format>
std::string or_unknown(const std::optional<T>& value, Format format) {
  return value ? format(*value) : kUnknown;
}

std::string format_seconds(double seconds) { return format_span(1000 * seconds); }

std::string format_date(double seconds) {
  return fmt::format("{:%Y-%m-%d %H:%M:%S} UTC", fmt::gmtime(static_cast<std::time_t>(seconds)));
}

std::string collectors_of(std::span<const Run> runs) {
  constexpr std::array kTitles{"Serial", "Parallel", "G1", "CMS", "ZGC", "Shenandoah", "Epsilon", "Go", "V8"};
  std::vector<std::string> titles;
  for (const Run& run : runs) {
    if (!run.collector) continue;
    const std::string title = fmt::format("{}{}", kTitles.at(static_cast<std::size_t>(*run.collector)),
                                          run.generational ? " (generational)" : "");
    if (std::ranges::count(titles, title) == 0) titles.push_back(title);
  }
  return titles.empty() ? kUnknown : fmt::to_string(fmt::join(titles, ", "));
}

std::string describe(const Durations& durations) {
  if (durations.count == 0) return "none";
  return fmt::format("{}, {} in all, the longest {}", format_count(durations.count),
                     format_span(durations.total_ms), format_span(durations.max_ms));
}

std::string describe(const gclog::HeapAfter& heap) {
  if (heap.least == heap.most) return format_bytes(heap.last);
  return fmt::format("{} to {}, median {}, last {}", format_bytes(heap.least), format_bytes(heap.most),
                     format_bytes(heap.median), format_bytes(heap.last));
}

std::string_view assist_label(const Figures& figures) {
  if (figures.collectors == std::vector{Collector::kGo}) return "Mark assists (CPU)";
  if (figures.collectors == std::vector{Collector::kV8}) return "Incremental marking";
  return figures.collectors == std::vector{Collector::kShenandoah} ? "Pacing" : "Pacing and assists";
}

std::vector<std::string> durations_row(std::string_view name, std::uint64_t count,
                                       const Durations& durations) {
  std::vector<std::string> row{log_name(name), format_count(count)};
  const auto& [p50, p90, p95, p99, p999] = durations.percentiles_ms;
  for (const double ms : {durations.total_ms, p50, p90, p99, p999, durations.max_ms}) {
    row.push_back(durations.count > 0 ? format_span(ms) : "-");
  }
  return row;
}

LogTable groups_table(std::string title, const std::vector<gclog::Group>& groups) {
  LogTable table{{std::move(title), "Count", "Total", "Median", "90%", "99%", "99.9%", "Longest"}};
  for (const gclog::Group& group : std::span(groups).first(std::min(groups.size(), kMostRows))) {
    table.rows.push_back(durations_row(group.name, group.count, group.durations));
  }
  return table;
}

LogTable causes_table(const Figures& figures) {
  LogTable table{{"Cause", "Collections", "Pauses"}};
  for (const auto& [name, collections, pause_ms] : figures.causes) {
    if (table.rows.size() == kMostRows) break;
    table.rows.push_back(
        {log_name(name), format_count(collections), figures.pauses ? format_span(pause_ms) : "-"});
  }
  return table;
}

LogTable longest_table(const GcLog& log) {
  LogTable table{{"Longest pauses", "At", "Heap", "Pause"}};
  for (const auto& [run, pause] : log.figures.longest) {
    std::string at = pause.start_s ? fmt::format("{:.3f} s", *pause.start_s) : "-";
    if (log.runs.size() > 1) at = fmt::format("run {}, {}", run + 1, at);
    const auto heap = pause.heap.value_or(gclog::Change());
    table.rows.push_back(
        {log_name(pause.name) + (pause.cause.empty() ? "" : ": " + log_name(pause.cause)), at,
         pause.heap ? fmt::format("{} → {}", format_bytes(heap.before), format_bytes(heap.after)) : "-",
         format_span(pause.duration_ms)});
  }
  return table;
}

LogTable runs_table(const GcLog& log) {
  LogTable table{{"Run", "Collector", "Elapsed", "Collections", "Stopped", "Longest", "Throughput"}};
  if (log.runs.size() == 1) return table;
  for (std::size_t i = log.runs.size() - std::min(log.runs.size(), kMostRows); i < log.runs.size(); ++i) {
    const Run& run = log.runs[i];
    const Figures figures = gclog::figures_of({&run, 1});
    const std::string file = log_name(std::filesystem::path(run.files.front()).filename().string());
    table.rows.push_back({fmt::format("{}: {}", i + 1, run.begin_date ? format_date(*run.begin_date) : file),
                          collectors_of({&run, 1}), or_unknown(figures.elapsed_s, format_seconds),
                          format_count(run.cycle_count), or_unknown(figures.stopped_ms, format_span),
                          figures.longest.empty() ? "-" : format_span(figures.longest[0].pause.duration_ms),
                          or_unknown(figures.throughput, format_throughput)});
  }
  return table;
}

gclog::Cause cause_named(const Figures& figures, std::string_view name) {
  const auto found = std::ranges::find(figures.causes, name, &gclog::Cause::name);
  return found != figures.causes.end() ? *found : gclog::Cause();
}

/// Stops of the whole program in which a concurrent collector did what it had failed to do beside it.
Durations fallbacks(const GcLog& log) {
  std::vector<double> all_ms;
  for (const Run& run : log.runs) {
    const bool avoids_them = run.collector == Collector::kG1 || run.collector == Collector::kCms ||
                             run.collector == Collector::kShenandoah;
    for (const gclog::Pause& pause : run.pauses) {
      const bool is_whole = pause.kind == gclog::PauseKind::kFull || pause.name.starts_with("Degenerated");
      const bool for_room = pause.cause.ends_with(" Failure") || pause.cause.starts_with("G1 ");
      if (avoids_them && is_whole && for_room) all_ms.push_back(pause.duration_ms);
    }
  }
  return Durations(std::move(all_ms));
}

std::string text_of(const LogTable& source) {
  std::vector<Column> columns;
  for (const std::string& heading : source.headings) {
    columns.push_back({heading, columns.empty() ? Align::kLeft : Align::kRight});
  }
  Table table(columns);
  for (const auto& row : source.rows) table.add(row);
  return '\n' + table.text();
}

std::string text_of(const std::vector<std::string>& sentences) {
  return sentences.empty() ? "" : fmt::format("\n{}\n", fmt::join(sentences, "\n"));
}

template <typename T>
std::optional<double> real(const std::optional<T>& value) {
  return value ? std::optional(static_cast<double>(*value)) : std::nullopt;
}

}  // namespace

std::string format_span(double ms) {
  const auto three_figures = [](double value) {
    return value < 0.9995 ? 3 : value < 9.995 ? 2 : value < 99.95 ? 1 : 0;
  };
  if (ms == 0) return "0 ms";
  if (ms < 999.5) return fmt::format("{:.{}f} ms", ms, three_figures(ms));
  if (ms < 59950) return fmt::format("{:.{}f} s", ms / 1000, three_figures(ms / 1000));
  const double seconds = std::round(ms / 1000);
  if (seconds < 3600)
    return fmt::format("{:.0f} min {:.0f} s", std::floor(seconds / 60), std::fmod(seconds, 60));
  const double minutes = std::round(seconds / 60);
  return fmt::format("{:.0f} h {:.0f} min", std::floor(minutes / 60), std::fmod(minutes, 60));
}

std::string format_throughput(double share) {
  return share > 0.9999 && share < 1 ? ">99.99%" : fmt::format("{:.2f}%", 100 * share);
}

std::vector<std::pair<std::string, std::string>> log_facts(const GcLog& log) {
  const Figures& figures = log.figures;
  std::vector<std::pair<std::string, std::string>> facts;
  const auto add = [&facts](std::string_view label, const auto& value, auto format) {
    if (value) facts.emplace_back(label, format(*value));
  };
  const auto described = [](const auto& value) { return describe(value); };
  facts.emplace_back("Collector", collectors_of(log.runs));
  if (log.runs.size() == 1) {
    add("JVM", log.runs[0].version, log_name);
    add("Begins", log.runs[0].begin_date, format_date);
  } else {
    facts.emplace_back("Runs", format_count(log.runs.size()));
  }
  facts.emplace_back("Elapsed", or_unknown(figures.elapsed_s, format_seconds));
  facts.emplace_back("Collections", format_count(figures.cycle_count));
  facts.emplace_back("Pauses", or_unknown(figures.pauses, described));
  facts.emplace_back("Throughput", or_unknown(figures.throughput, format_throughput));
  std::vector<std::string> windows;
  for (const auto& [ms, share] : figures.utilization) {
    windows.push_back(fmt::format("{:.0f}% of {:g} {}", std::floor(100 * share), ms < 1000 ? ms : ms / 1000,
                                  ms < 1000 ? "ms" : "s"));
  }
  if (!windows.empty()) facts.emplace_back("Least utilisation", fmt::to_string(fmt::join(windows, ", ")));
  add("Allocation stalls", figures.allocation_stalls, described);
  if (figures.relocation_stalls.value_or(Durations()).count > 0) {
    add("Relocation stalls", figures.relocation_stalls, described);
  }
  add(assist_label(figures), figures.assist_ms, format_span);
  add("Safepoints", figures.safepoints, [](const gclog::Safepoints& stops) {
    return fmt::format("{}, {} in all, the longest {}", format_count(stops.count),
                       format_span(stops.total_ms), format_span(stops.max_ms));
  });
  add("Maximum heap", figures.max_heap, format_bytes);
  add("Most in use", figures.peak_used, format_bytes);
  add("After a collection", figures.heap_after, described);
  add("After a full one", figures.heap_after_full, described);
  add("Allocated", figures.allocated, [&](Bytes bytes) {
    const auto rate = static_cast<Bytes>(std::min(figures.allocation_rate.value_or(0), 0x1p60));
    return fmt::format("{}{}{}", figures.allocated_is_lower_bound ? "at least " : "", format_bytes(bytes),
                       figures.allocation_rate ? fmt::format(", {}/s", format_bytes(rate)) : "");
  });
  add("Promoted", figures.promoted, format_bytes);
  return facts;
}

std::vector<LogTable> log_tables(const GcLog& log) {
  const Figures& figures = log.figures;
  LogTable pauses = groups_table("Pause", figures.pause_groups);
  if (figures.pauses && pauses.rows.size() > 1) {
    pauses.rows.push_back(durations_row("All", figures.pauses->count, *figures.pauses));
  }
  std::vector<LogTable> tables{pauses, groups_table("Concurrent", figures.cycle_groups),
                               causes_table(figures), longest_table(log), runs_table(log)};
  std::erase_if(tables, [](const LogTable& table) { return table.rows.empty(); });
  return tables;
}

std::vector<std::string> log_findings(const GcLog& log) {
  const Figures& figures = log.figures;
  const double stopped_ms = figures.stopped_ms.value_or(0);
  std::vector<std::string> found;
  if (const Durations stalls = figures.allocation_stalls.value_or(Durations()); stalls.count > 0) {
    found.push_back(fmt::format(
        "Threads waited {} for memory in {}, which the pauses and throughput leave out. The collector needs "
        "more heap or more threads to keep up.",
        format_span(stalls.total_ms), counted(stalls.count, "allocation stall")));
  }
  if (figures.assist_ms > stopped_ms) {
    found.push_back(
        fmt::format("{} took {} from the program's threads, which is more than the pauses did and is not in "
                    "the throughput.",
                    assist_label(figures), format_span(*figures.assist_ms)));
  }
  if (const Durations stops = fallbacks(log); stops.count > 0) {
    found.push_back(
        fmt::format("The heap filled before concurrent work could free it, which cost {} in {}. A larger "
                    "heap gives it time.",
                    format_span(stops.total_ms), counted(stops.count, "full or degenerated collection")));
  }
  if (figures.evacuation_failures > 0) {
    found.push_back(fmt::format("Evacuation or promotion failed in {}, for want of room for the survivors.",
                                counted(figures.evacuation_failures, "pause")));
  }
  const auto add_cause = [&](std::string_view name, std::string_view advice) {
    const gclog::Cause cause = cause_named(figures, name);
    if (cause.pause_ms <= stopped_ms / 10 || stopped_ms == 0) return;
    found.push_back(fmt::format("{} caused {} and {:.0f}% of the time stopped. {}", name,
                                counted(cause.collections, "collection"), 100 * cause.pause_ms / stopped_ms,
                                advice));
  };
  add_cause("System.gc()", "The program or a library asks for those, unless -XX:+DisableExplicitGC is set.");
  add_cause("Metadata GC Threshold", "A larger -XX:MetaspaceSize avoids those while classes load.");
  add_cause("G1 Humongous Allocation", "With a larger -XX:G1HeapRegionSize, fewer objects are humongous.");
  if (figures.safepoints && figures.pauses && figures.safepoints->max_ms > 2 * figures.pauses->max_ms + 10) {
    found.push_back(
        fmt::format("The longest safepoint, {}, far outlasts any collection's pause. The longest wait for "
                    "threads to stop was {}.",
                    format_span(figures.safepoints->max_ms),
                    or_unknown(figures.safepoints->max_reaching_ms, format_span)));
  }
  return found;
}

std::vector<std::string> log_caveats(const GcLog& log) {
  const Figures& figures = log.figures;
  std::vector<std::string> found;
  if (log.of_recording) {
    found.emplace_back(
        "This is the log of the recorded run, which is slower and allocates more than a plain one.");
  }
  if (!figures.pauses)
    found.emplace_back("The log has collections without their pauses. -Xlog:gc* would log both.");
  if (!figures.elapsed_s && figures.cycle_count > 0) {
    found.emplace_back(
        log.runs[0].format == gclog::Format::kJdk8
            ? "The log has lines without times. -XX:+PrintGCTimeStamps would add them."
            : "The log has lines without times. The uptime decorator of -Xlog would add them.");
  }
  if (figures.missing > 0) {
    found.push_back(fmt::format(
        "The log skips {}, as if a file or some lines were lost. Throughput leaves those stretches out.",
        counted(figures.missing, "collection")));
  }
  if (figures.unfinished > 0) {
    found.push_back(fmt::format("The figures leave out {} that the log cuts short.",
                                counted(figures.unfinished, "pause")));
  }
  if (figures.pauses &&
      figures.pauses->total_ms > *figures.stopped_ms + 0.001 * (1 + *figures.stopped_ms / 1e6)) {
    found.push_back(
        fmt::format("Some pauses lie inside others, so the program stood still for {} of the total.",
                    format_span(*figures.stopped_ms)));
  }
  if (log.runs.size() == 1 && !log.runs[0].from_start && log.runs[0].begin_s > 0) {
    found.push_back(fmt::format("The log begins {} into the run.", format_seconds(*log.runs[0].begin_s)));
  }
  return found;
}

std::string log_summary(const GcLog& log) {
  const Figures& figures = log.figures;
  std::string text = "The GC log has " + counted(figures.cycle_count, "collection");
  if (!figures.collectors.empty()) text += " by " + collectors_of(log.runs);
  if (figures.elapsed_s) text += " in " + format_seconds(*figures.elapsed_s);
  if (figures.pauses && figures.pauses->count > 0) {
    text += fmt::format(". They stopped the program for {} in all, and for {} at the longest",
                        format_span(*figures.stopped_ms), format_span(figures.pauses->max_ms));
  }
  return text + '.';
}

std::vector<Compared> compare_prediction(const GcLog& log) {
  using enum Compared::Unit;
  const SavedPrediction& predicted = *log.prediction;
  const Figures logged = gclog::figures_of({&log.runs[log.compared], 1});
  const auto count = [&](std::uint64_t pauses) {
    return logged.pauses ? real<std::uint64_t>(pauses) : std::nullopt;
  };
  return {
      {"minor_collections", "Young collections", kCount, predicted.minor_collections,
       count(logged.minor_collections)},
      {"full_collections", "Full collections", kCount, predicted.full_collections,
       count(logged.full_collections)},
      {"allocated_bytes", "Allocated", kBytes, real(predicted.allocated), real(logged.allocated)},
      {"promoted_bytes", "Promoted", kBytes, real(predicted.promoted), real(logged.promoted)},
      {"pause_total_ms", "Time stopped", kMilliseconds, predicted.pause_total_ms, logged.stopped_ms},
      {"pause_max_ms", "Longest pause", kMilliseconds, predicted.pause_max_ms,
       logged.longest.empty() ? std::nullopt : std::optional(logged.longest[0].pause.duration_ms)},
  };
}

LogTable prediction_table(const GcLog& log) {
  LogTable table{
      {log.runs.size() > 1 ? fmt::format("Run {}", log.compared + 1) : "", "Predicted", "Logged", "Error"}};
  for (const Compared& row : compare_prediction(log)) {
    const auto format = [&row](double value) {
      if (row.unit == Compared::Unit::kMilliseconds) return format_span(value);
      const auto whole = static_cast<std::uint64_t>(std::min(value, 0x1p63));
      return row.unit == Compared::Unit::kBytes ? format_bytes(whole) : format_count(whole);
    };
    std::string error = "-";
    if (row.predicted && row.logged > 0)
      error = fmt::format("{:+.1f}%", 100 * (*row.predicted / *row.logged - 1));
    if (row.predicted && row.predicted == row.logged) error = "0%";
    table.rows.push_back(
        {std::string(row.label), or_unknown(row.predicted, format), or_unknown(row.logged, format), error});
  }
  return table;
}

std::vector<std::string> prediction_caveats(const GcLog& log) {
  const SavedPrediction& predicted = *log.prediction;
  const Run& run = log.runs[log.compared];
  std::vector<std::string> found;
  if (run.collector && name_of(*run.collector) != predicted.collector) {
    found.push_back(fmt::format("The prediction is for {}, but the log is of {}.",
                                log_name(predicted.collector), name_of(*run.collector)));
  }
  // The JVM rounds the heap up to its alignment.
  if (predicted.heap && run.max_heap && std::abs(*real(predicted.heap) / *real(run.max_heap) - 1) > 0.05) {
    found.push_back(fmt::format("The prediction is for a heap of {}, but the log is of {}.",
                                format_bytes(*predicted.heap), format_bytes(*run.max_heap)));
  }
  if (predicted.outcome != "ok") {
    found.push_back(
        fmt::format("The prediction ends early, with the outcome {}.", log_name(predicted.outcome)));
  }
  if (!run.from_start || run.missing > 0) {
    found.emplace_back("The log holds only part of its run, while the prediction is for a whole one.");
  }
  return found;
}

std::string gclog_text(const GcLog& log) {
  Table facts = Table::of_facts();
  for (const auto& [label, value] : log_facts(log)) facts.add({label, value});
  std::string text = facts.text();
  for (const LogTable& table : log_tables(log)) text += text_of(table);
  if (log.prediction) text += text_of(prediction_table(log)) + text_of(prediction_caveats(log));
  return text + text_of(log_findings(log)) + text_of(log_caveats(log));
}

}  // namespace heapwright::report
