#include "heapwright/report/bench_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "heapwright/bench/watcher.hpp"
#include "heapwright/report/gclog_words.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

std::string measure_text(double value, bench::Measure measure) {
  switch (bench::kMeasures[measure].unit) {
    case bench::Unit::kSeconds: return format_span(1000 * value);
    case bench::Unit::kMilliseconds:
      return value > 0 && value < 0.1 ? fmt::format("{:.3g} µs", 1000 * value) : format_span(value);
    case bench::Unit::kBytes: return format_bytes(static_cast<Bytes>(std::max(value, 0.0)));
    case bench::Unit::kCount:
      return value < 10 ? fmt::format("{:.2g}", value)
                        : format_count(static_cast<std::uint64_t>(std::llround(value)));
    case bench::Unit::kShare: return fmt::format("{:.1f}%", 100 * value);
    case bench::Unit::kRatio: return fmt::format("{:.2f}", value);
  }
  return "";
}

std::string mean_text(const bench::Result& result, bench::Measure measure, bool with_margin = false) {
  const std::optional<bench::Estimate>& mean = result.means[measure];
  if (!mean) return result.finished > 0 ? "unknown" : "";
  std::string text = measure_text(mean->value, measure);
  if (!with_margin || !mean->high || mean->value <= 0) return text;
  const double percent = 100 * (*mean->high / mean->value - 1);
  return fmt::format("{} ±{:.{}f}%", text, percent, percent < 0.95 ? 1 : 0);
}

std::string factor_text(double value) {
  return value < 0.1 ? fmt::format("{:.2g}", value)
                     : fmt::format("{:.{}f}", value,
                                   value < 10    ? 2
                                   : value < 100 ? 1
                                                 : 0);
}

std::string ratio_text(const bench::Estimate& ratio) {
  const std::string text = factor_text(ratio.value) + "×";
  return ratio.low ? fmt::format("{} ({} to {})", text, factor_text(*ratio.low), factor_text(*ratio.high))
                   : text;
}

std::string verdict_text(const bench::Ratio& ratio, const char* lower, const char* higher) {
  return std::array{"within the noise", lower, higher, "one run"}[static_cast<std::size_t>(ratio.verdict)];
}

std::string heap_text(const bench::Result& result) {
  const Size& heap = result.cell->heap;
  if (!heap.relative()) return format_bytes(heap.bytes);
  return bench::label_of(heap) + (result.heap ? ", " + format_bytes(*result.heap) : "");
}

StudyTable& table_called(std::vector<StudyTable>& tables, StudyTable empty) {
  const auto found = std::ranges::find(tables.rbegin(), tables.rend(), empty.title, &StudyTable::title);
  return found != tables.rend() ? *found : tables.emplace_back(std::move(empty));
}

std::string some_of(const std::set<std::string>& names) {
  constexpr std::size_t kShown = 4;
  std::vector<std::string> shown(names.begin(), names.end());
  if (shown.size() > kShown) {
    shown.resize(kShown);
    shown.back() += fmt::format(" and {} more", names.size() - kShown);
  }
  return fmt::format("{}", fmt::join(shown, ", "));
}

std::string machine_text(const bench::Machine& machine) {
  std::string text = fmt::format("{} of {}, {}; {}, {}", counted(machine.cores, "core"), machine.processor,
                                 format_bytes(machine.memory), machine.system, machine.kernel);
  if (!machine.huge_pages.empty()) text += "; huge pages: " + machine.huge_pages;
  return machine.governor.empty() ? text : text + "; governor: " + machine.governor;
}

std::string minimum_text(const bench::Minimum& minimum) {
  std::vector<std::string> parts;
  for (const bench::Minimum::Share& share : minimum.shares) {
    if (share.bytes && share.is_upper_bound) continue;
    parts.push_back(fmt::format("{} {}", share.setup.runtime,
                                share.bytes ? "needs " + format_bytes(*share.bytes)
                                            : fmt::format("has none ({})", name_of(share.outcome))));
  }
  const bool has_others = parts.size() < minimum.shares.size();
  return fmt::format("{}{}", fmt::join(parts, ", "), has_others ? "; the others need no more" : "");
}

std::string setup_subject(const bench::Setup& setup) {
  std::string text = setup.workload;
  if (setup.size) text += fmt::format(", size {}", *setup.size);
  if (setup.threads) text += fmt::format(", {} thread{}", *setup.threads, *setup.threads == 1 ? "" : "s");
  return text;
}

/// Runtimes' counters are coarse: HotSpot's has a whole number of milliseconds for each of up to three beans.
bool disagrees_with_counter(const bench::Result& result) {
  const auto& means = result.means;
  return means[bench::kPauseCounter] && means[bench::kPauseTotal] &&
         std::abs(means[bench::kPauseTotal]->value - means[bench::kPauseCounter]->value) >
             0.05 * means[bench::kPauseCounter]->value + 2;
}

}  // namespace

