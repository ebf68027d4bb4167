#include <fmt/core.h>

#include <cstdint>
#include <memory>

#include "commands.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/report/requests.hpp"
#include "input.hpp"
#include "sim_flags.hpp"

namespace heapwright::cli {
namespace {

constexpr std::size_t kEscapesShown = 10;

struct EventsOptions {
  TraceArgument trace;
  double share = report::kUsualPoolShare;
  std::uint64_t skip = 0;
  bool all = false;
  bool json = false;
};

int print_events(const EventsOptions& options) {
  const auto requests =
      profile::analyze_requests(open_trace(options.trace), options.skip, ProgressBar("Reading").callback());
  if (!requests) {
    fail("{}: it marks no requests. {}", options.trace.path,
         is_mop_program(options.trace.path) ? "Call a handler as in: event handle(i)"
                                            : "Record with --event-method pkg.Class.method");
  }
  const std::size_t shown = options.all ? SIZE_MAX : kEscapesShown;
  fmt::print("{}", options.json ? report::requests_json(*requests, options.share)
                                : report::requests_text(*requests, options.share, shown));
  print_caveats(requests->ending);
  if (!options.json && options.skip == 0 && requests->with_escapes > 0 && !is_mop_program(options.trace.path))
    fmt::print(stderr, "The first requests also load classes and fill caches: --skip N leaves them out.\n");
  return kDone;
}

}  // namespace

Action events(Command& command) {
  auto options = std::make_shared<EventsOptions>();
  command.describe("Show what each request allocates, and what outlives it",
                   "heapwright events server.hwt --skip 100");
  command.leads_to("sim {TRACE} --gc sogc --heap 1.5x", "to see what SOGC would do with it");
  options->trace.add_to(command);
  command.parsed(
      "--share", "PERCENT",
      [&share = options->share](const std::string& text) {
        share = parse_share(text);
        if (share == 0) fail("it must be above 0%");
      },
      "The share of requests that the advised pool covers (default: 99%)");
  command.parsed(
      "--skip", "N", [&skip = options->skip](const std::string& text) { skip = parse_count(text); },
      "Leave out the first requests, which load classes and fill caches");
  command.flag("--all", options->all, "List every holder and site of escapes, not only the largest");
  command.flag("--json", options->json, "Print one JSON document, with every site");
  return [options] { return print_events(*options); };
}

}  // namespace heapwright::cli
