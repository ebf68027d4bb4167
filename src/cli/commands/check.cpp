#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <memory>
#include <optional>

#include "commands.hpp"
#include "exports.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/report/baseline.hpp"
#include "heapwright/report/regressions.hpp"
#include "heapwright/report/waste_words.hpp"
#include "input.hpp"
#include "profile_flags.hpp"
#include "runs.hpp"

namespace heapwright::cli {
namespace {

using profile::FindingKind;
using profile::Measure;

constexpr std::array kKinds{FindingKind::kLeak, FindingKind::kHeldTooLong, FindingKind::kNeverUsed,
                            FindingKind::kAllocatedTooEarly};

struct CheckOptions {
  TraceArgument trace;
  std::string baseline;
  std::string save;
  profile::Budgets budgets;
  profile::Filter filter;
  bool json = false;
};

std::string kind_names() {
  std::string names;
  for (const FindingKind kind : kKinds) names += fmt::format("{}, ", report::finding_id(kind));
  return names + "any";
}

void parse_kinds(const std::string& list, std::vector<FindingKind>& kinds) {
  for (const std::string& name : parse_list(list, ',')) {
    const std::size_t known = kinds.size();
    std::ranges::copy_if(kKinds, std::back_inserter(kinds), [&](FindingKind kind) {
      return boost::iequals(name, "any") || boost::iequals(name, report::finding_id(kind));
    });
    if (kinds.size() == known) fail("'{}' is not one of {}", name, kind_names());
  }
}

void add_budget_flags(Command& command, profile::Budgets& budgets) {
  const auto limit = [&](const std::string& name, Measure measure, const std::string& help) {
    auto& slot = budgets.limits.at(raw(measure));
    command.parsed(
        name, "SIZE", [&slot](const std::string& size) { slot = parse_bytes(size); }, help);
  };
  const auto growth = [&](const std::string& name, Measure measure, const std::string& help) {
    auto& slot = budgets.growth.at(raw(measure));
    command.parsed(
        name, "RISE", [&slot](const std::string& rise) { slot = profile::parse_growth(rise); }, help);
  };
  limit("--max-peak", Measure::kPeak, "The most that may be live at once, such as 200m");
  limit("--max-allocation", Measure::kAllocation, "The most that may be allocated in all");
  limit("--max-waste", Measure::kWaste, "The most that may be live but never used again, on average");
  growth("--max-growth", Measure::kPeak, "How far the peak may rise above the baseline's, such as 10% or 5m");
  growth("--max-allocation-growth", Measure::kAllocation, "The same, for allocation");
  growth("--max-waste-growth", Measure::kWaste, "The same, for waste");
  command.parsed(
      "--fail-on", "A,B", [&](const std::string& list) { parse_kinds(list, budgets.forbidden); },
      "Kinds of finding that fail the check: " + kind_names());
  command.flag("--allow-partial", budgets.allow_partial,
               "Accept a trace that is cut short or stopped at a limit, or whose program failed");
}

/// A check that checks less than its user thinks would pass for ever.
void refuse_idle_options(const CheckOptions& options) {
  const profile::Budgets& budgets = options.budgets;
  const auto is_set = [](const auto& budget) { return budget.has_value(); };
  const bool limits_growth = std::ranges::any_of(budgets.growth, is_set);
  if (limits_growth && options.baseline.empty()) fail("a limit on growth needs --baseline");
  if (!limits_growth && !options.baseline.empty()) fail("--baseline needs a limit, such as --max-growth 10%");
  if (!limits_growth && std::ranges::none_of(budgets.limits, is_set) && budgets.forbidden.empty() &&
      options.save.empty()) {
    fail("there is nothing to check: give a budget, such as --max-peak 200m, or --save a baseline");
  }
}

Needs needs_of(const CheckOptions& options) {
  if (!options.budgets.forbidden.empty()) return Needs::kFindings;
  if (options.budgets.covers(Measure::kWaste)) return Needs::kWaste;
  return options.save.empty() ? Needs::kSizes : Needs::kWasteIfKnown;
}

int check(const CheckOptions& options) {
  refuse_idle_options(options);
  std::optional<OutputFile> saved;
  if (!options.save.empty()) {
    check_output_name(options.save);
    saved.emplace(options.save);
  }
  std::optional<profile::Footprint> baseline;
  if (!options.baseline.empty()) {
    const Needs needs = options.budgets.growth.at(raw(Measure::kWaste)) ? Needs::kWaste : Needs::kSizes;
    baseline =
        read_run(beside(options.baseline, options.trace.path, options.trace.mop), options.filter, needs)
            .footprint;
  }
  const Run run = read_run(beside(options.trace.path, options.baseline, options.trace.mop), options.filter,
                           needs_of(options));

  const profile::Verdict verdict =
      profile::judge(options.budgets, run.footprint, baseline, run.profile.findings);
  if (saved && verdict.passed()) {
    saved->write(report::baseline_json(run.footprint));
    saved->commit();
  }
  const report::Checked checked{verdict, run.footprint, baseline, run.profile};
  fmt::print("{}", options.json ? report::check_json(checked) : report::check_text(checked));
  if (saved) {
    std::fflush(stdout);
    fmt::print(stderr, "{} {}\n", verdict.passed() ? "Wrote" : "The check failed, so it did not write",
               options.save);
  }
  return verdict.passed() ? kDone : kCheckFailed;
}

}  // namespace

Action check_budgets(Command& command) {
  auto options = std::make_shared<CheckOptions>();
  command.describe("Hold a run to memory budgets, with status 1 if it exceeds one",
                   "heapwright check tests.hwt --max-peak 200m --baseline main.json --max-growth 10%");
  command.leads_to("profile {TRACE}", "to see what there is to save");
  options->trace.add_to(command);
  add_budget_flags(command, options->budgets);
  command.optional("--baseline", "FILE", options->baseline,
                   "The run to compare with: a trace, or what --save wrote");
  command.optional("--save", "FILE", options->save,
                   "If the check passes, write this run as a baseline, in JSON");
  command.writes("--save", "--baseline");
  add_filter_flags(command, options->filter);
  command.flag("--json", options->json, "Print one JSON document");
  return [options] { return check(*options); };
}

}  // namespace heapwright::cli
