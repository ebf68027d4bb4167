#include <boost/algorithm/string/join.hpp>
#include <iterator>
#include <memory>
#include <sstream>

#include "commands.hpp"
#include "forecast_flags.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/report/prediction.hpp"
#include "input.hpp"

namespace heapwright::cli {
namespace {

constexpr std::size_t kPromoters = 5;

constexpr std::size_t kMaxAlternatives = 1000;

struct PredictOptions {
  TraceArgument trace;
  std::vector<std::string> jvm_flags;
  std::string alternatives;
  ForecastFlags forecast;
  bool json = false;
};

/// Each line's flags come after those of the command line, and so override them.
std::vector<hotspot::Config> read_alternatives(const PredictOptions& options,
                                               const hotspot::Platform& platform) {
  std::vector<hotspot::Config> configs;
  std::istringstream lines(read_file(options.alternatives, 16 * kMiB, "a file of flags"));
  std::string line;
  for (std::size_t number = 1; std::getline(lines, line); ++number) {
    const std::string_view text = without_byte_order_mark(line);
    std::istringstream words(std::string(text.substr(0, text.find('#'))));
    std::vector<std::string> flags = options.jvm_flags;
    flags.insert(flags.end(), std::istream_iterator<std::string>(words), {});
    if (flags.size() == options.jvm_flags.size()) continue;
    try {
      if (!is_utf8(line) || line.find('\0') != std::string::npos) fail("it is not UTF-8 text");
      if (configs.size() == kMaxAlternatives) fail("the limit is {} lines of flags", kMaxAlternatives);
      configs.push_back(hotspot::configure(flags, platform));
    } catch (const Error& error) {
      fail("{}:{}: {}", options.alternatives, number, error.what());
    }
  }
  if (configs.empty()) fail("{}: there is no line of flags", options.alternatives);
  return configs;
}

report::Forecast forecast_for(hotspot::Forecaster& forecaster, const hotspot::Config& config) {
  const hotspot::Workload& workload = forecaster.workload(config);
  const hotspot::Prediction prediction = forecaster.predict(config);
  if (prediction.outcome == hotspot::Outcome::kGaveUp) {
    fail("these flags lead to more than the limit of {} collections: {}",
         format_count(hotspot::kMaxCollections), printable(boost::join(config.flags, " ")));
  }
  const hotspot::Forecaster::Basis& basis = forecaster.basis();
  return {config,
          prediction,
          spread_of(prediction, workload, config, basis.costs),
          workload.mutator_ms,
          workload.allocated,
          basis.costs.calibrated,
          basis.plain.allocated.has_value(),
          top_promoters(prediction, workload.catalog, kPromoters),
          forecaster.caveats()};
}

int print_prediction(const PredictOptions& options) {
  const trace::Opener open = open_trace(options.trace);
  const hotspot::Forecaster::Basis basis = options.forecast.basis(open(trace::kAllocations)->header());
  const bool several = !options.alternatives.empty();
  const auto configs = several ? read_alternatives(options, basis.platform)
                               : std::vector{hotspot::configure(options.jvm_flags, basis.platform)};
  const heap::Summary summary = heap::summarize(open, ProgressBar("Reading").callback());
  std::vector<report::Forecast> forecasts;
  {
    ProgressBar bar("Predicting");
    hotspot::Forecaster forecaster(open, summary, basis, bar.callback());
    for (const hotspot::Config& config : configs) forecasts.push_back(forecast_for(forecaster, config));
  }
  if (options.json) fmt::print(stderr, "{}", report::unmodelled_text(forecasts));
  if (several) {
    fmt::print("{}",
               options.json ? report::predictions_json(forecasts) : report::predictions_text(forecasts));
    return kDone;
  }
  fmt::print("{}",
             options.json ? report::prediction_json(forecasts[0]) : report::prediction_text(forecasts[0]));
  return forecasts[0].prediction.outcome == hotspot::Outcome::kOk ? kDone : kOutOfMemory;
}

}  // namespace

Action predict(Command& command) {
  auto options = std::make_shared<PredictOptions>();
  command.describe("Predict what HotSpot would do under some flags",
                   "heapwright predict app.hwt -- -XX:+UseG1GC -Xmx512m");
  command.leads_to("advise {TRACE}", "to search for the best flags");
  options->trace.add_to(command);
  command.optional("--compare", "FILE", options->alternatives, "Predict for each line of flags in this file");
  options->forecast.add_all(command);
  command.flag("--json", options->json, "Print one JSON document, with every collection");
  command.rest("FLAGS...", options->jvm_flags, "The JVM's flags");
  return [options] { return print_prediction(*options); };
}

}  // namespace heapwright::cli
