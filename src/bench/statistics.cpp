#include "heapwright/bench/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace heapwright::bench {
namespace {

constexpr double kAlpha = 0.05;

/// The regularised incomplete beta function, by its hypergeometric series (DLMF 8.17.8).
double incomplete_beta(double a, double b, double x) {
  if (x <= 0) return 0;
  if (x > (a + 1) / (a + b + 2)) return 1 - incomplete_beta(b, a, 1 - x);
  double sum = 0;
  for (double term = 1, n = 0; term > 1e-15 * sum; ++n) {
    sum += term;
    term *= x * (a + b + n) / (a + 1 + n);
  }
  const double log_beta = std::lgamma(a) + std::lgamma(b) - std::lgamma(a + b);
  return sum * std::exp(a * std::log(x) + b * std::log1p(-x) - log_beta) / a;
}

}  // namespace

double t_tails(double t, double freedom) {
  return incomplete_beta(freedom / 2, 0.5, freedom / (freedom + t * t));
}

double t_95(double freedom) {
  double low = 1.9;
  double high = 13;  // Above that of one degree of freedom.
  while (high - low > 1e-6) {
    const double middle = (low + high) / 2;
    (t_tails(middle, freedom) > kAlpha ? low : high) = middle;
  }
  return high;
}

Mean::Mean(std::span<const double> samples) : has_spread_(samples.size() > 1) {
  const auto count = static_cast<double>(samples.size());
  for (const double sample : samples) value_ += sample;
  value_ /= count;
  if (!has_spread_) return;
  for (const double sample : samples) variance_ += (sample - value_) * (sample - value_);
  variance_ /= (count - 1) * count;
  squares_ = variance_ * variance_ / (count - 1);
}

void Mean::add(const Mean& other, double weight) {
  value_ += weight * other.value_;
  variance_ += std::pow(weight, 2) * other.variance_;
  squares_ += std::pow(weight, 4) * other.squares_;
  has_spread_ &= other.has_spread_;
}

Estimate Mean::estimate() const {
  if (!has_spread_) return {value_};
  const double margin = squares_ > 0 ? t_95(freedom()) * std::sqrt(variance_) : 0;
  return {value_, value_ - margin, value_ + margin};
}

Estimate Mean::exponential() const {
  const auto [value, low, high] = estimate();
  return low ? Estimate{std::exp(value), std::exp(*low), std::exp(*high)} : Estimate{std::exp(value)};
}

double Mean::p_within(double margin) const {
  const double beyond = std::abs(value_) - margin;
  if (!has_spread_ || beyond <= 0) return 1;
  return squares_ > 0 ? t_tails(beyond / std::sqrt(variance_), freedom()) : 0;
}

Ratio::Ratio(const Mean& logarithm)
    : estimate(logarithm.exponential()),
      p(logarithm.p_within(std::log(kLeastDifference))),
      verdict(estimate.low ? Verdict::kNoise : Verdict::kTooFewRuns) {}

void judge(std::vector<Ratio*> ratios) {
  std::erase_if(ratios, [](const Ratio* ratio) { return ratio->verdict == Verdict::kTooFewRuns; });
  std::ranges::sort(ratios, {}, &Ratio::p);
  std::size_t real = ratios.size();
  while (real > 0 &&
         ratios[real - 1]->p > kAlpha * static_cast<double>(real) / static_cast<double>(ratios.size())) {
    --real;
  }
  for (std::size_t i = 0; i < real; ++i) {
    ratios[i]->verdict = ratios[i]->estimate.value < 1 ? Verdict::kLower : Verdict::kHigher;
  }
}

}  // namespace heapwright::bench
