#include "heapwright/record/nesting.hpp"

namespace heapwright::record {

Nesting::Stack& Nesting::stack_of(ThreadId thread) {
  if (raw(thread) >= stacks_.size()) stacks_.resize(raw(thread) + 1);
  return stacks_[raw(thread)];
}

void Nesting::call(ThreadId thread, std::uint32_t depth, FrameId frame) {
  unwind(thread, depth - 1);
  stack_of(thread).depths.push_back(depth);
  writer_.append({.op = trace::Op::kCall, .thread = thread, .index = raw(frame)});
}

void Nesting::unwind(ThreadId thread, std::uint32_t depth, ObjectId result) {
  std::vector<std::uint32_t>& depths = stack_of(thread).depths;
  while (!depths.empty() && depths.back() > depth) {
    writer_.append({trace::Op::kReturn, 0, thread, depths.back() == depth + 1 ? result : ObjectId::kNull});
    depths.pop_back();
  }
}

void Nesting::unwind_all() {
  for (std::uint32_t thread = 0; thread < stacks_.size(); ++thread) unwind(ThreadId{thread}, 0);
}

void Nesting::begin_request(ThreadId thread, FrameId frame) {
  if (stack_of(thread).event_methods++ > 0) return;
  ++request_count_;
  writer_.append({.op = trace::Op::kRequestBegin, .thread = thread, .index = raw(frame)});
}

void Nesting::end_request(ThreadId thread) {
  std::uint32_t& open = stack_of(thread).event_methods;
  // With none open, it began before recording did.
  if (open > 0 && --open == 0) writer_.append({trace::Op::kRequestEnd, 0, thread});
}

}  // namespace heapwright::record
