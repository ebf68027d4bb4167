#pragma once

#include <vector>

#include "heapwright/sim/result.hpp"
#include "heapwright/trace/event.hpp"

namespace heapwright::sim {

/// Follows a trace's requests, and parts a run's work into that done while one was open and the rest. Each
/// `total` is all that has been done so far.
class RequestMeter {
 public:
  /// These two give false for a nested request, which is part of the outer one.
  bool begin(ThreadId thread, const Effort& total);
  bool end(ThreadId thread, const Effort& total);

  /// Called at each allocation. True if a request has ended since the last.
  bool has_ended() { return any_news_ && take_news(); }
  /// A real collector acts as a request ends, while this one must wait for an allocation. So what it then
  /// does is outside requests, unless it stops others that were open all along.
  void enter_epilogue(bool stops_the_program, const Effort& total);
  void leave_epilogue(const Effort& total) { settle(total, open_ > 0); }

  Requests finish(const Effort& total);

 private:
  struct Thread {
    std::uint32_t depth = 0;
    std::uint64_t pauses = 0;  // Inside requests, when its own began.
    std::uint64_t round = 0;   // In which it began.
  };

  bool take_news();
  void settle(const Effort& total, bool inside);

  std::vector<Thread> threads_;
  Requests requests_;
  Effort settled_;
  bool inside_ = false;
  std::uint64_t open_ = 0;

  // A round lasts from one allocation to the next.
  std::uint64_t round_ = 0;
  std::uint64_t opened_in_round_ = 0;
  std::uint64_t open_all_round_ = 0;  // In the last.
  bool any_news_ = false;
  bool any_ended_ = false;
};

}  // namespace heapwright::sim
