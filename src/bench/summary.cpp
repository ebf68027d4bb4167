#include "heapwright/bench/summary.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace heapwright::bench {
namespace {

/// A place without some of its axes, which the cells that differ only on those share.
Place place_without(const Cell& cell, std::initializer_list<const char*> axes) {
  Place place = place_of(cell);
  for (const char* axis : axes) place.erase(axis);
  return place;
}

void name_series(std::vector<Result>& results) {
  std::map<std::string, std::set<bool>> compressed;
  std::map<std::string, std::set<bool>> escape;
  for (const Result& result : results) {
    const Setup& setup = result.cell->setup;
    compressed[setup.runtime].insert(setup.compressed_references);
    escape[setup.runtime].insert(setup.escape_analysis);
  }
  for (Result& result : results) {
    const Setup& setup = result.cell->setup;
    result.series = setup.runtime;
    if (compressed[setup.runtime].size() > 1) {
      result.series += setup.compressed_references ? ", compressed" : ", uncompressed";
    }
    if (escape[setup.runtime].size() > 1 && setup.escape_analysis) result.series += ", escape analysis";
  }
}

void settle_outcome(Result& result) {
  std::array<std::size_t, kOutcomeNames.size()> counts{};
  for (const Sample& sample : result.samples) ++counts[static_cast<std::size_t>(sample.invocation->outcome)];
  result.finished = std::exchange(counts[0], 0);
  if (result.samples.empty()) return;
  result.outcome = static_cast<Outcome>(std::ranges::max_element(counts) - counts.begin());
  for (const Sample& sample : result.samples) {
    if (sample.invocation->outcome == result.outcome) result.failure = sample.invocation->failure;
  }
}

/// Gives the count of its runs that are still to come.
std::size_t gather(Result& result, const Records& records, const std::vector<Setup>& contenders) {
  const unsigned runs = records.plans.back().method.runs;
  Setup setup = result.cell->setup;
  const auto minimum = records.minima.find(contenders);
  if (minimum != records.minima.end()) result.min_heap = minimum->second.bytes();
  result.heap = records.heap_of(*result.cell, contenders);
  if (!result.heap) {
    if (minimum == records.minima.end()) return runs;
    for (const Minimum::Share& share : minimum->second.shares) {
      if (share.setup.runtime != setup.runtime) continue;
      result.outcome = share.outcome;
      result.failure = share.failure;
    }
    return 0;
  }
  setup.heap = *result.heap;
  for (unsigned round = 0; round < runs; ++round) {
    if (const Invocation* run = records.find(setup, false, round))
      result.samples.push_back({run, run->figures});
  }
  settle_outcome(result);
  return records.is_given_up(setup) ? 0 : runs - result.samples.size();
}

/// Cai et al., "Distilling the Real Cost of Production Garbage Collectors". The total less the cost that is
/// plainly the collector's is still more than a collector that cost nothing would take. So the least such
/// figure, over collectors and heaps, is a baseline that understates every overhead. Only cells that run the
/// same code from the same compiler share one.
void add_overhead(std::vector<Result>& results, const Plan& plan, Measure overhead, Measure total,
                  Measure cost) {
  const double cost_s = kMeasures[cost].unit == Unit::kMilliseconds ? 1e-3 : 1;
  std::map<Place, std::vector<Result*>> groups;
  for (Result& result : results) {
    const Configuration& runtime = plan.runtime(result.cell->setup.runtime);
    Place place = place_without(*result.cell, {"heap", "compressed_references"});
    place["runtime"] = runtime.language + ' ' + runtime.version;
    groups[place].push_back(&result);
  }
  for (const auto& [place, members] : groups) {
    double baseline = HUGE_VAL;
    for (const Result* result : members) {
      const std::vector<double> costs = result->values(cost);
      if (result->outcome != Outcome::kOk || costs.size() < result->finished) continue;
      const std::vector<double> totals = result->values(total);
      if (!totals.empty()) baseline = std::min(baseline, Mean(totals).value() - cost_s * Mean(costs).value());
    }
    if (baseline <= 0 || baseline == HUGE_VAL) continue;
    for (Result* result : members) {
      for (Sample& sample : result->samples) {
        if (sample.figures[total]) sample.figures[overhead] = *sample.figures[total] / baseline;
      }
    }
  }
}

void add_means(Result& result) {
  for (std::size_t measure = 0; measure < kMeasureCount; ++measure) {
    const std::vector<double> values = result.values(static_cast<Measure>(measure));
    if (values.empty() || values.size() < result.finished) continue;
    Estimate mean = Mean(values).estimate();
    if (mean.low) mean.low = std::max(*mean.low, 0.0);
    result.means[measure] = mean;
  }
}

void add_ratios(std::vector<Result>& results) {
  std::map<Place, const Result*> baselines;
  std::vector<Ratio*> ratios;
  for (Result& result : results) {
    if (result.outcome != Outcome::kOk) continue;
    const auto [first, is_first] = baselines.emplace(
        place_without(*result.cell, {"runtime", "compressed_references", "escape_analysis"}), &result);
    if (is_first) continue;
    result.baseline = first->second;
    const std::array terms{Term{&result, 1}, Term{result.baseline, -1}};
    if (const auto wall = paired_logarithm(terms, kWall)) ratios.push_back(&result.wall_ratio.emplace(*wall));
    if (const auto cpu = paired_logarithm(terms, kCpu)) ratios.push_back(&result.cpu_ratio.emplace(*cpu));
  }
  judge(ratios);
}

bool has_grown(const std::vector<Plan>& plans) {
  std::map<std::string, std::set<Place>> first_cells;  // By workload.
  for (const Plan& plan : plans) {
    std::map<std::string, std::set<Place>> cells;
    for (const Cell& cell : plan.cells) cells[cell.setup.workload].insert(place_of(cell));
    first_cells.merge(cells);
  }
  return std::ranges::any_of(plans.back().cells, [&](const Cell& cell) {
    return !first_cells[cell.setup.workload].contains(place_of(cell));
  });
}

Curve distribution_of(const Histogram& histogram) {
  constexpr int kStepsPerNine = 8;
  const auto count = static_cast<double>(histogram.total());
  Curve curve;
  for (int step = 0; count > 0; ++step) {
    const double nines = static_cast<double>(step) / kStepsPerNine;
    const double beyond = std::pow(10, -nines);
    curve.emplace_back(nines, histogram.percentile_ms(1 - beyond));
    if (beyond * count < 1) break;
  }
  return curve;
}

}  // namespace

