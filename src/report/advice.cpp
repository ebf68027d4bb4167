#include "heapwright/report/advice.hpp"

#include <fmt/format.h>

#include "heapwright/report/prediction.hpp"
#include "heapwright/report/prediction_json.hpp"
#include "heapwright/report/table.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

using hotspot::Advice;
using hotspot::CollectorAdvice;
using hotspot::Measurement;

constexpr std::size_t kPromotersShown = 5;

std::string title_of(const CollectorAdvice& own) { return std::string(name_of(own.collector).title); }
std::string joined(const std::vector<std::string>& flags) { return fmt::format("{}", fmt::join(flags, " ")); }

std::vector<std::string> verdict(const Advice& advice) {
  const CollectorAdvice& best = advice.collectors[advice.best];
  std::vector<std::string> sentences;
  if (!best.within_memory) {
    sentences.push_back(fmt::format("No collector fits safely in {}.", format_bytes(*advice.goals.memory)));
  } else if (!best.within_pause) {
    sentences.push_back(
        fmt::format("Neither Serial, Parallel nor G1 is expected to keep its pauses under {}: consider ZGC "
                    "or Shenandoah.",
                    format_ms(*advice.goals.max_pause_ms)));
  }
  const double share = best.prediction.pause_total_ms / (best.prediction.pause_total_ms + advice.mutator_ms);
  sentences.push_back(
      fmt::format("{} {}{}. Pauses should take about {:.0f}% of the run, and the longest about {}. {} needs "
                  "at least {} of heap.",
                  best.meets_goals() ? "Run it with" : "The nearest is", joined(best.config.flags),
                  best.container ? ", in a container of " + format_bytes(*best.container) : "", 100 * share,
                  format_ms(best.prediction.pause_max_ms), title_of(best), format_bytes(best.min_heap)));
  return sentences;
}

std::string collector_table(const Advice& advice) {
  Table table({{"Collector", Align::kLeft},
               {"Minimum"},
               {"Ample"},
               {"Container"},
               {"Young"},
               {"Full"},
               {"Pauses"},
               {"Longest"},
               {"Flags", Align::kLeft}});
  for (const CollectorAdvice& own : advice.collectors) {
    const hotspot::Prediction& prediction = own.prediction;
    table.add({title_of(own), format_bytes(own.min_heap), format_bytes(own.ample_heap),
               own.container ? format_bytes(*own.container) : "unknown",
               format_count(prediction.minor_collections), format_count(prediction.full_collections),
               format_ms(prediction.pause_total_ms), format_ms(prediction.pause_max_ms),
               joined(own.config.flags) + (own.within_memory ? "" : "  (over the budget)") +
                   (own.within_pause ? "" : "  (misses the goal)")});
  }
  return table.text();
}

std::string headroom_table(const Advice& advice) {
  Table table({{"Collector", Align::kLeft}, {"Live"}, {"Headroom"}, {"Flags", Align::kLeft}});
  for (const hotspot::Headroom& own : advice.concurrent) {
    table.add({own.title, format_bytes(own.live), format_bytes(own.headroom), joined(own.flags)});
  }
  return table.text();
}

std::string check_table(const Advice& advice, std::span<const Measurement> measured) {
  Table table({{"Collector", Align::kLeft},
               {"", Align::kLeft},
               {"Outcome", Align::kLeft},
               {"Young"},
               {"Full"},
               {"Pauses"},
               {"Longest"},
               {"Run"}});
  const auto add = [&](const std::string& title, const char* kind, const std::string& outcome,
                       const auto& figures, double ms) {
    table.add({title, kind, outcome, format_count(figures.minor_collections),
               format_count(figures.full_collections), format_ms(figures.pause_total_ms),
               format_ms(figures.pause_max_ms), format_ms(ms)});
  };
  for (std::size_t i = 0; i < measured.size(); ++i) {
    const hotspot::Prediction& predicted = advice.collectors[i].prediction;
    add(title_of(advice.collectors[i]), "predicted", "finishes", predicted,
        advice.mutator_ms + predicted.pause_total_ms);
    add("", "measured", fmt::format("status {}", measured[i].status), measured[i], measured[i].wall_ms);
  }
  return table.text();
}

template <typename Figures>
Json counts_json(const Figures& figures) {
  return {{"minor_collections", figures.minor_collections},
          {"full_collections", figures.full_collections},
          {"pause_total_ms", figures.pause_total_ms},
          {"pause_max_ms", figures.pause_max_ms}};
}

