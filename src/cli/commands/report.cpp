#include <fmt/core.h>

#include <memory>

#include "commands.hpp"
#include "input.hpp"
#include "report_file.hpp"

namespace heapwright::cli {
namespace {

struct ReportOptions {
  TraceArgument trace;
  std::string output;
  ReplayPlan plan;
};

}  // namespace

Action report_trace(Command& command) {
  auto options = std::make_shared<ReportOptions>();
  command.describe("Write a trace's report, as one HTML file", "heapwright report app.hwt -o app.html");
  command.leads_to("heap {TRACE}", "to see what holds the memory at the peak");
  options->trace.add_to(command);
  command.required("-o,--output", "FILE", options->output, "Where the report goes");
  command.writes("--output");
  options->plan.add_options(command);
  return [options] {
    const std::string key_points = write_report(options->trace, options->output, options->plan);
    fmt::print(stderr, "{}Report: {}\n", key_points, options->output);
    return kDone;
  };
}

}  // namespace heapwright::cli