std::string configuration_text(const bench::Configuration& runtime) {
  std::vector<std::string> words{runtime.version};
  if (runtime.base != runtime.name) words.insert(words.begin(), runtime.base);
  words.insert(words.end(), runtime.flags.begin(), runtime.flags.end());
  for (const auto& [name, value] : runtime.environment) words.push_back(name + '=' + value);
  if (runtime.bare) words.emplace_back("(bare)");
  return fmt::format("{}{}", fmt::join(words, " "), runtime.emulated_limit ? " (emulated limit)" : "");
}

std::string subject_of(const bench::Result& result) { return setup_subject(result.cell->setup); }

std::string outcome_text(const bench::Result& result) {
  if (!result.outcome) return "not run";
  std::string name(name_of(*result.outcome));
  if (result.finished == 0 || result.finished == result.samples.size()) return name;
  return fmt::format("{} in {} of {} runs", name, result.samples.size() - result.finished,
                     result.samples.size());
}

std::vector<StudyTable> result_tables(const bench::Summary& summary) {
  std::set<std::string> with_events;
  for (const bench::Result& result : summary.results) {
    if (result.means[bench::kLatency999]) with_events.insert(result.cell->setup.workload);
  }
  std::vector<StudyTable> tables;
  for (const bench::Result& result : summary.results) {
    std::vector<std::string> headings{"Runtime", "Heap", "Wall", "CPU", "Memory", "GCs", "Pauses", "Longest"};
    std::vector<std::string> row{result.series, heap_text(result), mean_text(result, bench::kWall, true)};
    for (const auto measure :
         {bench::kCpu, bench::kPeakResident, bench::kCollections, bench::kPauseTotal, bench::kPauseMax}) {
      row.push_back(mean_text(result, measure));
    }
    if (with_events.contains(result.cell->setup.workload)) {
      headings.emplace_back("Latency 99.9%");
      row.push_back(mean_text(result, bench::kLatency999));
    }
    headings.emplace_back("Wall time against the first");
    row.push_back(result.outcome != bench::Outcome::kOk ? outcome_text(result) : "");
    if (const auto& ratio = result.wall_ratio) {
      row.back() = ratio_text(ratio->estimate) + ", " + verdict_text(*ratio, "faster", "slower");
    }
    table_called(tables, {subject_of(result), std::move(headings), {}, 2}).rows.push_back(std::move(row));
  }
  return tables;
}

std::vector<StudyTable> finding_tables(const std::vector<bench::Finding>& findings) {
  std::vector<StudyTable> tables;
  for (const bench::Finding& finding : findings) {
    const bench::Claim& claim = *finding.claim;
    const auto text_of = [&](double value) {
      const auto measure = bench::find_measure(claim.measure);
      return claim.over.empty() && measure ? measure_text(value, *measure) : factor_text(value) + "×";
    };
    std::string measured;
    if (const auto& estimate = finding.estimate) {
      measured = claim.over.empty() ? text_of(estimate->value) : ratio_text(*estimate);
      if (claim.over.empty() && estimate->low) {
        measured +=
            fmt::format(" ({} to {})", text_of(std::max(0.0, *estimate->low)), text_of(*estimate->high));
      }
    }
    const std::array<std::string, 7> verdicts{
        "",
        "holds",
        "does not hold",
        "within the noise",
        fmt::format("cannot be judged under {} cores", claim.needs_cores),
        "not measured",
        "one run"};
    StudyTable& table =
        table_called(tables, {claim.topic.empty() ? "Claims" : claim.topic,
                              {"Claim", "Runtime", "Measured", "Range", "Cells", "Published", "Verdict"},
                              {},
                              2});
    const bool is_repeat = &finding != findings.data() && (&finding - 1)->claim == finding.claim;
    table.rows.push_back(
        {is_repeat ? "" : claim.text, finding.runtime, measured,
         finding.cells > 1 ? text_of(finding.least) + " to " + text_of(finding.most) : "",
         std::to_string(finding.cells) +
             (finding.left_out > 0 ? fmt::format(" of {}", finding.cells + finding.left_out) : ""),
         finding.published ? text_of(*finding.published) : "",
         verdicts[static_cast<std::size_t>(finding.verdict)]});
  }
  return tables;
}

bool is_change_shown(const bench::Change& change, std::size_t index) {
  const bench::Measure measure = bench::kCompared[index];
  const auto& [before, after] = std::tie(change.before->means[measure], change.after->means[measure]);
  return measure == bench::kWall || (before && after && (before->value > 0 || after->value > 0));
}

