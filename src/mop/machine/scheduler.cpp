#include "heapwright/mop/machine/scheduler.hpp"

namespace heapwright::mop {

Thread& Scheduler::start(ThreadId id, Thread* parent) {
  Thread& started = threads_[id];
  started.id = id;
  if (parent != nullptr) {
    started.parent = parent->id;
    parent->unjoined.push_back(id);
    ++parent->running_children;
  }
  ready_.push_back(&started);
  return started;
}

Thread* Scheduler::choose() {
  constexpr std::uint32_t kLongestTurn = 256;
  if (ready_.empty()) return nullptr;
  chosen_ = random_.below(static_cast<std::uint32_t>(ready_.size()));
  turn_ = 1 + random_.skewed_below(kLongestTurn);
  return ready_[chosen_];
}

Thread& Scheduler::block() {
  Thread& blocked = *ready_[chosen_];
  ready_[chosen_] = ready_.back();
  ready_.pop_back();
  return blocked;
}

bool Scheduler::await(std::int64_t latch) {
  if (open_latches_.contains(latch)) return true;
  waiting_[latch].push_back(&block());
  return false;
}

bool Scheduler::join() {
  if (ready_[chosen_]->running_children == 0) return true;
  block().joining = true;
  return false;
}

void Scheduler::signal(std::int64_t latch) {
  open_latches_.insert(latch);
  const auto found = waiting_.find(latch);
  if (found == waiting_.end()) return;
  ready_.insert(ready_.end(), found->second.begin(), found->second.end());
  waiting_.erase(found);
}

void Scheduler::end() {
  const Thread& ended = block();
  if (const auto found = threads_.find(ended.parent); found != threads_.end()) {
    Thread& parent = found->second;
    if (--parent.running_children == 0 && parent.joining) {
      parent.joining = false;
      ready_.push_back(&parent);
    }
  }
  threads_.erase(ThreadId{ended.id});
}

}  // namespace heapwright::mop
