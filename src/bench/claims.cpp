#include "heapwright/bench/claims.hpp"

#include <algorithm>
#include <cmath>

namespace heapwright::bench {
namespace {

class ClaimTester {
 public:
  explicit ClaimTester(const Summary& summary) : summary_(summary) {
    for (const Result& result : summary.results) results_.emplace(place_of(*result.cell), &result);
  }

  [[nodiscard]] std::optional<Finding> test(const Claim& claim, const std::string& runtime) const {
    Finding finding{&claim, runtime};
    std::vector<Mean> means;
    std::vector<std::vector<Term>> measured;
    bool has_cores = true;
    for (const auto& [place, result] : results_) {
      if (result->cell->setup.runtime != runtime || !is_chosen(place, claim.of)) continue;
      const std::vector<Term> terms = terms_of(claim, place);
      if (terms.empty()) continue;
      const std::optional<Mean> mean = mean_of(claim, terms);
      if (mean) {
        means.push_back(*mean);
        measured.push_back(terms);
      }
      ++(mean ? finding.cells : finding.left_out);
      for (const Machine& machine : summary_.machines_of(result->cell->setup.workload)) {
        has_cores &= machine.cores >= claim.needs_cores;
      }
    }
    if (finding.cells + finding.left_out == 0) return std::nullopt;
    if (const auto published = claim.published.find(runtime); published != claim.published.end()) {
      finding.published = published->second;
    }
    if (means.empty()) return finding;

    const std::optional<Mean> all = mean_over(claim, measured);
    if (!all) return finding;
    const auto [least, most] = std::ranges::minmax(means, {}, &Mean::value);
    const bool is_ratio = !claim.over.empty();
    finding.estimate = is_ratio ? all->exponential() : all->estimate();
    finding.least = is_ratio ? std::exp(least.value()) : least.value();
    finding.most = is_ratio ? std::exp(most.value()) : most.value();
    finding.verdict = has_cores ? verdict_of(claim, *finding.estimate) : Finding::Verdict::kTooFewCores;
    return finding;
  }

 private:
  /// None if the grid lacks one of them.
  [[nodiscard]] std::vector<Term> terms_of(const Claim& claim, const Place& place) const {
    std::vector<std::pair<Place, double>> places{{place, 1}};
    if (!claim.over.empty()) places.emplace_back(partner_of(place, claim), -1);
    if (!claim.relative_to.empty()) {
      if (place.at("runtime") == claim.relative_to) return {};
      for (auto [other, power] : std::vector(places)) {
        other["runtime"] = claim.relative_to;
        places.emplace_back(other, -power);
      }
    }
    if (places.size() > 1 && places[0].first == places[1].first) return {};
    std::vector<Term> terms;
    for (const auto& [wanted, power] : places) {
      const Result* result = find(wanted, !claim.over.contains("compressed_references"));
      if (result == nullptr) return {};
      terms.push_back({result, power});
    }
    return terms;
  }

  /// One runtime may have compressed references where the other cannot.
  [[nodiscard]] const Result* find(Place place, bool either_way) const {
    if (!results_.contains(place) && either_way) {
      std::string& state = place["compressed_references"];
      state = state == "on" ? "off" : "on";
    }
    const auto found = results_.find(place);
    return found == results_.end() ? nullptr : found->second;
  }

  static std::optional<Mean> mean_of(const Claim& claim, std::span<const Term> terms) {
    const std::optional<Measure> measure = find_measure(claim.measure);
    const auto is_sound = [](const Term& term) { return term.result->outcome == Outcome::kOk; };
    if (!measure || !std::ranges::all_of(terms, is_sound)) return std::nullopt;
    if (!claim.over.empty()) return paired_logarithm(terms, *measure);
    if (!terms[0].result->means[*measure]) return std::nullopt;
    return Mean(terms[0].result->values(*measure));
  }

  /// Cells with one divisor share its error, so each round gives them one sample together.
  static std::optional<Mean> mean_over(const Claim& claim, const std::vector<std::vector<Term>>& cells) {
    std::map<const Result*, std::vector<Term>> groups;
    for (const std::vector<Term>& terms : cells) {
      std::ranges::copy(terms, std::back_inserter(groups[terms[claim.over.empty() ? 0 : 1].result]));
    }
    Mean all;
    for (const auto& [divisor, terms] : groups) {
      const std::optional<Mean> sum = mean_of(claim, terms);
      if (!sum) return std::nullopt;
      all.add(*sum, 1 / static_cast<double>(cells.size()));
    }
    return all;
  }

  static Finding::Verdict verdict_of(const Claim& claim, const Estimate& estimate) {
    if (claim.expect == Claim::Expect::kNothing) return Finding::Verdict::kNone;
    if (!estimate.low || !estimate.high) return Finding::Verdict::kTooFewRuns;
    const bool above = *estimate.low > claim.bound;
    const bool below = *estimate.high < claim.bound;
    // An interval that is a point on the bound, as for stalls that never happen, is not above it or below.
    if (estimate.low == claim.bound && estimate.high == claim.bound) return Finding::Verdict::kFails;
    if (!above && !below) return Finding::Verdict::kNoise;
    return above == (claim.expect == Claim::Expect::kAbove) ? Finding::Verdict::kHolds
                                                            : Finding::Verdict::kFails;
  }

  const Summary& summary_;
  std::map<Place, const Result*> results_;
};

}  // namespace

std::vector<Finding> test_claims(const Summary& summary) {
  const ClaimTester tester(summary);
  std::vector<Finding> findings;
  for (const Claim& claim : summary.plan.claims) {
    const std::size_t earlier = findings.size();
    for (const Configuration& runtime : summary.plan.runtimes) {
      if (auto finding = tester.test(claim, runtime.name)) findings.push_back(std::move(*finding));
    }
    if (findings.size() == earlier) findings.push_back({&claim});
  }
  return findings;
}

}  // namespace heapwright::bench
