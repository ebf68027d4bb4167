#include "liveness.hpp"

#include <fmt/core.h>

#include "commands.hpp"
#include "heapwright/base/error.hpp"
#include "sim_flags.hpp"

namespace heapwright::cli {
namespace {

struct LivenessOptions {
  TraceArgument trace;
  StudyPlan plan;
  bool json = false;
};

int print_liveness(const LivenessOptions& options) {
  if (options.plan.period && !(options.plan.policies && is_mop_program(options.trace.path)))
    fail("--collect-every applies only where policies are compared, on a MOP program");
  const trace::Opener open = open_trace(options.trace);
  if (!open(trace::kAllocations)->header().has(trace::kHasUses))
    fail("{}: {}", options.trace.path, sim::kLacksUses);
  const heap::Summary summary = heap::summarize(open, ProgressBar("Reading").callback());
  const report::LivenessStudy study =
      study_liveness(open, summary, options.plan, ProgressBar("Simulating").callback());
  fmt::print("{}", options.json ? report::liveness_json(study) : report::liveness_text(study));
  print_caveats(study.bound.ending);
  print_fallbacks(study.fallbacks);
  return kDone;
}

}  // namespace

Action liveness(Command& command) {
  auto options = std::make_shared<LivenessOptions>();
  command.describe("Show what collecting by liveness could save, and what each policy saves and costs",
                   "heapwright liveness examples/liveness/views.mop");
  command.leads_to("report {TRACE} -o report.html", "to see this as charts");
  options->trace.add_to(command);
  command.parsed(
      "--collect-every", "SIZE",
      [options](const std::string& text) { options->plan.period = parse_bytes(text); },
      "The allocation between collections (default: a 64th of all, or the peak live size if that is less)");
  command.toggle(
      "--no-policies", [options] { options->plan.policies = false; },
      "Find only the bound, which is quicker");
  command.flag("--json", options->json, "Print one JSON document");
  return [options] { return print_liveness(*options); };
}

}  // namespace heapwright::cli
