#include <fmt/core.h>

#include "commands.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/base/spelling.hpp"
#include "heapwright/mop/interpreter.hpp"
#include "heapwright/mop/liveness/annotations.hpp"
#include "heapwright/mop/parser.hpp"
#include "heapwright/sim/liveness/site_drag.hpp"
#include "liveness.hpp"

namespace heapwright::cli {
namespace {

struct MopAnnotateOptions {
  std::string file;
  std::string output;
  MopFlags mop;
  sim::Rank rank = sim::Rank::kDrag;
  bool json = false;
};

sim::Rank parse_rank(const std::string& text) {
  return static_cast<sim::Rank>(parse_choice(text, sim::kRankNames));
}

sim::SiteSet choose_by_subtree(const trace::Opener& open, sim::Knowledge knowledge) {
  knowledge.last_uses = std::make_shared<sim::LastUses>(open, ProgressBar("Finding last uses").callback());
  const Bytes period = usual_period(liveness_bound(open, *knowledge.last_uses));
  return sample_drag(open, knowledge, period, ProgressBar("Sampling").callback()).choose(sim::Rank::kSubtree);
}

int write_annotated(const MopAnnotateOptions& options, Command& command) {
  check_program_name(options.output);
  OutputFile file(options.output);
  const auto program = std::make_shared<const mop::Program>(options.mop.load(options.file));
  const auto analyzed = std::make_shared<const sim::AnalyzedProgram>(program);
  const trace::Opener open = mop::interpret(program, options.mop.seed);
  const heap::Summary summary = heap::summarize(open, ProgressBar("Running").callback());
  const std::vector<Bytes> drag =
      profiled_drag(open, summary, *analyzed, ProgressBar("Profiling").callback());
  const sim::SiteSet chosen = options.rank == sim::Rank::kDrag
                                  ? sim::choose_by_drag(drag)
                                  : choose_by_subtree(open, {.program = analyzed});

  // Parsed again, since --set is for the run that is profiled, and not for the source.
  file.write(mop::liveness::annotate_allocations(mop::parse(program->text, program->file), chosen));
  file.commit();
  const report::ChosenSites sites{analyzed->image.catalog, chosen, drag};
  fmt::print("{}", options.json ? report::chosen_sites_json(sites) : report::chosen_sites_text(sites));
  if (sim::is_none(chosen))
    command.leads_to("sim {--output} --gc liveness --heap 1.5x {--set}", "to try without marks");
  return kDone;
}

}  // namespace

Action mop_annotate(Command& command) {
  auto options = std::make_shared<MopAnnotateOptions>();
  command.describe("Profile a MOP program, and mark the sites that are worth collecting by liveness",
                   "heapwright mop annotate examples/liveness/views.mop -o marked.mop");
  command.leads_to("sim {--output} --gc liveness --policy profile --heap 1.5x {--set}",
                   "to collect by these marks");
  command.required("PROGRAM", "FILE", options->file, "The MOP program");
  command.required("-o,--output", "FILE", options->output, "Where the marked program goes");
  command.parsed(
      "--rank", "NAME", [options](const std::string& text) { options->rank = parse_rank(text); },
      "drag, of a site's own objects (default); or subtree, with that of all beneath them");
  options->mop.add_to(command);
  command.flag("--json", options->json, "Print one JSON document");
  return [options, &command] { return write_annotated(*options, command); };
}

}  // namespace heapwright::cli
