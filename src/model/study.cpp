#include "heapwright/model/study.hpp"

#include <algorithm>
#include <cmath>

#include "heapwright/trace/event.hpp"

namespace heapwright::model {
namespace {

constexpr int kGridSteps = 2000;
constexpr int kRefinements = 100;

/// Even in the logarithm of ρ − 1, since most happens just above 1.
double grid_point(int step) {
  constexpr double kLeast = 1e-6;
  return 1 + kLeast * std::pow((kMaxRho - 1) / kLeast, std::clamp(step, 0, kGridSteps) / double{kGridSteps});
}

void add_crossovers(const Scenario& scenario, Collector first, Collector second,
                    std::vector<Crossover>& found) {
  const auto lead = [&](double rho) {
    return scenario.productivity(first, rho) - scenario.productivity(second, rho);
  };
  constexpr double kTie = 1e-13;  // Rounding error.
  double last_rho = 1;
  double last_lead = 0;
  for (int step = 0; step <= kGridSteps; ++step) {
    const double rho = grid_point(step);
    const double now = lead(rho);
    if (std::abs(now) < kTie) continue;
    if (now * last_lead < 0) {
      double high = rho;
      for (int round = 0; round < kRefinements; ++round) {
        const double middle = (last_rho + high) / 2;
        (lead(middle) * now > 0 ? high : last_rho) = middle;
      }
      found.push_back({now > 0 ? first : second, now > 0 ? second : first, high});
    }
    last_rho = rho;
    last_lead = now;
  }
}

}  // namespace

std::vector<Crossover> crossovers(const Scenario& scenario) {
  std::vector<Crossover> found;
  for (const Collector first : kCollectors) {
    for (const Collector second : kCollectors) {
      if (first < second) add_crossovers(scenario, first, second, found);
    }
  }
  std::ranges::sort(found, {}, &Crossover::rho);
  return found;
}

double best_rho(const Scenario& scenario, Collector collector) {
  const auto at = [&](double rho) { return scenario.effectivity(collector, rho); };
  int best = 0;
  for (int step = 1; step <= kGridSteps; ++step) {
    if (at(grid_point(step)) > at(grid_point(best))) best = step;
  }
  double low = grid_point(best - 1);
  double high = grid_point(best + 1);
  for (int round = 0; round < kRefinements; ++round) {
    const double third = (high - low) / 3;
    if (at(low + third) <= at(high - third)) {
      low += third;
    } else {
      high -= third;
    }
  }
  return high;
}

std::vector<Sensitivity> sensitivities(const Scenario& scenario, double rho) {
  constexpr double kStep = 1e-7;
  std::vector<Sensitivity> found;
  const auto add = [&](std::string_view name, const Scenario& changed, double changed_rho) {
    Sensitivity entry{name};
    for (const Collector collector : kCollectors) {
      const double before = scenario.productivity(collector, rho);
      if (before > 0)
        entry.elasticity[raw(collector)] =
            (changed.productivity(collector, changed_rho) / before - 1) / kStep;
    }
    if (std::ranges::any_of(entry.elasticity, [](double it) { return it != 0; })) found.push_back(entry);
  };
  const auto vary = [&](const Parameter& parameter) {
    Scenario changed = scenario;
    changed.parameters.*parameter.member *= 1 + kStep;
    add(parameter.name, changed, rho);
  };
  add("rho", scenario, rho * (1 + kStep));
  std::ranges::for_each(kOtherParameters, vary);
  std::ranges::for_each(kCosts, vary);
  return found;
}

}  // namespace heapwright::model
