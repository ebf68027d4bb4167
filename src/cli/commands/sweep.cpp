#include <fmt/core.h>

#include <memory>
#include <optional>

#include "cluster.hpp"
#include "commands.hpp"
#include "exports.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/report/page.hpp"
#include "heapwright/report/sweep_result.hpp"
#include "input.hpp"
#include "liveness.hpp"
#include "sim_flags.hpp"

namespace heapwright::cli {
namespace {

struct SweepOptions {
  TraceArgument trace;
  std::string collectors;
  std::string heaps;
  sweep::Grid grid;
  sweep::Resources resources = cluster().resources();
  std::string page;
  bool json = false;
  bool csv = false;
};

void print_warnings(const sweep::Sweep& sweep) {
  constexpr std::size_t kReasonsShown = 5;
  print_caveats(sweep.censuses.begin()->second.ending);
  for (std::size_t i = 0; i < std::min(sweep.skipped.size(), kReasonsShown); ++i) {
    fmt::print(stderr, "Left out: {}\n", sweep.skipped[i]);
  }
  if (sweep.skipped.size() > kReasonsShown) {
    fmt::print(stderr, "Left out: others too, for the reasons that --json lists\n");
  }
}

int print_sweep(SweepOptions& options) {
  if (options.json && options.csv) fail("choose one of --json and --csv");
  options.grid.collectors = parse_flag("--gc", options.collectors, sweep::parse_collectors);
  options.grid.heaps = parse_flag("--heap", options.heaps, sweep::parse_heaps);
  options.grid.check_size();
  std::optional<OutputFile> page;  // First, so that a bad path fails before the work is done.
  if (!options.page.empty() && cluster().leads()) {
    check_output_name(options.page);
    page.emplace(options.page);
  }

  const sweep::Subject subject{open_trace(options.trace)};
  options.grid.base.options.tuning.knowledge =
      knowledge_for(options.trace, subject.open, options.grid.collectors);
  const sweep::Sweep sweep =
      sweep::run_grid(subject, options.grid, options.resources, ProgressBar("Sweeping").callback());
  const auto faulty = std::ranges::find(sweep.runs, sim::Outcome::kVerifyFailed,
                                        [](const sweep::Run& run) { return run.result.outcome; });
  const int status = faulty == sweep.runs.end() ? kDone : kCheckFailed;
  if (!cluster().leads()) return status;

  if (page) {
    page->write(report::page(std::filesystem::path(options.trace.path).filename().string(),
                             report::curves_chapter(sweep)));
    page->commit();
  }
  fmt::print("{}", options.json  ? report::sweep_json(sweep)
                   : options.csv ? report::sweep_csv(sweep)
                                 : report::sweep_text(sweep));
  print_warnings(sweep);
  if (page) fmt::print(stderr, "Curves: {}\n", options.page);
  if (status != kDone) {
    fmt::print(stderr, "heapwright: {} --heap {}: {}\n", sweep.name_of(*faulty), faulty->options.heap_bytes,
               faulty->result.failure);
  }
  return status;
}

}  // namespace

Action sweep_grid(Command& command) {
  auto options = std::make_shared<SweepOptions>();
  command.describe(
      "Simulate every combination of collectors, heap sizes and options",
      "heapwright sweep app.hwt --gc semispace,generational --heap 2.5x..6x --nursery 4m,16m -o curves.html");
  command.leads_to("minheap {TRACE} --gc generational", "to find a collector's smallest heap");
  options->trace.add_to(command);
  command.required("--gc", "NAME,...", options->collectors,
                   "The collectors, or all for those that keep what is reachable:" + collectors_help());
  command.required(
      "--heap", "SIZE,...", options->heaps,
      "Such as 64m, 2.5x for a multiple of the peak live size, or 1.5x..6x:10 for a range of ten");
  declare_axes(command, options->grid.axes);
  declare_accounting(command, options->grid.base);
  declare_verify(command, options->grid.base);
  command.flag("--replay", options->grid.base.options.replay,
               "Trace the heap even where lifetimes give the result");
  declare_resources(command, options->resources);
  command.optional("-o,--output", "FILE", options->page,
                   "Also write the time-space curves, as one HTML file");
  command.writes("--output");
  command.flag("--json", options->json, "Print one JSON document");
  command.flag("--csv", options->csv, "Print a row for each run");
  return [options] { return print_sweep(*options); };
}

}  // namespace heapwright::cli
