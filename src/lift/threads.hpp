#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <vector>

#include "heapwright/lift/script.hpp"

namespace heapwright::lift {

/// Who has touched an object or a root, while that is a single thread.
struct Ownership {
  std::uint32_t thread = 0;
  std::uint32_t touched = 0;
  std::uint32_t written = 0;
  bool is_shared = false;
};

/// Writes the threads of a script, and orders them so that they do not race.
///
/// It finds races with vector clocks, and places a latch only where nothing orders the two accesses yet. The
/// latch opens after all that the earlier thread has done so far, so that it also covers what comes next.
class Threads {
 public:
  /// A thread's time is the count of its operations.
  struct Epoch {
    std::uint32_t thread = 0;
    std::uint32_t time = 0;
  };

  struct Birth {
    Epoch spawn;
    Id newest = 0;
  };

  /// `newest` is kept up to date by the caller.
  Threads(Script& script, const Id& newest) : script_(script), newest_(newest) {}

  /// Later calls are about this thread. If nothing started it, the first thread does.
  void switch_to(ThreadId thread) {
    if (thread != current_id_ || states_.empty()) find(thread);
  }
  void resume(std::uint32_t thread);
  void start(ThreadId child);
  void join(ThreadId child);
  void end() { ended_.push_back(current_); }

  [[nodiscard]] bool has_begun() const { return !states_.empty(); }
  [[nodiscard]] std::uint32_t current() const { return current_; }
  [[nodiscard]] Epoch now() const { return {current_, time_of(current_)}; }
  [[nodiscard]] const Birth& birth() const { return states_[current_].birth; }
  [[nodiscard]] std::uint64_t operation_count() const { return operation_count_; }

  void append(const Operation& operation) { append_to(current_, operation); }
  /// The next operation reads or writes a slot. `slot` tells it from all others.
  void access(Ownership& ownership, std::uint64_t slot, bool writes) {
    if (ownership.thread != current_ || ownership.is_shared) return access_shared(ownership, slot, writes);
    ownership.touched = time_of(current_) + 1;
    if (writes) ownership.written = ownership.touched;
  }
  /// Puts in this thread's hand an object that thread `giver` has had in its own.
  void hand_over(std::uint32_t giver, Id object);

 private:
  struct State {
    ThreadId id{};
    Birth birth;
    /// How far each other thread is known to have come.
    boost::unordered_flat_map<std::uint32_t, std::uint32_t> known;
    /// The latch after its last operation, if that is a signal.
    std::uint32_t last_latch = 0;
    std::uint32_t last_signal = 0;
  };

  struct History {
    Epoch write;
    std::vector<Epoch> reads;
  };

  [[nodiscard]] std::uint32_t time_of(std::uint32_t thread) const { return times_[thread]; }
  void append_to(std::uint32_t thread, const Operation& operation) {
    script_.threads[thread].operations.push_back(operation);
    ++times_[thread];
    ++operation_count_;
  }
  void find(ThreadId thread);
  std::uint32_t spawn(std::uint32_t parent, ThreadId child);
  [[nodiscard]] bool is_ordered(Epoch earlier, std::uint32_t thread) const;
  void learn(std::uint32_t pupil, std::uint32_t teacher);
  void order_after(Epoch earlier);
  void access_shared(Ownership& ownership, std::uint64_t slot, bool writes);

  Script& script_;
  const Id& newest_;
  std::vector<State> states_;
  std::vector<std::uint32_t> times_;
  std::vector<std::uint32_t> ended_;  // Since the last start.
  boost::unordered_flat_map<std::uint32_t, std::uint32_t> numbers_;
  boost::unordered_flat_map<std::uint64_t, History> histories_;
  std::deque<std::pair<std::uint32_t, Epoch>> spare_slots_;  // With when each was cleared.
  std::uint32_t current_ = 0;
  ThreadId current_id_{};
  std::uint64_t operation_count_ = 0;
};

}  // namespace heapwright::lift
