#include <fmt/core.h>

#include <memory>
#include <optional>

#include "commands.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/report/sim_result.hpp"
#include "heapwright/report/words.hpp"
#include "heapwright/sim/collectors.hpp"
#include "heapwright/sim/simulate.hpp"
#include "input.hpp"
#include "sim_flags.hpp"

namespace heapwright::cli {
namespace {

constexpr std::size_t kCollectionsShown = 20;

struct SimOptions {
  std::string trace;
  std::string heap;
  SimFlags flags;
  bool cache = false;
  sim::CacheOptions cache_options;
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
  const sim::CollectorType& type = sim::find_collector(options.flags.options.collector);
  try {
    options.flags.heap = parse_size(options.heap);
  } catch (const Error& error) {
    fail("--heap: {}", error.what());
  }

  if (options.cache && options.csv) fail("the cache's figures are not in the CSV: use --json");
  std::optional<sim::CacheModel> cache;
  std::vector<sim::Listener*> listeners;
  if (options.cache) listeners.push_back(&cache.emplace(options.cache_options));

  const trace::Opener open = sim::with_layout(open_trace(options.trace), options.flags.layout);
  const sim::Options resolved = options.flags.resolve(open);
  const sim::Result result =
      sim::simulate(open, type, resolved, ProgressBar("Simulating").callback(), listeners);

  if (options.json || options.csv) {
    fmt::print("{}", options.json ? report::sim_json(result, cache ? &cache->result() : nullptr)
                                  : report::sim_csv(result));
  } else {
    fmt::print("{}", report::sim_text(result, options.all ? result.collections.size() : kCollectionsShown));
    if (cache) fmt::print("\n{}", report::cache_text(cache->result()));
  }
  std::fflush(stdout);
  for (const std::string& note : report::caveats(result.ending)) {
    fmt::print(stderr, "Warning: {}\n", printable(note));
  }
  if (!result.failure.empty()) fmt::print(stderr, "heapwright: {}\n", result.failure);
  return exit_status(result.outcome);
}

void declare_cache(Command& command, SimOptions& options) {
  command.flag("--cache", options.cache,
               "Count the misses in a cache hierarchy, which the next two flags change");
  command.parsed(
      "--cache-levels", "LIST",
      [&](const std::string& text) {
        options.cache = true;
        options.cache_options.levels = sim::parse_cache_levels(text);
      },
      "Each level's size and ways (default: 32k:8,1m:16,32m:16)");
  command.parsed(
      "--cache-line", "SIZE",
      [&](const std::string& text) {
        options.cache = true;
        options.cache_options.line_size = parse_bytes(text);
      },
      "The size of a line (default: 64)");
}

}  // namespace

Action simulate(Command& command) {
  auto options = std::make_shared<SimOptions>();
  std::string collectors = "The collector:";
  for (const sim::CollectorType& type : sim::collector_types()) {
    collectors += fmt::format("\n  {:<13} {}", type.name, type.summary);
  }
  command.describe("Replay a trace under a simulated collector",
                   "heapwright sim app.hwt --gc generational --heap 2.5x");
  command.required("TRACE", "FILE", options->trace, "The trace");
  command.required("--gc", "NAME", options->flags.options.collector, collectors);
  command.required("--heap", "SIZE", options->heap,
                   "Such as 64m, or 2.5x for a multiple of the peak live size");
  options->flags.declare_tuning(command);
  declare_cache(command, *options);
  command.flag("--all", options->all, "List every collection, not only the first and last");
  command.flag("--json", options->json, "Print one JSON document, with every collection");
  command.flag("--csv", options->csv, "Print a row for each collection, and one of totals");
  return [options] { return print_simulation(*options); };
}

}  // namespace heapwright::cli
