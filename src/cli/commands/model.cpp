#include "heapwright/report/model.hpp"

#include <fmt/format.h>

#include <charconv>
#include <memory>

#include "commands.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/base/spelling.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/model/study.hpp"
#include "heapwright/report/page.hpp"
#include "input.hpp"
#include "sim_flags.hpp"

namespace heapwright::cli {
namespace {

constexpr double kLeastLambda = 1 / model::kMaxValue;
constexpr double kUsualGigahertz = 3;

struct ModelOptions {
  report::ModelQuery query;
  std::string costs_file;
  std::vector<std::string> costs;
  std::optional<double> lambda;
  TraceArgument trace;
  std::optional<Size> heap;
  std::optional<double> seconds;
  std::optional<double> gigahertz;
  std::string html;
  bool json = false;
};

double parse_between(std::string_view text, double least, double most) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !(number >= least && number <= most))
    fail("'{}' is not a number from {:g} to {:g}, with a point for decimals", printable(text), least, most);
  return number;
}

model::Collector parse_modelled_collector(const std::string& name) {
  if (name == "semispace")
    fail("the model's copying collector is 'copy'. For two equal halves, double its cost copy.copy");
  return static_cast<model::Collector>(parse_choice(name, model::kCollectorNames));
}

void set_model_costs(std::string_view list, model::Parameters& parameters) {
  for (const std::string& item : sweep::split_list(list)) {
    const std::size_t equals = item.find('=');
    if (equals == std::string::npos) fail("'{}' is not NAME=COST, such as sogc.setup=1.5", printable(item));
    set_cost(parameters, item.substr(0, equals), parse_between(item.substr(equals + 1), 0, model::kMaxValue));
  }
}

void follow_trace(ModelOptions& options) {
  report::ModelQuery& query = options.query;
  const model::Mutator& mutator = query.mutator.emplace(
      model::measure_mutator(open_trace(options.trace), ProgressBar("Reading").callback()));
  if (mutator.phases.empty()) fail("{}: the trace allocates nothing", options.trace.path);
  query.scenario.phases = mutator.phases;
  if (const auto seconds = options.seconds ? options.seconds : mutator.seconds) {
    const double units =
        *seconds * 1e9 * (query.unit == "ns" ? 1 : options.gigahertz.value_or(kUsualGigahertz));
    query.scenario.parameters.lambda = static_cast<double>(mutator.objects) / units;
    query.has_lambda = true;
  }
  if (!options.heap) return;
  const auto peak = static_cast<double>(mutator.peak_live_bytes);
  query.rho =
      options.heap->relative() ? options.heap->multiple : static_cast<double>(options.heap->bytes) / peak;
  if (*query.rho < 1 || *query.rho > model::kMaxRho) {
    fail("--heap must be from 1 to {} times the peak live size, which is {}", model::kMaxRho,
         format_bytes(mutator.peak_live_bytes));
  }
}

int print_model(ModelOptions options) {
  report::ModelQuery& query = options.query;
  model::Parameters& parameters = query.scenario.parameters;
  const bool has_trace = !options.trace.path.empty();
  if (!has_trace &&
      (options.heap || options.seconds || options.gigahertz || !options.trace.mop.settings.empty()))
    fail("--heap, --duration, --ghz and --set need a TRACE. To set a cost, use --cost");
  if (options.heap && query.rho) fail("choose one of --heap and --rho");
  if (options.seconds && options.lambda) fail("choose one of --duration and --lambda");
  std::optional<OutputFile> html;
  if (!options.html.empty()) html.emplace(options.html);

  if (!options.costs_file.empty()) report::read_model_costs(options.costs_file, query);
  for (const std::string& list : options.costs)
    parse_flag("--cost", list, [&](std::string_view text) { set_model_costs(text, parameters); });
  if (has_trace) follow_trace(options);
  if (!query.has_lambda && !options.lambda) {
    fail(
        "{}: its costs are in ns, and the usual lambda is in cycles. Add \"lambda\" to it, or give --lambda, "
        "or a TRACE and its --duration",
        options.costs_file);
  }
  parameters.lambda = options.lambda.value_or(parameters.lambda);
  if (parameters.lambda < kLeastLambda) fail("lambda must be at least {:g}", kLeastLambda);

  if (html) {
    const std::string input = has_trace ? options.trace.path : options.costs_file;
    html->write(report::page(
        input.empty() ? "the SOGC thesis's equations" : std::filesystem::path(input).filename().string(),
        report::model_chapter(query)));
    html->commit();
  }
  fmt::print("{}", options.json ? report::model_json(query) : report::model_text(query));
  if (has_trace) print_caveats(query.mutator->ending);
  if (has_trace && query.mutator->seconds && !options.seconds && !options.lambda)
    fmt::print(
        stderr,
        "Warning: recording slows a program, so λ is too low. Give the plain run's time as --duration.\n");
  if (html) fmt::print(stderr, "Report: {}\n", options.html);
  return kDone;
}

}  // namespace