std::vector<StudyTable> change_tables(const bench::Changes& changes) {
  std::vector<StudyTable> tables;
  for (std::size_t i = 0; i < bench::kCompared.size(); ++i) {
    const bench::Measure measure = bench::kCompared[i];
    StudyTable table{std::string(bench::kMeasures[measure].label),
                     {"Workload", "Runtime", "Heap", "Before", "After", "After over before", "Verdict"},
                     {},
                     3};
    for (const bench::Change& change : changes.cells) {
      if (!is_change_shown(change, i)) continue;
      const auto& [before, after, ratios] = change;
      const auto& ratio = ratios[i];
      const auto figure = [&](const bench::Result& result) {
        return result.outcome == bench::Outcome::kOk ? mean_text(result, measure, true)
                                                     : outcome_text(result);
      };
      const bool heap_moved = before->heap && before->heap != after->heap;
      table.rows.push_back(
          {subject_of(*after), after->series,
           heap_text(*after) + (heap_moved ? " (was " + format_bytes(*before->heap) + ")" : ""),
           figure(*before), figure(*after), ratio ? ratio_text(ratio->estimate) : "",
           ratio ? verdict_text(*ratio, "lower", "higher") : ""});
    }
    if (!table.rows.empty()) tables.push_back(std::move(table));
  }
  return tables;
}

std::vector<std::pair<std::string, std::string>> study_facts(const bench::Summary& summary) {
  const bench::Method& method = summary.plan.method;
  std::vector<std::pair<std::string, std::string>> facts{
      {"Method",
       fmt::format("{} of each cell, each after {}; means with 95% confidence intervals",
                   counted(method.runs, "interleaved run"), counted(method.warmup, "warm-up iteration"))}};
  const auto add = [&](const std::string& label, const std::string& value) {
    if (std::ranges::count(facts, std::pair(label, value)) == 0) facts.emplace_back(label, value);
  };
  const std::vector<bench::Session>& sessions = summary.records.sessions;
  if (!sessions.empty()) add("Begun", sessions[0].date + ", with heapwright " + sessions[0].version);
  for (const bench::Session& session : sessions)
    add("Host " + session.machine.host, machine_text(session.machine));
  for (const bench::Configuration& runtime : summary.plan.runtimes)
    add(runtime.name, configuration_text(runtime));
  std::set<std::vector<bench::Setup>> seen;
  for (const std::vector<bench::Setup>& contenders : contenders_of(summary.plan)) {
    const auto minimum = summary.records.minima.find(contenders);
    if (minimum == summary.records.minima.end() || contenders.empty() || !seen.insert(contenders).second)
      continue;
    add("Minimum heap", setup_subject(contenders[0]) + ": " + minimum_text(minimum->second));
  }
  return facts;
}

std::vector<std::string> study_failures(const bench::Summary& summary) {
  std::vector<std::string> sentences;
  std::set<std::tuple<std::string, std::string, bench::Outcome>> seen;
  for (const bench::Result& result : summary.results) {
    const bench::Setup& setup = result.cell->setup;
    if (result.outcome != bench::Outcome::kCrash && result.outcome != bench::Outcome::kWrongLimit) continue;
    if (!seen.emplace(setup.workload, setup.runtime, *result.outcome).second) continue;
    sentences.push_back(fmt::format("{} on {}: {}", setup.workload, setup.runtime, result.failure));
  }
  return sentences;
}

