#pragma once

#include <cstdint>
#include <memory>

#include "heapwright/dist/translator.hpp"

namespace heapwright {
template <typename Item>
class ReadAhead;
}

namespace heapwright::dist {

/// A trace as a program for a cluster, and the place that it has reached. It stands in for the code that
/// every node would have.
class Program {
 public:
  /// If it `reads_ahead`, the trace is translated on a thread of its own.
  Program(const Subject& subject, const Options& options, const Progress& progress, bool reads_ahead = false);
  ~Program();

  const Step& current() {
    while (next_ >= stretch_->steps.size()) refill();
    return stretch_->steps[next_];
  }
  void advance() { ++next_; }
  [[nodiscard]] std::uint64_t position() const { return passed_ + next_; }
  /// Skips the steps that other processes have taken.
  void seek(std::uint64_t position) { next_ = position - passed_; }

  [[nodiscard]] const Moment& moment(const Step& step) const { return stretch_->moments[step.index]; }
  [[nodiscard]] const Schedule& schedule() const { return translator_->schedule(); }

 private:
  void refill();

  const Progress& progress_;
  std::unique_ptr<Translator> translator_;  // Apart, so that two threads do not write to one cache line.
  std::unique_ptr<ReadAhead<Stretch>> ahead_;
  Stretch own_;
  const Stretch* stretch_ = &own_;
  std::uint64_t passed_ = 0;  // Before `stretch_`.
  std::uint64_t next_ = 0;
};

}  // namespace heapwright::dist
