#include "heapwright/lift/threads.hpp"

#include <algorithm>

namespace heapwright::lift {
namespace {

/// A longer clock is not passed on, which would be quadratic. That can only add latches.
constexpr std::size_t kLongestClock = 256;
constexpr std::size_t kFewReaders = 16;

}  // namespace

void Threads::find(ThreadId thread) {
  const auto known = numbers_.find(raw(thread));
  resume(known != numbers_.end() ? known->second : spawn(0, thread));
}

void Threads::resume(std::uint32_t thread) {
  current_ = thread;
  current_id_ = states_[thread].id;
}

std::uint32_t Threads::spawn(std::uint32_t parent, ThreadId child) {
  const auto number = static_cast<std::uint32_t>(states_.size());
  numbers_[raw(child)] = number;
  states_.push_back({child});
  times_.push_back(0);
  script_.threads.emplace_back();
  if (number == 0) return number;
  append_to(parent, {.action = Action::kSpawn, .number = number});
  states_[number].birth = {{parent, time_of(parent)}, newest_};
  learn(number, parent);
  return number;
}

// Threads that ran one after another would otherwise all run at once, and add up their live data.
void Threads::start(ThreadId child) {
  if (numbers_.contains(raw(child))) return;
  for (const std::uint32_t thread : ended_) order_after({thread, time_of(thread)});
  ended_.clear();
  spawn(current_, child);
}

void Threads::join(ThreadId child) {
  const auto known = numbers_.find(raw(child));
  if (known != numbers_.end()) order_after({known->second, time_of(known->second)});
}

bool Threads::is_ordered(Epoch earlier, std::uint32_t thread) const {
  if (earlier.thread == thread || earlier.time == 0) return true;
  const auto known = states_[thread].known.find(earlier.thread);
  return known != states_[thread].known.end() && known->second >= earlier.time;
}

void Threads::learn(std::uint32_t pupil, std::uint32_t teacher) {
  auto& known = states_[pupil].known;
  known[teacher] = time_of(teacher);
  if (states_[teacher].known.size() > kLongestClock) return;
  for (const auto& [thread, time] : states_[teacher].known) known[thread] = std::max(known[thread], time);
}

void Threads::order_after(Epoch earlier) {
  if (is_ordered(earlier, current_)) return;
  State& other = states_[earlier.thread];
  if (other.last_signal != time_of(earlier.thread)) {
    other.last_latch = script_.latches++;
    append_to(earlier.thread, {.action = Action::kSignal, .number = other.last_latch});
    other.last_signal = time_of(earlier.thread);
  }
  append({.action = Action::kAwait, .number = other.last_latch});
  script_.threads[current_].waits.push_back(newest_);
  learn(current_, earlier.thread);
}

void Threads::access_shared(Ownership& ownership, std::uint64_t slot, bool writes) {
  ownership.is_shared = true;
  order_after({ownership.thread, writes ? ownership.touched : ownership.written});
  History& history = histories_[slot];
  order_after(history.write);
  if (writes) {
    for (const Epoch read : history.reads) order_after(read);
    history.reads.clear();
  }
  const Epoch next{current_, time_of(current_) + 1};
  if (writes) {
    history.write = next;
    return;
  }
  const std::size_t count = history.reads.size();
  for (std::size_t at = count - std::min(count, kFewReaders); at < count; ++at) {
    if (history.reads[at].thread != current_) continue;
    history.reads[at] = next;
    return;
  }
  history.reads.push_back(next);
}

void Threads::hand_over(std::uint32_t giver, Id object) {
  std::uint32_t slot = script_.hand_overs;
  if (!spare_slots_.empty() && is_ordered(spare_slots_.front().second, giver)) {
    slot = spare_slots_.front().first;
    spare_slots_.pop_front();
  } else {
    ++script_.hand_overs;
  }
  append_to(giver, {.action = Action::kGive, .b = object, .number = slot});
  order_after({giver, time_of(giver)});
  append({.action = Action::kTake, .b = object, .number = slot});
  spare_slots_.emplace_back(slot, now());
}

}  // namespace heapwright::lift
