#pragma once

#include <optional>
#include <string>
#include <vector>

#include "heapwright/heap/summary.hpp"
#include "heapwright/report/chapter.hpp"
#include "heapwright/sim/liveness/trade_off.hpp"

namespace heapwright::report {

enum class Lifting : std::uint8_t { kNone, kWithUses, kWithoutUses };
inline constexpr const char* kLiftedWithoutUses =
    "The program was lifted without --uses, so it lacks the original's reads, and the original could not "
    "save this.";

/// What collecting by liveness could save on a trace and, for a program, what each policy does save.
struct LivenessStudy {
  sim::LivenessBound bound;
  Bytes merge_span = 0;
  bool is_program = false;
  Lifting lifting = Lifting::kNone;
  std::optional<sim::TradeOff> trade_off;
  std::vector<std::string> fallbacks;
};

std::string liveness_text(const LivenessStudy& study);
std::string liveness_json(const LivenessStudy& study);
Chapter liveness_chapter(const LivenessStudy& study);

/// What `mop annotate` marked. Both lists are by allocation.
struct ChosenSites {
  const trace::Catalog& catalog;
  const sim::SiteSet& chosen;
  const std::vector<Bytes>& drag;
};

std::string chosen_sites_text(const ChosenSites& sites);
std::string chosen_sites_json(const ChosenSites& sites);

}  // namespace heapwright::report
