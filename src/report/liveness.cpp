#include "heapwright/report/liveness.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "heapwright/base/text.hpp"
#include "heapwright/report/json.hpp"
#include "heapwright/report/table.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

Bytes saved_by(const sim::PolicyResult& policy) { return policy.baseline.retained - policy.marking.retained; }

double work_ratio(const sim::PolicyResult& policy) {
  if (policy.baseline.visits == 0) return 1;
  return static_cast<double>(policy.marking.visits) / static_cast<double>(policy.baseline.visits);
}

/// The cells of `Policy`, `Retained`, `Saved`, `Of the oracle's`, `Marking work` and `Repeated visits`.
std::vector<std::vector<std::string>> policy_rows(const sim::TradeOff& found) {
  std::vector<std::vector<std::string>> rows;
  const auto add = [&](const sim::PolicyResult& policy) {
    rows.push_back({policy.name, format_bytes(policy.marking.retained), format_bytes(saved_by(policy)),
                    format_share(saved_by(policy), policy.baseline.retained - found.oracle_retained),
                    fmt::format("{:.2f}×", work_ratio(policy)),
                    format_count(policy.marking.repeated_visits)});
  };
  add({"reachability", found.reachability, found.reachability});
  for (const sim::PolicyResult& policy : found.policies) add(policy);
  add({"oracle", {found.oracle_retained}, found.reachability});
  rows.back()[4] = rows.back()[5] = "-";  // It traces nothing.
  return rows;
}

std::string bound_sentence(const sim::LivenessBound& bound) {
  if (bound.needed.peak == bound.reachable.peak)
    return "Freeing each object at its last use would not lower the peak.";
  return fmt::format(
      "If each object were freed at its last use, the heap could be {} smaller: {} in place of {}.",
      format_share(bound.reachable.peak - bound.needed.peak, bound.reachable.peak),
      format_bytes(bound.needed.peak), format_bytes(bound.reachable.peak));
}

std::vector<std::string> liveness_notes(const LivenessStudy& study) {
  std::vector<std::string> notes;
  if (study.merge_span > 0) {
    notes.push_back(
        fmt::format("The trace merges uses, so a last use may be up to {} of allocation too early.",
                    format_bytes(study.merge_span)));
  }
  if (study.lifting == Lifting::kWithoutUses) notes.emplace_back(kLiftedWithoutUses);
  if (study.lifting == Lifting::kWithUses) {
    notes.emplace_back(
        "A lifted program has one run's future written into it, so its saving is an upper bound for the "
        "original.");
  }
  if (!study.trade_off) {
    notes.emplace_back(study.is_program
                           ? "'heapwright liveness' compares the policies on this program."
                           : "Policies are compared on a MOP program, which 'heapwright mop lift --uses "
                             "--no-tables' makes of a trace.");
    return notes;
  }
  notes.push_back(fmt::format(
      "Each policy made {}, one for every {} allocated. Retained is what the average one left.",
      counted(study.trade_off->collections, "collection"), format_bytes(study.trade_off->period)));
  notes.emplace_back(
      "Marking work is visits to objects. The nursery is held against reachability with a nursery.");
  std::string cut;
  for (const sim::PolicyResult& policy : study.trade_off->policies) {
    if (policy.was_cut_short) cut += (cut.empty() ? "" : "; ") + policy.name;
  }
  if (!cut.empty())
    notes.push_back("Some access graphs cost too much to follow, and kept everything, under: " + cut + '.');
  return notes;
}

Json policies_json(const sim::TradeOff& found) {
  Json policies = Json::array();
  for (const sim::PolicyResult& policy : found.policies) {
    policies.push_back({{"name", policy.name},
                        {"retained_bytes", policy.marking.retained},
                        {"saved_bytes", saved_by(policy)},
                        {"visits", policy.marking.visits},
                        {"repeated_visits", policy.marking.repeated_visits},
                        {"work_ratio", work_ratio(policy)},
                        {"cut_short", policy.was_cut_short}});
  }
  return policies;
}

/// By falling drag.
std::vector<SiteId> ranked_sites(const ChosenSites& sites) {
  std::vector<SiteId> ranked;
  for (std::uint32_t id = 1; id < sites.catalog.sites.size(); ++id) {
    if (sites.chosen[sim::allocation_of(SiteId{id})]) ranked.push_back(SiteId{id});
  }
  std::ranges::stable_sort(ranked, std::greater(),
                           [&](SiteId site) { return sites.drag[sim::allocation_of(site)]; });
  return ranked;
}

}  // namespace

