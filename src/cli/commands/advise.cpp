#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "commands.hpp"
#include "forecast_flags.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/report/advice.hpp"
#include "heapwright/trace/arguments.hpp"
#include "input.hpp"

namespace heapwright::cli {
namespace {

struct AdviseOptions {
  TraceArgument trace;
  ForecastFlags forecast;
  hotspot::Goals goals;
  bool check = false;
  std::vector<std::string> command;
  bool json = false;
};

struct Launch {
  std::vector<std::string> command;
  std::string directory = ".";
};

Launch launch_of(const AdviseOptions& options, const trace::Header& header) {
  if (!options.command.empty()) return {options.command};
  Launch launch{trace::arguments_of(header)};
  if (header.properties.contains("directory")) launch.directory = header.properties.at("directory");
  if (launch.command.empty()) {
    fail("{}: the trace does not say how its program is run. Put the command after --", options.trace.path);
  }
  return launch;
}

std::vector<hotspot::Measurement> check(const hotspot::Advice& advice, const Launch& launch) {
  std::vector<hotspot::Measurement> measured;
  for (const hotspot::CollectorAdvice& own : advice.collectors) {
    const std::string words =
        fmt::format("{}", fmt::join(hotspot::with_flags(launch.command, own.config.flags), " "));
    fmt::print(stderr, "heapwright: running under {}: {}\n", name_of(own.collector).title, printable(words));
    measured.push_back(hotspot::measure(launch.command, launch.directory, own.config.flags));
  }
  return measured;
}

int print_advice(const AdviseOptions& options) {
  if (!options.check && !options.command.empty())
    fail("what follows -- is the program for --check, which is not given");
  const trace::Opener open = open_trace(options.trace);
  const trace::Header header = open(trace::kAllocations)->header();
  const hotspot::Forecaster::Basis basis = options.forecast.basis(header);
  const Launch launch = options.check ? launch_of(options, header) : Launch();
  const heap::Summary summary = heap::summarize(open, ProgressBar("Reading").callback());
  const hotspot::Advice advice = [&] {
    ProgressBar bar("Predicting");
    hotspot::Forecaster forecaster(open, summary, basis, bar.callback());
    return hotspot::advise(forecaster, options.goals);
  }();
  const auto measured = options.check ? check(advice, launch) : std::vector<hotspot::Measurement>();
  fmt::print("{}",
             options.json ? report::advice_json(advice, measured) : report::advice_text(advice, measured));
  const auto failed = [&](const hotspot::Measurement& run) {
    return run.status != 0 && run.status != summary.ending.exit_status;
  };
  return std::ranges::any_of(measured, failed) || !advice.collectors[advice.best].meets_goals() ? kCheckFailed
                                                                                                : kDone;
}

}  // namespace

Action advise(Command& command) {
  auto options = std::make_shared<AdviseOptions>();
  command.describe("Advise on a heap size, a collector and its flags",
                   "heapwright advise app.hwt --memory 512m");
  command.leads_to("predict {TRACE} -- -XX:+UseG1GC -Xmx256m", "to try flags of your own");
  options->trace.add_to(command);
  add_goals(command, options->goals);
  options->forecast.add_all(command);
  command.flag("--check", options->check,
               "Run the recorded command with each collector's advised flags, and compare");
  command.flag("--json", options->json, "Print one JSON document");
  command.rest("COMMAND...", options->command, "For --check, a command to run in place of the recorded one");
  return [options] { return print_advice(*options); };
}

}  // namespace heapwright::cli
