#include "heapwright/sim/request_meter.hpp"

#include <utility>

namespace heapwright::sim {

bool RequestMeter::begin(ThreadId thread, const Effort& total) {
  if (raw(thread) >= threads_.size()) threads_.resize(raw(thread) + 1);
  Thread& own = threads_[raw(thread)];
  if (own.depth++ > 0) return false;
  settle(total, true);
  own.pauses = requests_.inside.pauses;
  own.round = round_;
  ++open_;
  ++opened_in_round_;
  any_news_ = true;
  return true;
}

bool RequestMeter::end(ThreadId thread, const Effort& total) {
  if (raw(thread) >= threads_.size()) return false;
  Thread& own = threads_[raw(thread)];
  if (own.depth == 0 || --own.depth > 0) return false;
  settle(total, --open_ > 0);
  ++requests_.count;
  if (own.pauses != requests_.inside.pauses) ++requests_.paused;
  if (own.round == round_) --opened_in_round_;
  any_news_ = any_ended_ = true;
  return true;
}

bool RequestMeter::take_news() {
  ++round_;
  open_all_round_ = open_ - std::exchange(opened_in_round_, 0);
  any_news_ = false;
  return std::exchange(any_ended_, false);
}

void RequestMeter::enter_epilogue(bool stops_the_program, const Effort& total) {
  settle(total, stops_the_program && open_all_round_ > 0);
}

void RequestMeter::settle(const Effort& total, bool inside) {
  Effort& part = inside_ ? requests_.inside : requests_.between;
  part.work = part.work + (total.work - settled_.work);
  part.collections += total.collections - settled_.collections;
  part.pauses += total.pauses - settled_.pauses;
  settled_ = total;
  inside_ = inside;
}

Requests RequestMeter::finish(const Effort& total) {
  settle(total, false);
  return requests_;
}

}  // namespace heapwright::sim
