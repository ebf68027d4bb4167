#include "liveness.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "cluster.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/mop/program_of.hpp"
#include "heapwright/profile/lives.hpp"
#include "heapwright/profile/profile.hpp"
#include "heapwright/report/words.hpp"
#include "heapwright/sim/liveness/site_drag.hpp"

namespace heapwright::cli {
namespace {

/// The lifter signs what it writes, in a comment.
report::Lifting lifting_of(const mop::Program* program) {
  if (program == nullptr) return report::Lifting::kNone;
  for (const mop::Comment& comment : program->comments) {
    if (comment.text.find("heapwright mop lift") == std::string::npos) continue;
    return comment.text.find("--uses") != std::string::npos ? report::Lifting::kWithUses
                                                            : report::Lifting::kWithoutUses;
  }
  return report::Lifting::kNone;
}

}  // namespace

std::shared_ptr<const sim::Knowledge> knowledge_for(const TraceArgument& trace, const trace::Opener& open,
                                                    const std::vector<std::string>& collectors) {
  std::shared_ptr<const sim::Knowledge> knowledge;
  try {
    knowledge = sim::gather_knowledge(open, collectors, ProgressBar("Finding last uses").callback());
  } catch (const sim::UnfitTrace& unfit) {
    fail("{}: {}", trace.path, unfit.what());
  }
  if (!cluster().leads()) return knowledge;
  if (knowledge->program) print_fallbacks(knowledge->program->analysis.warnings());
  if ((knowledge->program || knowledge->last_uses) &&
      lifting_of(mop::program_of(open).get()) == report::Lifting::kWithoutUses)
    print_fallbacks({report::kLiftedWithoutUses});
  return knowledge;
}

void print_fallbacks(const std::vector<std::string>& warnings) {
  std::fflush(stdout);
  for (const std::string& warning : warnings) fmt::print(stderr, "Warning: {}\n", printable(warning));
}

void print_cut_short(const sim::Result& result) {
  const auto is_cut = [](const sim::Collection& collection) {
    return collection.scope.name == sim::kCutShort;
  };
  const auto first = std::ranges::find_if(result.collections, is_cut);
  if (first == result.collections.end()) return;
  print_fallbacks(
      {fmt::format("in {}, the first after {} of allocation, an access graph cost too much to follow, so "
                   "everything beneath "
                   "it was live",
                   report::counted(std::ranges::count_if(result.collections, is_cut), "collection"),
                   format_bytes(first->clock))});
}

std::vector<Bytes> profiled_drag(const trace::Opener& open, const heap::Summary& summary,
                                 const sim::AnalyzedProgram& program, const Progress& progress) {
  // The profile makes one site of those that have the same line and class.
  std::map<std::pair<std::uint32_t, std::string>, std::vector<std::uint32_t>> allocations;
  const trace::Catalog& catalog = program.image.catalog;
  for (std::uint32_t id = 1; id < catalog.sites.size(); ++id) {
    const SiteId site{id};
    allocations[{catalog.frames[catalog.sites[site].frame].line, catalog.class_of(site).name}].push_back(
        sim::allocation_of(site));
  }
  std::vector<Bytes> drag(program.image.code.allocations.size());
  const profile::Profile found =
      profile::analyze(open, summary, {.top_objects = 0, .retention = false}, progress);
  for (const profile::SiteProfile& site : found.sites) {
    const std::vector<std::uint32_t>& sharers = allocations[{site.frame.line, site.class_name}];
    for (const std::uint32_t allocation : sharers)
      drag[allocation] += profile::average(site.tally.waste.wasted(), found.clock) / sharers.size();
  }
  return drag;
}

report::LivenessStudy study_liveness(const trace::Opener& open, const heap::Summary& summary,
                                     const StudyPlan& plan, const Progress& progress) {
  using profile::portion;
  const auto program = mop::program_of(open);
  const bool compares = program && plan.policies;
  const double step = compares ? 0.05 : 0.5;
  std::vector<std::string> collectors{"liveness-oracle"};
  if (compares) collectors.emplace_back("liveness");
  const auto knowledge = sim::gather_knowledge(open, collectors, portion(progress, 0, step));
  report::LivenessStudy study{
      .bound = sim::liveness_bound(open, *knowledge->last_uses, portion(progress, step, 2 * step)),
      .merge_span = summary.header.merge_span,
      .is_program = program != nullptr,
      .lifting = lifting_of(program.get())};
  if (!compares) return study;

  const Bytes period = plan.period.value_or(usual_period(study.bound));
  const sim::ProfiledSites sites{
      sim::choose_by_drag(profiled_drag(open, summary, *knowledge->program, portion(progress, 0.1, 0.15))),
      sample_drag(open, *knowledge, period, portion(progress, 0.15, 0.3)).choose(sim::Rank::kSubtree)};
  study.trade_off = compare_policies(open, *knowledge, sites, period, portion(progress, 0.3, 1));
  study.fallbacks = knowledge->program->analysis.warnings();
  return study;
}

}  // namespace heapwright::cli
