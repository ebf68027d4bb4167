#include "heapwright/model/mutator.hpp"

#include <algorithm>

#include "heapwright/heap/live_objects.hpp"

namespace heapwright::model {
namespace {

/// Cuts a run into stretches of about equal length on some clock, without knowing how long it is.
class Stretches {
 public:
  struct Stretch {
    std::uint64_t length = 0;
    std::uint64_t objects = 0;
    Bytes live_bytes = 0;  // The most.

    void add(const Stretch& next) {
      *this = {length + next.length, objects + next.objects, std::max(live_bytes, next.live_bytes)};
    }
  };

  void allocate(Bytes live_bytes) { open_.add({0, 1, live_bytes}); }

  void advance(std::uint64_t length, Bytes live_bytes) {
    open_.length += length;
    if (open_.length < least_length_) return;
    closed_.push_back(std::exchange(open_, {.live_bytes = live_bytes}));
    if (closed_.size() < Mutator::kMaxPhases) return;
    std::uint64_t total = 0;
    for (std::size_t pair = 0; pair < closed_.size() / 2; ++pair) {
      closed_[pair] = closed_[2 * pair];
      closed_[pair].add(closed_[2 * pair + 1]);
      total += closed_[pair].length;
    }
    closed_.resize(closed_.size() / 2);
    least_length_ = total / closed_.size();
  }

  /// What is left over joins the last.
  std::vector<Stretch> finish() {
    if (!closed_.empty()) closed_.back().add(open_);
    return closed_;
  }

 private:
  std::vector<Stretch> closed_;
  Stretch open_;
  std::uint64_t least_length_ = 1;
};

}  // namespace

Mutator measure_mutator(const trace::Opener& open, const Progress& progress) {
  const auto source = open(trace::kDeaths | trace::kMarks);
  Mutator mutator;
  heap::LiveObjects<Bytes> sizes;
  Stretches by_time;
  Stretches by_count;
  Bytes live = 0;
  std::uint64_t microseconds = 0;
  for_each_event(*source, progress, [&](const trace::Event& event) {
    if (event.op == trace::Op::kAllocate) {
      sizes.add(event, event.size());
      live += event.size();
      mutator.peak_live_bytes = std::max(mutator.peak_live_bytes, live);
      ++mutator.objects;
      by_time.allocate(live);
      by_count.allocate(live);
      by_count.advance(1, 0);
    } else if (event.op == trace::Op::kDeath) {
      live -= sizes.remove(event, *source);
    } else if (event.op == trace::Op::kTime && event.value > microseconds) {
      by_time.advance(event.value - microseconds, live);
      microseconds = event.value;
    }
  });
  mutator.ending = source->ending();
  if (mutator.peak_live_bytes == 0) return mutator;

  if (microseconds > 0) mutator.seconds = static_cast<double>(microseconds) / 1e6;
  const auto share = [](std::uint64_t part, std::uint64_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  };
  for (const auto& [length, objects, live_bytes] : (microseconds > 0 ? by_time : by_count).finish()) {
    const double weight = share(length, microseconds > 0 ? microseconds : mutator.objects);
    mutator.phases.push_back({weight, share(objects, mutator.objects) / weight,
                              share(std::max<Bytes>(live_bytes, 1), mutator.peak_live_bytes)});
  }
  return mutator;
}

}  // namespace heapwright::model
