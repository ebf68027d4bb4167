#include "heapwright/report/info.hpp"

#include <fmt/core.h>

#include <memory>

#include "commands.hpp"
#include "input.hpp"

namespace heapwright::cli {
namespace {

constexpr std::size_t kClassesShown = 15;

struct InfoOptions {
  TraceArgument trace;
  bool all = false;
  bool json = false;
};

int print_info(const InfoOptions& options) {
  const trace::Opener open = open_trace(options.trace);
  const heap::Summary summary = heap::summarize_without_threads(open, ProgressBar("Reading").callback());
  const std::size_t shown = options.all ? summary.classes.size() : kClassesShown;
  fmt::print("{}", options.json ? report::info_json(summary) : report::info_text(summary, shown));
  return kDone;
}

}  // namespace

Action info(Command& command) {
  auto options = std::make_shared<InfoOptions>();
  command.describe("Describe a trace: its allocation, live size and classes", "heapwright info app.hwt");
  command.leads_to("report {TRACE} -o report.html", "for advice, waste and charts");
  options->trace.add_to(command);
  command.flag("--all", options->all, "List every class, not only the largest");
  command.flag("--json", options->json, "Print one JSON document, with every class");
  return [options] { return print_info(*options); };
}

}  // namespace heapwright::cli
