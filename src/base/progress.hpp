#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace heapwright {

/// Told how much of a long job is done, from 0 to 1. Analyses take one, so that they print nothing
/// themselves.
using Progress = std::function<void(double)>;

inline void no_progress(double /*fraction*/) {}

/// A bar on standard error, if that is a terminal and the job outlasts a moment. It is erased at the end.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// Valid while the bar lives.
  Progress callback();

 private:
  void draw(double fraction);

  std::string label_;
  std::chrono::steady_clock::time_point next_draw_;
  bool drawn_ = false;
};

}  // namespace heapwright