Json collector_json(const CollectorAdvice& own) {
  Json curve = Json::array();
  for (const auto& [heap, total_ms, max_ms] : own.curve) {
    curve.push_back({{"heap_bytes", heap}, {"pause_total_ms", total_ms}, {"pause_max_ms", max_ms}});
  }
  Json predicted = counts_json(own.prediction);
  predicted["promoted_bytes"] = own.prediction.promoted;
  return {{"name", name_of(own.collector).key},
          {"title", title_of(own)},
          {"min_heap_bytes", own.min_heap},
          {"ample_heap_bytes", own.ample_heap},
          {"heap_bytes", own.config.max_heap},
          {"flags", own.config.flags},
          {"container_bytes", or_null(own.container)},
          {"within_memory", own.within_memory},
          {"within_pause", own.within_pause},
          {"predicted", std::move(predicted)},
          {"promoting_sites", promoters_json(own.promoters)},
          {"curve", std::move(curve)}};
}

Json as_json(const Advice& advice) {
  Json collectors = Json::array();
  for (const CollectorAdvice& own : advice.collectors) collectors.push_back(collector_json(own));
  Json concurrent = Json::array();
  for (const hotspot::Headroom& own : advice.concurrent) {
    concurrent.push_back({{"name", own.key},
                          {"title", own.title},
                          {"estimate", true},
                          {"live_bytes", own.live},
                          {"headroom_bytes", own.headroom},
                          {"heap_bytes", own.heap},
                          {"flags", own.flags}});
  }
  return {{"verdict", joined(verdict(advice))},
          {"recommended", name_of(advice.collectors[advice.best].collector).key},
          {"jdk", advice.jdk},
          {"memory_budget_bytes", or_null(advice.goals.memory)},
          {"pause_goal_ms", or_null(advice.goals.max_pause_ms)},
          {"non_heap_bytes", or_null(advice.non_heap)},
          {"mutator_ms", advice.mutator_ms},
          {"peak_allocation_bytes_per_s", advice.peak_bytes_per_s},
          {"warnings", advice.caveats},
          {"collectors", std::move(collectors)},
          {"concurrent_collectors", std::move(concurrent)}};
}

}  // namespace

std::string advice_text(const Advice& advice, std::span<const Measurement> measured) {
  std::string text = fmt::format(
      "{}\n\nPredicted for JDK {}. Past the ample heap, twice as much saves under 2% of the run. Times are "
      "estimates.\n\n{}",
      fmt::join(verdict(advice), "\n"), advice.jdk, collector_table(advice));
  text += fmt::format("\nA rough estimate, for allocation that peaks at {}/s:\n\n{}",
                      format_bytes(static_cast<Bytes>(advice.peak_bytes_per_s)), headroom_table(advice));
  const CollectorAdvice& best = advice.collectors[advice.best];
  if (std::vector<hotspot::Promoter> promoters = best.promoters; !promoters.empty()) {
    promoters.resize(std::min(promoters.size(), kPromotersShown));
    text += fmt::format("\nWhat {} promotes:\n\n{}", title_of(best),
                        promoter_table(promoters, best.prediction.promoted));
  }
  if (!measured.empty()) text += "\nWith the advised flags:\n\n" + check_table(advice, measured);
  if (!advice.caveats.empty()) text += '\n';
  for (const std::string& caveat : advice.caveats) text += fmt::format("Warning: {}\n", caveat);
  return text;
}

std::string advice_json(const Advice& advice, std::span<const Measurement> measured) {
  Json json = as_json(advice);
  for (std::size_t i = 0; i < measured.size(); ++i) {
    Json& own = json["collectors"][i]["measured"] = counts_json(measured[i]);
    own["exit_status"] = measured[i].status;
    own["wall_ms"] = measured[i].wall_ms;
  }
  return json_document(json);
}

Chapter advice_chapter(const Advice& advice) {
  Json json = as_json(advice);
  for (std::size_t i = 0; i < advice.collectors.size(); ++i) {
    Json& sites = json["collectors"][i]["promoting_sites"] = Json::array();
    for (const hotspot::Promoter& promoter : advice.collectors[i].promoters) {
      sites.push_back({{"name", promoter_name(promoter)}, {"promoted_bytes", promoter.bytes}});
    }
  }
  std::vector<std::string> sentences = verdict(advice);
  sentences.insert(sentences.end(), advice.caveats.begin(), advice.caveats.end());
  return {"advice", json.dump(-1, ' ', false, Json::error_handler_t::replace), {joined(sentences)}, true};
}

}  // namespace heapwright::report
