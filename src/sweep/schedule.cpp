#include "heapwright/sweep/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "heapwright/sim/simulate.hpp"

namespace heapwright::sweep {
namespace {

// Costs are in replays. They only balance the work.
constexpr double kLedgerCost = 0.3;
constexpr double kSweepingCost = 0.2;
/// Less work than this does not pay for a reading of the trace of its own.
constexpr double kLeastCostOfAPass = 0.5;
/// Past this, sharing a pass saves little more decoding, and still takes more memory.
constexpr double kMostCostOfAPass = 4;
/// Each collection in a pass wakes all of its compacting runs.
constexpr std::size_t kMostCompactingInAPass = 256;

/// What simulating a full heap of this size takes. It assumes that the heap holds a fair sample of the
/// objects.
double memory_for(const Run& run, sim::Method method, const Census& census) {
  // Records and their indexes, in vectors that may have just doubled.
  constexpr double kReplayedObject = 128;
  constexpr double kReplayedSlot = 8;
  constexpr double kVerifiedObject = 256;
  constexpr double kPlacedObject = 48;
  constexpr double kLedgerObject = 96;
  const auto objects = static_cast<double>(census.allocated.objects);
  const auto share = [&](Bytes bytes) {
    return std::min(1.0, static_cast<double>(bytes) / static_cast<double>(census.allocated.bytes + 1));
  };
  const double ledger = kLedgerObject * objects * share(census.peak_live_bytes);
  const double held = share(run.options.heap_bytes);
  if (method == sim::Method::kCompacting) return ledger;
  if (method == sim::Method::kSweeping) return ledger + held * objects * kPlacedObject;
  const double one = kReplayedObject + (run.options.verify ? kVerifiedObject : 0);
  return held * (objects * one + static_cast<double>(census.slots) * kReplayedSlot);
}

/// The least that can be scheduled: a run, or some compacting runs. The dearest come first.
std::vector<Pass> units_of(const Subject& subject, std::span<const Run> runs) {
  std::vector<Pass> units;
  std::map<sim::ObjectLayout, std::size_t> compacting;  // The unit that is being filled.
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const Run& run = runs[index];
    const sim::Method method = sim::method_of(run.options, run.cache_options.has_value());
    double cost = method == sim::Method::kSweeping ? kSweepingCost : 1;
    if (method == sim::Method::kCompacting) {
      const auto open = compacting.find(run.layout);
      if (open != compacting.end() && units[open->second].runs.size() < kMostCompactingInAPass) {
        units[open->second].runs.push_back(index);
        continue;
      }
      compacting[run.layout] = units.size();
      cost = kLedgerCost;
    }
    units.push_back({run.layout, {index}, cost, memory_for(run, method, subject.censuses.at(run.layout))});
  }
  std::ranges::stable_sort(units, std::greater(),
                           [](const Pass& unit) { return std::tie(unit.cost, unit.memory); });
  return units;
}

/// Deals each unit to the rank that has least so far, and keeps this rank's.
std::vector<Pass> share_of(std::vector<Pass> units, const Ranks& ranks) {
  std::vector<double> loads(ranks.count);
  std::vector<Pass> own;
  for (Pass& unit : units) {
    const auto idlest = std::ranges::min_element(loads);
    *idlest += unit.cost;
    if (static_cast<std::size_t>(idlest - loads.begin()) == ranks.index) own.push_back(std::move(unit));
  }
  return own;
}

/// Deals units of one layout to a number of passes that keeps the threads evenly busy, or to more if memory
/// is short.
std::vector<Pass> pack(const std::vector<Pass>& units, std::size_t threads, double room) {
  double cost = 0;
  double memory = 0;
  for (const Pass& unit : units) {
    cost += unit.cost;
    memory += unit.memory;
  }
  const double turns =
      std::ceil(std::max(cost / kMostCostOfAPass, memory / room) / static_cast<double>(threads));
  const auto count = static_cast<std::size_t>(
      std::min({turns * static_cast<double>(threads), std::ceil(cost / kLeastCostOfAPass),
                static_cast<double>(units.size())}));
  std::vector<Pass> passes(count);
  for (const Pass& unit : units) {
    const auto fits = [&](const Pass& pass) {
      return pass.runs.empty() || pass.memory + unit.memory <= room;
    };
    auto best = std::ranges::min_element(passes, {},
                                         [&](const Pass& pass) { return std::pair(!fits(pass), pass.cost); });
    if (!fits(*best)) best = passes.emplace(passes.end());
    best->layout = unit.layout;
    best->runs.insert(best->runs.end(), unit.runs.begin(), unit.runs.end());
    best->cost += unit.cost;
    best->memory += unit.memory;
  }
  return passes;
}

}  // namespace

Schedule schedule(const Subject& subject, std::span<const Run> runs, const Resources& resources) {
  std::map<sim::ObjectLayout, std::vector<Pass>> by_layout;
  double largest = 1;
  for (Pass& unit : share_of(units_of(subject, runs), resources.ranks)) {
    largest = std::max(largest, unit.memory);
    by_layout[unit.layout].push_back(std::move(unit));
  }
  const auto memory = static_cast<double>(resources.memory);
  Schedule schedule{.threads = static_cast<std::size_t>(
                        std::clamp(memory / largest, 1.0, static_cast<double>(resources.threads)))};
  for (const auto& [layout, units] : by_layout) {
    const std::vector<Pass> passes =
        pack(units, schedule.threads, memory / static_cast<double>(schedule.threads));
    schedule.passes.insert(schedule.passes.end(), passes.begin(), passes.end());
  }
  std::ranges::stable_sort(schedule.passes, std::greater(), &Pass::cost);
  return schedule;
}

}  // namespace heapwright::sweep