std::vector<double> Result::values(Measure measure) const {
  std::vector<double> found;
  for (const Sample& sample : samples) {
    const std::optional<double>& figure = sample.figures[measure];
    if (sample.invocation->outcome == Outcome::kOk && figure) found.push_back(*figure);
  }
  return found;
}

std::optional<Mean> paired_logarithm(std::span<const Term> terms, Measure measure) {
  std::map<unsigned, std::pair<std::size_t, double>> rounds;  // The count of terms, and their sum.
  for (const auto& [result, power] : terms) {
    for (const Sample& sample : result->samples) {
      if (sample.invocation->outcome != Outcome::kOk) continue;
      if (!(sample.figures[measure] > 0)) return std::nullopt;  // The other rounds alone would be biased.
      auto& [count, sum] = rounds[sample.invocation->round];
      ++count;
      sum += power * std::log(*sample.figures[measure]);
    }
  }
  std::vector<double> sums;
  for (const auto& [round, found] : rounds) {
    if (found.first == terms.size()) sums.push_back(found.second);
  }
  return sums.empty() ? std::nullopt : std::optional(Mean(sums));
}

Summary::Summary(const Records& all) : records(all), plan(all.plans.back()), grew(has_grown(all.plans)) {
  const std::vector<std::vector<Setup>> contenders = contenders_of(plan);
  for (std::size_t i = 0; i < plan.cells.size(); ++i) {
    Result& result = results.emplace_back(Result{&plan.cells[i]});
    runs_left += gather(result, records, contenders[i]);
    runs_done += result.samples.size();
  }
  name_series(results);
  add_overhead(results, plan, kWallOverhead, kWall, kPauseTotal);
  add_overhead(results, plan, kCpuOverhead, kCpu, kGcCpu);
  for (Result& result : results) add_means(result);
  add_ratios(results);
}

std::vector<Machine> Summary::machines_of(const std::string& workload) const {
  std::vector<Machine> machines;
  for (const Session& session : records.sessions) {
    if (std::ranges::count(session.workloads, workload) > 0 &&
        std::ranges::count(machines, session.machine) == 0) {
      machines.push_back(session.machine);
    }
  }
  return machines;
}

Curve pause_distribution(const Result& result) {
  Histogram pooled;
  for (const Sample& sample : result.samples) {
    for (const Pause& pause : sample.invocation->pauses) pooled.add(pause.duration_ms);
  }
  return distribution_of(pooled);
}

Curve latency_distribution(const Result& result, bool metered) {
  Histogram pooled;
  for (const Sample& sample : result.samples) {
    pooled += metered ? sample.invocation->metered : sample.invocation->latency;
  }
  return distribution_of(pooled);
}

Curve utilization_curve(const Result& result) {
  Curve curve;
  const std::vector<double> walls_s = result.values(kWall);
  if (walls_s.empty() || !result.means[kPauseTotal]) return curve;
  for (double window_ms = 1; window_ms <= 1000 * std::ranges::min(walls_s); window_ms *= 2) {
    double least = 1;
    for (const Sample& sample : result.samples) {
      least = std::min(least, mutator_utilization(sample.invocation->pauses, window_ms));
    }
    curve.emplace_back(window_ms, least);
  }
  return curve;
}

}  // namespace heapwright::bench