std::string liveness_text(const LivenessStudy& study) {
  Table sizes({{"", Align::kLeft}, {"Reachable"}, {"Still to be used"}, {"Less by"}});
  const auto add = [&](const char* label, Bytes reachable, Bytes needed) {
    sizes.add(
        {label, format_bytes(reachable), format_bytes(needed), format_share(reachable - needed, reachable)});
  };
  add("At the peak", study.bound.reachable.peak, study.bound.needed.peak);
  add("On average", study.bound.reachable.average, study.bound.needed.average);
  std::string text = sizes.text() + '\n';
  if (study.trade_off) {
    Table policies({{"Policy", Align::kLeft},
                    {"Retained"},
                    {"Saved"},
                    {"Of the oracle's"},
                    {"Marking work"},
                    {"Repeated visits"}});
    for (std::vector<std::string>& row : policy_rows(*study.trade_off)) policies.add(std::move(row));
    text += policies.text() + '\n';
  }
  for (const std::string& note : liveness_notes(study)) text += note + '\n';
  return text;
}

std::string liveness_json(const LivenessStudy& study) {
  Json json{{"peak_live_bytes", study.bound.reachable.peak},
            {"peak_needed_bytes", study.bound.needed.peak},
            {"average_live_bytes", study.bound.reachable.average},
            {"average_needed_bytes", study.bound.needed.average},
            {"merge_span_bytes", study.merge_span},
            {"lifted", study.lifting != Lifting::kNone},
            {"lifted_without_uses", study.lifting == Lifting::kWithoutUses}};
  if (const auto& found = study.trade_off) {
    json.update({{"period_bytes", found->period},
                 {"collection_count", found->collections},
                 {"reachability",
                  {{"retained_bytes", found->reachability.retained}, {"visits", found->reachability.visits}}},
                 {"oracle",
                  {{"retained_bytes", found->oracle_retained},
                   {"saved_bytes", found->reachability.retained - found->oracle_retained}}},
                 {"policies", policies_json(*found)},
                 {"warnings", study.fallbacks}});
  }
  return json_document(json, study.bound.ending);
}

Chapter liveness_chapter(const LivenessStudy& study) {
  constexpr std::size_t kFallbacksShown = 5;
  std::vector<std::string> notes = liveness_notes(study);
  for (std::size_t i = 0; i < std::min(study.fallbacks.size(), kFallbacksShown); ++i)
    notes.push_back(printable(study.fallbacks[i]) + '.');
  Json json{{"verdict", bound_sentence(study.bound)},
            {"span", study.bound.span},
            {"reachable", study.bound.reachable.timeline},
            {"needed", study.bound.needed.timeline},
            {"notes", notes}};
  if (const auto& found = study.trade_off) {
    json["trade_off"] = {{"oracle_saved", found->reachability.retained - found->oracle_retained},
                         {"policies", policies_json(*found)},
                         {"rows", policy_rows(*found)}};
  }
  return {"liveness", json.dump()};
}

std::string chosen_sites_text(const ChosenSites& sites) {
  constexpr std::size_t kSitesShown = 20;
  std::vector<SiteId> ranked = ranked_sites(sites);
  if (ranked.empty()) return "No site has any drag, so none is marked.\n";
  const std::string total =
      fmt::format("\nMarked {} with @liveness{}. Lines are those of the input.\n",
                  counted(ranked.size(), "site"), ranked.size() > kSitesShown ? ", which --json lists" : "");
  ranked.resize(std::min(ranked.size(), kSitesShown));
  Table table({{"Line"}, {"Class", Align::kLeft}, {"Method", Align::kLeft}, {"Dead on average"}});
  for (const SiteId site : ranked) {
    const trace::Frame& frame = sites.catalog.frames[sites.catalog.sites[site].frame];
    table.add({std::to_string(frame.line), sites.catalog.class_of(site).name, frame.method,
               format_bytes(sites.drag[sim::allocation_of(site)])});
  }
  return table.text() + total;
}

std::string chosen_sites_json(const ChosenSites& sites) {
  Json list = Json::array();
  for (const SiteId site : ranked_sites(sites)) {
    const trace::Frame& frame = sites.catalog.frames[sites.catalog.sites[site].frame];
    list.push_back({{"class", sites.catalog.class_of(site).name},
                    {"method", frame.method},
                    {"line", frame.line},
                    {"average_dead_bytes", sites.drag[sim::allocation_of(site)]}});
  }
  return json_document({{"sites", std::move(list)}});
}

}  // namespace heapwright::report
