#pragma once

#include <vector>

#include "heapwright/trace/native/writer.hpp"

namespace heapwright::record {

/// Writes each thread's calls and requests, and keeps them balanced whatever the agent missed.
class Nesting {
 public:
  explicit Nesting(trace::native::Writer& writer) : writer_(writer) {}

  void call(ThreadId thread, std::uint32_t depth, FrameId frame);
  /// Returns from each frame that is deeper than `depth`. `result` is that of the last.
  void unwind(ThreadId thread, std::uint32_t depth, ObjectId result = ObjectId::kNull);
  /// Returns from the frames that remain when recording ends. Requests that remain are left unfinished.
  void unwind_all();

  /// An event method that is called within a request is part of that request.
  void begin_request(ThreadId thread, FrameId frame);
  void end_request(ThreadId thread);
  [[nodiscard]] std::uint64_t request_count() const { return request_count_; }

 private:
  struct Stack {
    std::vector<std::uint32_t> depths;
    std::uint32_t event_methods = 0;
  };

  Stack& stack_of(ThreadId thread);

  trace::native::Writer& writer_;
  std::vector<Stack> stacks_;  // By thread.
  std::uint64_t request_count_ = 0;
};

}  // namespace heapwright::record
