#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace heapwright::bench {

/// The chance that Student's t is further from 0 than `t`.
double t_tails(double t, double freedom);
/// The t that 95% of its values are within.
double t_95(double freedom);

/// A value with its 95% confidence interval, which a single sample does not give.
struct Estimate {
  double value = 0;
  std::optional<double> low;
  std::optional<double> high;
};

/// The mean of samples, or a weighted sum of independent means.
class Mean {
 public:
  Mean() = default;
  /// At least one.
  explicit Mean(std::span<const double> samples);

  /// The degrees of freedom follow Welch and Satterthwaite.
  void add(const Mean& other, double weight);

  [[nodiscard]] double value() const { return value_; }
  [[nodiscard]] Estimate estimate() const;
  /// For a mean of logarithms.
  [[nodiscard]] Estimate exponential() const;
  /// The p-value of the hypothesis that the true mean is within `margin` of 0.
  [[nodiscard]] double p_within(double margin) const;

 private:
  [[nodiscard]] double freedom() const { return variance_ * variance_ / squares_; }

  double value_ = 0;
  double variance_ = 0;
  double squares_ = 0;  // Of each term's variance, over its degrees of freedom.
  bool has_spread_ = true;
};

enum class Verdict : std::uint8_t { kNoise, kLower, kHigher, kTooFewRuns };

/// Differences under this factor are never called real: the harness may cause as much.
inline constexpr double kLeastDifference = 1.02;

struct Ratio {
  Ratio() = default;
  explicit Ratio(const Mean& logarithm);

  Estimate estimate;
  double p = 1;
  Verdict verdict = Verdict::kNoise;  ///< Set by `judge`.
};

/// Judges ratios together, by Benjamini and Hochberg's rule at 5%. Judged singly, one in twenty would stand
/// out by chance.
void judge(std::vector<Ratio*> ratios);

}  // namespace heapwright::bench
