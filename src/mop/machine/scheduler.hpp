#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <map>

#include "heapwright/base/random.hpp"
#include "heapwright/mop/code.hpp"
#include "heapwright/trace/event.hpp"

namespace heapwright::mop {

struct Activation {
  const Routine* routine = nullptr;
  const Instruction* next = nullptr;  ///< Out of date while it runs.
  std::size_t base = 0;               ///< Of its registers.
  std::size_t loops = 0;              ///< How many its callers are in.
};

struct RunningLoop {
  std::uint64_t left = 0;  ///< Turns, after this one.
  std::uint64_t turns = 0;
  std::int64_t step = 0;
};

struct Thread {
  ThreadId id{};
  ThreadId parent{};
  std::vector<Activation> activations;
  std::vector<std::int64_t> registers;  ///< Null above those in use.
  std::vector<RunningLoop> loops;
  std::vector<ThreadId> unjoined;
  std::uint32_t running_children = 0;
  bool joining = false;
  bool waiting = false;  ///< Its next instruction has blocked once.
};

/// Which thread runs, and for how long, by a seeded choice.
class Scheduler {
 public:
  explicit Scheduler(std::uint64_t seed) : random_(seed) {}

  Thread& start(ThreadId id, Thread* parent);
  /// One that is ready, or null. It has a new turn.
  Thread* choose();
  /// Counts an allocation, a call or a spawn, and says whether the turn is over.
  bool tick() { return --turn_ == 0; }

  // These are about the thread that was chosen. Those that give false have blocked it.
  bool await(std::int64_t latch);
  bool join();
  void signal(std::int64_t latch);
  void end();

  /// All that have not ended.
  std::map<ThreadId, Thread>& threads() { return threads_; }

 private:
  Thread& block();

  Random random_;
  std::map<ThreadId, Thread> threads_;
  std::vector<Thread*> ready_;
  std::size_t chosen_ = 0;
  std::uint32_t turn_ = 0;
  boost::unordered_flat_set<std::int64_t> open_latches_;
  boost::unordered_flat_map<std::int64_t, std::vector<Thread*>> waiting_;
};

}  // namespace heapwright::mop
