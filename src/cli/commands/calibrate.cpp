#include <fmt/core.h>

#include <memory>

#include "commands.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/hotspot/calibration.hpp"
#include "heapwright/report/costs_file.hpp"

namespace heapwright::cli {
namespace {

struct CalibrateOptions {
  std::string output = "costs.json";
  std::string java = "java";
  bool json = false;
};

int write_costs(const CalibrateOptions& options) {
  OutputFile file(options.output);
  const hotspot::Costs costs = hotspot::calibrate(options.java, ProgressBar("Timing collections").callback());
  file.write(report::costs_json(costs));
  file.commit();
  fmt::print("{}", options.json ? report::costs_json(costs) : report::costs_text(costs));
  return kDone;
}

}  // namespace

Action calibrate(Command& command) {
  auto options = std::make_shared<CalibrateOptions>();
  command.describe("Measure what HotSpot's pauses cost on this machine",
                   "heapwright calibrate -o costs.json");
  command.leads_to("advise TRACE --costs {--output}", "for pauses as on this machine");
  command.optional("-o,--output", "FILE", options->output, "Where to keep the costs");
  command.writes("--output");
  command.optional("--java", "PROGRAM", options->java, "The JVM to measure");
  command.flag("--json", options->json, "Print one JSON document");
  return [options] { return write_costs(*options); };
}

}  // namespace heapwright::cli
