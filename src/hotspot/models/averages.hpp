#pragma once

// The running averages from which HotSpot foresees its next collection.

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace heapwright::hotspot {

/// Of Serial and Parallel. A new sample has a fixed weight, or more while there are few.
class WeightedAverage {
 public:
  explicit WeightedAverage(std::uint64_t percent) : percent_(percent) {}

  void add(double sample) {
    ++count_;
    average_ = blend(average_, sample);
  }
  [[nodiscard]] double blend(double old, double sample) const {
    return std::lerp(old, sample, static_cast<double>(std::max(percent_, 100 / count_)) / 100);
  }
  [[nodiscard]] double value() const { return average_; }
  [[nodiscard]] std::uint64_t count() const { return count_; }

 private:
  std::uint64_t percent_;
  std::uint64_t count_ = 0;
  double average_ = 0;
};

/// The same, padded with three deviations. A sample of zero leaves the deviation as it is.
class PaddedAverage {
 public:
  void add(double sample) {
    average_.add(sample);
    if (sample != 0) deviation_ = average_.blend(deviation_, std::abs(sample - average_.value()));
  }
  [[nodiscard]] double padded() const { return average_.value() + 3 * deviation_; }

 private:
  WeightedAverage average_{10};
  double deviation_ = 0;
};

/// Of G1: a decaying average and half its deviation, which is taken to be large until there are five samples.
class Predictor {
 public:
  Predictor() = default;
  explicit Predictor(double first) { add(first); }

  void add(double sample) {
    const double difference = count_++ == 0 ? 0 : sample - average_;
    average_ = sample - 0.7 * difference;
    variance_ = 0.7 * (variance_ + 0.3 * difference * difference);
  }
  [[nodiscard]] double predict() const {
    const double doubt = count_ < 5 ? average_ * static_cast<double>(5 - count_) / 2 : 0;
    return average_ + std::max(doubt, std::sqrt(variance_)) / 2;
  }
  [[nodiscard]] std::uint64_t count() const { return count_; }

 private:
  std::uint64_t count_ = 0;
  double average_ = 0;
  double variance_ = 0;
};

}  // namespace heapwright::hotspot
