#include <fmt/core.h>

#include <memory>

#include "commands.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/bench/changes.hpp"
#include "heapwright/bench/journal.hpp"
#include "heapwright/report/bench.hpp"
#include "heapwright/report/page.hpp"

namespace heapwright::cli {
namespace {

struct CompareOptions {
  std::string before;
  std::string after;
  std::string page;
  bool json = false;
  bool csv = false;
};

int print_study_changes(const CompareOptions& options) {
  if (options.json && options.csv) fail("choose one of --json and --csv");
  if (options.page.ends_with(".jsonl")) fail("{}: that is a name for results, not for a page", options.page);
  const bench::Records old_records = bench::read_records(options.before);
  const bench::Records new_records = bench::read_records(options.after);
  const bench::Summary before(old_records);
  const bench::Summary after(new_records);
  const bench::Changes changes = bench::compare(before, after);
  if (!options.page.empty()) {
    OutputFile page(options.page);
    page.write(report::page(options.before + " and " + options.after, report::changes_chapter(changes)));
    page.commit();
  }
  fmt::print("{}", options.json  ? report::changes_json(changes)
                   : options.csv ? report::changes_csv(changes)
                                 : report::changes_text(changes));
  if (!options.page.empty()) fmt::print(stderr, "Report: {}\n", options.page);
  return kDone;
}

}  // namespace

Action compare_studies(Command& command) {
  auto options = std::make_shared<CompareOptions>();
  command.describe("Compare two studies of bench, such as before and after a JDK upgrade",
                   "heapwright compare on-17 on-25 -o upgrade.html");
  command.leads_to("bench {AFTER}", "for the later study's own tables");
  command.required("BEFORE", "DIR", options->before, "A study's folder, or its results.jsonl");
  command.required("AFTER", "DIR", options->after, "Another");
  command.optional("-o,--output", "FILE", options->page, "Also write a page");
  command.writes("--output");
  command.flag("--json", options->json, "Print one JSON document");
  command.flag("--csv", options->csv, "Print a row for each cell");
  return [options] { return print_study_changes(*options); };
}

}  // namespace heapwright::cli
