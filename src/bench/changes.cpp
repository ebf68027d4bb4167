#include "heapwright/bench/changes.hpp"

#include <cmath>

#include "heapwright/base/error.hpp"

namespace heapwright::bench {
namespace {

std::optional<Mean> mean_logarithm(const Result& result, Measure measure) {
  if (result.outcome != Outcome::kOk || !result.means[measure]) return std::nullopt;
  std::vector<double> values = result.values(measure);
  for (double& value : values) {
    if (value <= 0) return std::nullopt;
    value = std::log(value);
  }
  return Mean(values);
}

/// By the params' values: "1x" is another size where a program's default has changed.
Place exact_place(const Result& result) {
  Place place = place_of(*result.cell);
  place["size"] = std::to_string(result.cell->setup.size.value_or(0));
  place["threads"] = std::to_string(result.cell->setup.threads.value_or(0));
  return place;
}

}  // namespace

Changes compare(const Summary& before, const Summary& after) {
  std::map<Place, const Result*> earlier;
  for (const Result& result : before.results) earlier.emplace(exact_place(result), &result);
  Changes changes{before, after};
  for (const Result& result : after.results) {
    const auto found = earlier.find(exact_place(result));
    if (found != earlier.end()) changes.cells.push_back({found->second, &result});
  }
  if (changes.cells.empty()) {
    fail("the studies share no cell: one with the same workload, runtime, size, threads, heap and switches");
  }
  std::vector<Ratio*> ratios;
  for (Change& change : changes.cells) {
    for (std::size_t i = 0; i < kCompared.size(); ++i) {
      const std::optional<Mean> old = mean_logarithm(*change.before, kCompared[i]);
      std::optional<Mean> difference = mean_logarithm(*change.after, kCompared[i]);
      if (!old || !difference) continue;
      difference->add(*old, -1);
      ratios.push_back(&change.ratios[i].emplace(*difference));
    }
  }
  judge(ratios);
  return changes;
}

}  // namespace heapwright::bench
