#include <fmt/core.h>

#include "commands.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/report/access_graphs.hpp"
#include "liveness.hpp"

namespace heapwright::cli {
namespace {

struct MopLivenessOptions {
  std::string file;
  MopFlags mop;
  std::optional<std::uint32_t> line;
  bool dot = false;
  bool json = false;
};

int print_access_graphs(const MopLivenessOptions& options) {
  if (options.dot && options.json) fail("choose one of --dot and --json");
  if (options.dot && !options.line) fail("--dot draws the graphs of one line: give it with --line");
  const mop::Program program = options.mop.load(options.file);
  const mop::liveness::Analysis analysis(program);
  std::optional<mop::liveness::LineGraphs> graphs;
  if (options.line) graphs = graphs_at(analysis, *options.line);
  fmt::print("{}", options.json  ? report::analysis_json(analysis, graphs)
                   : options.dot ? report::graphs_dot(*graphs)
                   : graphs      ? report::graphs_text(*graphs)
                                 : report::analysis_text(analysis));
  print_fallbacks(analysis.warnings());
  return kDone;
}

}  // namespace

Action mop_liveness(Command& command) {
  auto options = std::make_shared<MopLivenessOptions>();
  command.describe(
      "Show the paths through the heap that a MOP program may still follow",
      "heapwright mop liveness examples/liveness/spine.mop --line 20 --dot | dot -Tsvg > spine.svg");
  command.leads_to("liveness {PROGRAM}", "to see what collecting by these paths saves");
  command.required("PROGRAM", "FILE", options->file, "The MOP program");
  command.parsed(
      "--line", "N", [options](const std::string& text) { options->line = parse_count(text, 1, UINT32_MAX); },
      "Print the access graphs that hold just before this line");
  options->mop.add_settings_to(command);
  command.flag("--dot", options->dot, "Print them for Graphviz");
  command.flag("--json", options->json, "Print one JSON document");
  return [options] { return print_access_graphs(*options); };
}

}  // namespace heapwright::cli
