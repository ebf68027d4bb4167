#include <fmt/core.h>

#include <memory>
#include <optional>

#include "commands.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/report/sim_result.hpp"
#include "heapwright/sim/collectors.hpp"
#include "heapwright/sim/simulate.hpp"
#include "input.hpp"
#include "liveness.hpp"
#include "sim_flags.hpp"

namespace heapwright::cli {
namespace {

constexpr std::size_t kCollectionsShown = 20;

struct SimOptions {
  TraceArgument trace;
  std::string heap;
  sweep::Config config;
  bool all = false;
  bool json = false;
  bool csv = false;
};

int exit_status(sim::Outcome outcome) {
  if (outcome == sim::Outcome::kOk) return kDone;
  return outcome == sim::Outcome::kOutOfMemory ? kOutOfMemory : kCheckFailed;
}

int print_simulation(SimOptions options) {
  if (options.json && options.csv) fail("choose one of --json and --csv");
  sweep::Config& config = options.config;
  const sim::CollectorType& type = sim::find_collector(config.options.collector);
  config.heap = parse_flag("--heap", options.heap, parse_size);

  if (config.cache && options.csv) fail("the cache's figures are not in the CSV: use --json");
  std::optional<sim::CacheModel> cache;
  std::vector<sim::Listener*> listeners;
  if (config.cache) listeners.push_back(&cache.emplace(*config.cache));

  const trace::Opener traced = open_trace(options.trace);
  config.options.tuning.knowledge = knowledge_for(options.trace, traced, {config.options.collector});
  const trace::Opener open = sim::with_layout(traced, config.layout);
  const bool relative = config.heap.relative() || (config.nursery && config.nursery->relative());
  const sim::Options resolved =
      config.resolve(relative ? heap::peak_live_bytes(open, ProgressBar("Finding the peak").callback()) : 0);
  const sim::Result result =
      sim::simulate(open, type, resolved, ProgressBar("Simulating").callback(), listeners);

  if (options.json || options.csv) {
    fmt::print("{}", options.json ? report::sim_json(result, cache ? &cache->result() : nullptr)
                                  : report::sim_csv(result));
  } else {
    fmt::print("{}", report::sim_text(result, options.all ? result.collections.size() : kCollectionsShown));
    if (cache) fmt::print("\n{}", report::cache_text(cache->result()));
  }
  print_caveats(result.ending);
  print_cut_short(result);
  if (!result.failure.empty()) fmt::print(stderr, "heapwright: {}\n", result.failure);
  return exit_status(result.outcome);
}

}  // namespace

Action simulate(Command& command) {
  auto options = std::make_shared<SimOptions>();
  command.describe("Replay a trace under a simulated collector",
                   "heapwright sim app.hwt --gc generational --heap 2.5x");
  command.leads_to("sweep {TRACE} --gc all --heap 1.5x..6x -o curves.html",
                   "to compare collectors and heaps");
  options->trace.add_to(command);
  command.required("--gc", "NAME", options->config.options.collector, "The collector:" + collectors_help());
  command.required("--heap", "SIZE", options->heap,
                   "Such as 64m, or 2.5x for a multiple of the peak live size");
  declare_tuning(command, options->config);
  declare_accounting(command, options->config);
  declare_verify(command, options->config);
  command.flag("--all", options->all, "List every collection, not only the first and last");
  command.flag("--json", options->json, "Print one JSON document, with every collection");
  command.flag("--csv", options->csv, "Print a row for each collection, and one of totals");
  return [options] { return print_simulation(*options); };
}

}  // namespace heapwright::cli
