#include <fmt/core.h>

#include <memory>

#include "commands.hpp"
#include "heapwright/report/mop_check.hpp"
#include "input.hpp"

namespace heapwright::cli {
namespace {

struct MopCheckOptions {
  std::string file;
  MopFlags mop;
  bool run = false;
  bool json = false;
};

int check_program(const MopCheckOptions& options) {
  const mop::Program program = options.mop.load(options.file);
  std::optional<mop::Census> census;
  if (options.run) census = mop::take_census(program, options.mop.seed, ProgressBar("Running").callback());
  fmt::print(
      "{}", options.json ? report::mop_check_json(program, census) : report::mop_check_text(program, census));
  return kDone;
}

}  // namespace

Action mop_check(Command& command) {
  auto options = std::make_shared<MopCheckOptions>();
  command.describe("Find the mistakes in a MOP program", "heapwright mop check workloads/tree.mop --run");
  command.leads_to("sim {PROGRAM} --gc generational --heap 3x", "to simulate it");
  command.required("PROGRAM", "FILE", options->file, "The MOP program");
  command.flag("--run", options->run,
               "Also interpret it, to find null dereferences and deadlocks and to count its objects");
  options->mop.add_to(command);
  command.flag("--json", options->json, "Print one JSON document");
  return [options] { return check_program(*options); };
}

}  // namespace heapwright::cli
