#include <fmt/core.h>

#include <memory>

#include "cluster.hpp"
#include "commands.hpp"
#include "heapwright/report/sweep_result.hpp"
#include "heapwright/sim/collectors.hpp"
#include "input.hpp"
#include "liveness.hpp"
#include "sim_flags.hpp"

namespace heapwright::cli {
namespace {

struct MinheapOptions {
  TraceArgument trace;
  sweep::MinHeapOptions search;
  sweep::Resources resources = cluster().resources();
  bool json = false;
};

double parse_precision(const std::string& text) {
  const double share = parse_share(text);
  if (share < 0.001 || share > 0.5) fail("it must be from 0.1% to 50%");
  return share;
}

int print_min_heap(MinheapOptions& options) {
  sim::Options& run = options.search.config.options;
  sim::find_collector(run.collector);
  try {
    const trace::Opener open = open_trace(options.trace);
    run.tuning.knowledge = knowledge_for(options.trace, open, {run.collector});
    const sweep::MinHeap found =
        sweep::find_min_heap(open, options.search, options.resources, ProgressBar("Searching").callback());
    if (cluster().leads()) {
      fmt::print("{}", options.json ? report::min_heap_json(found) : report::min_heap_text(found));
      print_caveats(found.census.ending);
    }
    return found.heap_bytes() ? kDone : kOutOfMemory;
  } catch (const sim::Violation& violation) {
    if (cluster().leads()) fmt::print(stderr, "heapwright: {}\n", violation.what());
    return kCheckFailed;
  }
}

}  // namespace

Action minheap(Command& command) {
  auto options = std::make_shared<MinheapOptions>();
  sweep::MinHeapOptions& search = options->search;
  command.describe("Find the smallest heap in which a simulated collector finishes",
                   "heapwright minheap app.hwt --gc mark-sweep --allocator segregated");
  command.leads_to("sweep {TRACE} --gc {--gc} --heap 1.5x..6x -o curves.html", "to see what more room buys");
  options->trace.add_to(command);
  command.required("--gc", "NAME", search.config.options.collector, "The collector:" + collectors_help());
  command.parsed(
      "--precision", "PERCENT", [&](const std::string& text) { search.precision = parse_precision(text); },
      "The step between the sizes tried (default: 1%)");
  command.flag("--exhaustive", search.exhaustive,
               "Try every step up to twice the size found, not just a few");
  declare_tuning(command, search.config);
  declare_verify(command, search.config);
  declare_resources(command, options->resources);
  command.flag("--json", options->json, "Print one JSON document");
  return [options] { return print_min_heap(*options); };
}

}  // namespace heapwright::cli