Action evaluate_model(Command& command) {
  using Text = const std::string&;
  auto options = std::make_shared<ModelOptions>();
  ModelOptions& to = *options;
  model::Parameters& parameters = to.query.scenario.parameters;
  command.describe("Compare mark-sweep, copying and SOGC by formula", "heapwright model --gc sogc --rho 1.5");
  command.optional("TRACE", "FILE", to.trace.path,
                   "A trace to take the allocation rate and the live size from");
  command.parsed(
      "--gc", "NAME", [&](Text text) { to.query.collector = parse_modelled_collector(text); },
      "mark-sweep, copy or sogc (default: all)");
  command.parsed(
      "--rho", "R", [&](Text text) { to.query.rho = parse_between(text, 1, model::kMaxRho); },
      "The heap over the live size (default: several, from 1.1 to 5)");
  command.parsed(
      "--lambda", "L", [&](Text text) { to.lambda = parse_between(text, kLeastLambda, model::kMaxValue); },
      "Objects allocated in a unit of time (default: 0.1)");
  std::string costs_help = "Set costs. They are, with their defaults in cycles:";
  for (const auto& [name, member] : model::kCosts)
    costs_help += fmt::format("\n  {}={}", name, parameters.*member);
  command.list("--cost", "NAME=COST,...", to.costs, costs_help);
  command.optional("--costs", "FILE", to.costs_file, "Measured costs, as JSON");
  const auto share = [&](Text flag, double& value, Text help) {
    command.parsed(
        flag, "PERCENT", [&value](Text text) { value = parse_share(text); }, help + " (default: 0%)");
  };
  share("--escape", parameters.escape, "The objects that outlive their request, under SOGC");
  command.parsed(
      "--gc-threads", "N",
      [&](Text text) { parameters.gc_threads = static_cast<double>(parse_count(text, 1, 4096)); },
      "The threads that collect in parallel (default: 1)");
  share("--serial", parameters.serial, "The part of a collection that more threads do not speed up");
  share("--concurrent", parameters.concurrent, "The part of a collection that runs beside the program");
  share("--contention", parameters.contention, "The time that the program loses meanwhile");
  command.parsed(
      "--heap", "SIZE", [&](Text text) { to.heap = parse_size(text); }, "With a trace, in place of --rho");
  command.parsed(
      "--duration", "TIME",
      [&](Text text) {
        to.seconds = std::chrono::duration<double>(parse_duration(text)).count();
        if (to.seconds == 0) fail("it must be at least 1ms");
      },
      "How long the trace's program takes when it is not recorded, such as 2.5s");
  command.parsed(
      "--ghz", "F", [&](Text text) { to.gigahertz = parse_between(text, 0.001, 1000); },
      "The clock rate that turns a trace's time into cycles (default: 3)");
  to.trace.mop.add_to(command);
  command.optional("-o,--output", "FILE", to.html, "Also write a page with the figures");
  command.writes("--output");
  command.flag("--json", to.json, "Print one JSON document");
  return [options, &command] {
    if (options->trace.path.empty()) {
      command.leads_to("model TRACE -o model.html", "to draw the curves for a program of yours");
    } else {
      command.leads_to("sweep {TRACE} --gc mark-sweep,semispace,sogc --heap 1.1x..4x",
                       "to check the formula by simulation");
    }
    return print_model(*options);
  };
}

}  // namespace heapwright::cli
