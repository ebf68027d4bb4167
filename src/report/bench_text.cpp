#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "heapwright/base/text.hpp"
#include "heapwright/bench/execute.hpp"
#include "heapwright/report/bench.hpp"
#include "heapwright/report/bench_words.hpp"
#include "heapwright/report/table.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

std::string tables_text(const std::vector<StudyTable>& tables) {
  std::string text;
  for (const StudyTable& source : tables) {
    std::vector<Column> columns;
    for (const std::string& heading : source.headings) {
      const bool is_text = columns.size() < source.text_columns || &heading == &source.headings.back();
      columns.push_back({heading, is_text ? Align::kLeft : Align::kRight});
    }
    Table table(std::move(columns));
    for (const std::vector<std::string>& row : source.rows) table.add(row);
    text += fmt::format("{}\n{}\n", printable(source.title), table.text());
  }
  return text;
}

std::string sentences_text(const std::vector<std::string>& sentences) {
  std::string text;
  for (const std::string& sentence : sentences) text += printable(sentence) + '\n';
  return text.empty() ? "" : text + '\n';
}

}  // namespace

std::string study_text(const bench::Summary& summary) {
  Table facts = Table::of_facts();
  for (auto& [label, value] : study_facts(summary)) facts.add({std::move(label), std::move(value)});
  return tables_text(result_tables(summary)) + tables_text(finding_tables(test_claims(summary))) +
         sentences_text(study_failures(summary)) + sentences_text(study_caveats(summary)) + facts.text();
}

std::string changes_text(const bench::Changes& changes) {
  std::string text = tables_text(change_tables(changes)) + sentences_text(change_notes(changes));
  text.pop_back();
  return text;
}

std::string plan_text(const bench::Plan& plan) {
  Table table({{"Workload", Align::kLeft}, {"Cells"}, {"Runs"}, {"Searches for a minimum heap"}});
  const std::vector<std::vector<bench::Setup>> contenders = contenders_of(plan);
  std::map<std::string, std::size_t> searches;
  for (const std::vector<bench::Setup>& group : std::set(contenders.begin(), contenders.end())) {
    if (!group.empty()) searches[group[0].workload] += group.size();
  }
  std::size_t all_searches = 0;
  const auto add = [&](const std::string& name, std::size_t cells, std::size_t count) {
    table.add({name, format_count(cells), format_count(cells * plan.method.runs), format_count(count)});
  };
  for (const bench::Workload& workload : plan.workloads) {
    const auto is_its = [&](const bench::Cell& cell) { return cell.setup.workload == workload.name; };
    add(workload.name, static_cast<std::size_t>(std::ranges::count_if(plan.cells, is_its)),
        searches[workload.name]);
    all_searches += searches[workload.name];
  }
  add("In all", plan.cells.size(), all_searches);
  Table runtimes = Table::of_facts();
  for (const bench::Configuration& runtime : plan.runtimes)
    runtimes.add({runtime.name, configuration_text(runtime)});
  return table.text() + '\n' + runtimes.text();
}

std::string status_text(const bench::Status& status) {
  std::string text = fmt::format("{} of {}", format_count(status.runs_done),
                                 counted(status.runs_done + status.runs_left, "run"));
  if (const auto& seconds = status.seconds_left) {
    text += *seconds < 90 ? fmt::format(", about {:.0f} s left", std::ceil(*seconds))
                          : fmt::format(", about {:.0f} min left", *seconds / 60);
  }
  return text + ": " + printable(status.activity);
}

std::string installations_text(std::span<const bench::Installation> runtimes,
                               std::span<const std::string> jdks) {
  Table table({{"Runtime", Align::kLeft},
               {"Version", Align::kLeft},
               {"Heap limit", Align::kLeft},
               {"Program", Align::kLeft}});
  std::map<std::string, std::vector<std::string>> missing;
  for (const auto& [runtime, toolchain, problem] : runtimes) {
    table.add({runtime.name, toolchain ? runtime.version : "missing",
               runtime.emulated_limit ? "emulated" : "enforced",
               toolchain ? toolchain->program.string() : ""});
    if (!toolchain) missing[problem].push_back(printable(runtime.name));
  }
  std::string text = table.text();
  if (!jdks.empty()) text += fmt::format("\nJDKs, for --jdk: {}\n", fmt::join(jdks, ", "));
  for (const auto& [problem, names] : missing)
    text += fmt::format("\n{}: {}\n", fmt::join(names, ", "), problem);
  return text;
}

}  // namespace heapwright::report
