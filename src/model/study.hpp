#pragma once

// What the model says over a range of ρ, or of a parameter.

#include <optional>

#include "heapwright/model/model.hpp"

namespace heapwright::model {

/// Crossovers and optima are looked for from ρ = 1 up to this.
inline constexpr double kMaxRho = 1000;

/// Above `rho`, `winner` is more productive than `loser`, and so more effective too.
struct Crossover {
  Collector winner{};
  Collector loser{};
  double rho = 0;
};

/// By rising ρ.
std::vector<Crossover> crossovers(const Scenario& scenario);

/// The ρ of the greatest effectivity. Productivity only rises with ρ, and has no optimum.
double best_rho(const Scenario& scenario, Collector collector);

struct Sensitivity {
  std::string_view parameter;
  /// By collector: the percentage by which productivity changes for each 1% more of the parameter.
  std::array<double, kCollectors.size()> elasticity{};
};

/// For ρ and each parameter that has any effect. A collector without room has none.
std::vector<Sensitivity> sensitivities(const Scenario& scenario, double rho);

}  // namespace heapwright::model
