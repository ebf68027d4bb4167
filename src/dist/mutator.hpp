#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "heapwright/dist/collector.hpp"
#include "heapwright/dist/program.hpp"

namespace heapwright::dist {

/// Runs one node's threads, and serves those of the others. The program keeps the order of its trace, so one
/// node at a time has the *turn*. What a thread does to another node's object is a request and a reply.
class Mutator {
 public:
  Mutator(Host& host, Collector& collector, Program& program);

  [[nodiscard]] bool can_run() const {
    return state_ == State::kRunning || (state_ == State::kStalled && !marker_.is_active());
  }
  /// Takes a few steps.
  void run();
  /// One of the program's messages.
  void take(Message& message);

 private:
  enum class State : std::uint8_t { kAway, kRunning, kAwaitingReply, kStalled };

  // Each gives whether the step is done. If not, it is taken again later, or ended by a reply.
  bool take_step(const Step& step);
  bool take_cut(const Step& step);
  bool allocate(const Step& step);
  bool access(Ref ref);
  bool load(Ref holder, std::uint32_t slot, std::uint32_t count);
  bool store(Ref holder, std::uint32_t slot, std::span<const Ref> targets);
  bool copy(const Step& step);
  bool acquire(Ref ref);
  bool request(Message&& message);
  void drop_root(Ref ref);
  void take_reply(Message& reply);

  void serve(Message& message);
  void create(Ref ref, Bytes size, std::uint32_t slots);
  /// Null if the object has been lost. Then it reads as null, and takes no stores.
  Object* holder_of(Ref ref, std::uint64_t slot, std::uint64_t count);

  Host& host_;
  Collector& collector_;
  Marker& marker_;
  Guard& guard_;
  Program& program_;
  State state_;
  Kind requested_{};
  std::vector<Ref> loaded_;  // By the last load.
  bool is_mid_copy_ = false;
  bool has_finished_ = false;
  Nanoseconds stalled_at_ = 0;
};

}  // namespace heapwright::dist