std::vector<std::string> study_caveats(const bench::Summary& summary) {
  std::vector<std::string> caveats;
  if (summary.runs_left > 0) {
    caveats.push_back(
        fmt::format("The study is unfinished, with {} to go. The command that began it resumes it.",
                    counted(summary.runs_left, "run")));
  }
  if (summary.plan.method.runs == 1)
    caveats.emplace_back("One run gives no interval, so no difference can be judged.");
  if (summary.grew)
    caveats.emplace_back("Cells were added after others had run, so not all runs were interleaved.");
  const auto warn = [&](std::string_view sentence, auto&& name_if_so) {
    std::set<std::string> names;
    for (const bench::Result& result : summary.results) names.insert(name_if_so(result));
    names.erase("");
    if (!names.empty()) caveats.push_back(fmt::format(fmt::runtime(sentence), some_of(names)));
  };
  const auto warn_of_cells = [&](std::string_view sentence, auto&& applies) {
    warn(sentence, [&](const bench::Result& result) {
      return result.finished > 0 && applies(result)
                 ? result.cell->setup.workload + " on " + result.cell->setup.runtime
                 : "";
    });
  };
  const auto mean = [](const bench::Result& result, bench::Measure measure) {
    return result.means[measure].value_or(bench::Estimate()).value;
  };
  const auto emulated_in = [&](std::string_view language) {
    return [&summary, language](const bench::Result& result) {
      const bench::Configuration& runtime = summary.plan.runtime(result.cell->setup.runtime);
      return runtime.emulated_limit && runtime.language == language ? runtime.name : "";
    };
  };
  warn("The limit of {} is emulated: a run fails when more than that is live, but its heap may grow past it.",
       emulated_in("go"));
  warn(
      "The limit of {} is emulated: a run fails when its memory has grown by more than that. Reference "
      "counting is in no GC figure.",
      emulated_in("python"));
  warn("{} ran on more than one host, though on like ones.", [&](const bench::Result& result) {
    const auto host_of = [](const bench::Sample& sample) { return sample.invocation->host; };
    const bool moved =
        std::ranges::adjacent_find(result.samples, std::not_equal_to(), host_of) != result.samples.end();
    return moved ? result.cell->setup.workload : "";
  });
  warn_of_cells("Other processes, or the hypervisor, took over a fifth of a core during {}.",
                [&](const bench::Result& result) {
                  return mean(result, bench::kOtherCpu) > 0.2 * mean(result, bench::kWall) + 0.03;
                });
  warn_of_cells("An iteration takes under 0.1 s in {}, too short to time well. Raise the size.",
                [&](const bench::Result& result) { return mean(result, bench::kWall) < 0.1; });
  warn_of_cells("Pauses differ from the runtime's own counter by over 5% in {}.", disagrees_with_counter);
  warn_of_cells(
      "Events take under 5 µs in {}, so timing them may add over 2%. With a warm-up they are timed apart.",
      [&](const bench::Result& result) {
        return summary.plan.method.warmup == 0 &&
               mean(result, bench::kCpu) < 5e-6 * mean(result, bench::kEvents);
      });
  warn_of_cells("Latencies cover only the first 4,194,304 events in {}.", [&](const bench::Result& result) {
    return mean(result, bench::kEvents) >= bench::kMostEvents;
  });
  return caveats;
}

std::vector<std::string> change_notes(const bench::Changes& changes) {
  std::array<std::size_t, 4> verdicts{};
  std::size_t other_outcomes = 0;
  std::set<std::string> notes;
  for (const auto& [before, after, ratios] : changes.cells) {
    if (ratios[0]) ++verdicts[static_cast<std::size_t>(ratios[0]->verdict)];
    other_outcomes += before->outcome != after->outcome ? 1 : 0;
    const bench::Setup& setup = after->cell->setup;
    const std::string was = configuration_text(changes.before.plan.runtime(setup.runtime));
    const std::string is = configuration_text(changes.after.plan.runtime(setup.runtime));
    if (was != is) notes.insert(fmt::format("{} was {}, and is {}.", setup.runtime, was, is));
    const bench::Workload& old_program = changes.before.plan.workload(setup.workload);
    const bench::Workload& new_program = changes.after.plan.workload(setup.workload);
    if (old_program.digest != new_program.digest || old_program.set != new_program.set) {
      notes.insert(setup.workload + " is another program, or has other params.");
    }
    if (before->heap != after->heap)
      notes.insert("The minimum heaps differ, and so do the heaps that are their multiples.");
    for (const bench::Machine& old_machine : changes.before.machines_of(setup.workload)) {
      for (const bench::Machine& machine : changes.after.machines_of(setup.workload)) {
        if (machine.is_like(old_machine)) continue;
        notes.insert(
            fmt::format("The machine was {}, and is {}.", machine_text(old_machine), machine_text(machine)));
      }
    }
  }
  if (changes.before.plan.method.warmup != changes.after.plan.method.warmup)
    notes.insert("The warm-up differs.");
  std::vector<std::string> all{fmt::format(
      "Of {} in both studies, {} faster, {} slower and {} within the noise.",
      counted(changes.cells.size(), "cell"),
      fmt::format("{} {}", verdicts[1], verdicts[1] == 1 ? "is" : "are"), verdicts[2], verdicts[0])};
  if (verdicts[3] > 0) all[0] += fmt::format(" {} cannot be judged on one run.", verdicts[3]);
  if (other_outcomes > 0) all[0] += fmt::format(" {} ended in another way.", other_outcomes);
  all.insert(all.end(), notes.begin(), notes.end());
  const std::size_t alone = changes.before.results.size() + changes.after.results.size() -
                            2 * std::min(changes.cells.size(), changes.before.results.size());
  if (alone > 0) all.push_back(fmt::format("Left out: {} that only one study has.", counted(alone, "cell")));
  all.emplace_back(
      "Two studies are not interleaved, so any drift in the machine's speed is part of each difference.");
  return all;
}

}  // namespace heapwright::report
