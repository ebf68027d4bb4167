#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <memory>

#include "commands.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/sim/collectors.hpp"
#include "report_file.hpp"

namespace heapwright::cli {
namespace {

struct ReportOptions {
  std::string trace;
  std::string output;
  ReplayPlan plan;
};

std::vector<std::string> parse_collectors(const std::string& list) {
  if (list == "none") return {};
  std::vector<std::string> names;
  boost::split(names, list, [](char letter) { return letter == ','; });
  for (std::string& name : names) {
    name = sim::find_collector(name).name;
    if (std::ranges::count(names, name) > 1) fail("{} is named twice", name);
  }
  return names;
}

}  // namespace

Action report_trace(Command& command) {
  auto options = std::make_shared<ReportOptions>();
  command.describe("Write a trace's report, as one HTML file", "heapwright report app.hwt -o app.html");
  command.required("TRACE", "FILE", options->trace, "The trace");
  command.required("-o,--output", "FILE", options->output, "Where the report goes");
  command.parsed(
      "--gc", "A,B",
      [options](const std::string& list) { options->plan.collectors = parse_collectors(list); },
      "The collectors to replay, or none (default: all)");
  command.parsed(
      "--heap", "SIZE", [options](const std::string& size) { options->plan.heap = parse_size(size); },
      "Their heap, such as 64m, or a multiple of the peak live size (default: 3x)");
  return [options] {
    const std::string key_points = write_report(options->trace, options->output, options->plan);
    fmt::print(stderr, "{}Report: {}\n", key_points, options->output);
    return kDone;
  };
}

}  // namespace heapwright::cli
