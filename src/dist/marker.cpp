#include "heapwright/dist/marker.hpp"

#include <utility>

namespace heapwright::dist {
namespace {

/// The objects scanned before the node looks for messages again.
constexpr unsigned kMarkingSlice = 256;

}  // namespace

void Marker::start() {
  active_ = true;
  allowance_ = scanned_ = marked_objects_ = marked_bytes_ = 0;
  balance_of_this_wave_ = balance_of_earlier_waves_ = 0;
  progressed_ = true;
  if (host_.owns(kStatics)) {
    host_.space.find(kStatics.id())->colour = kGrey;
    queue(kStatics);
  }
  shade_roots();
  flush();
}

void Marker::shade_roots() {
  host_.spend_on_gc(kWorkCosts.root, host_.roots.size());
  for (const auto& [id, root] : host_.roots) shade(root.object);
}

void Marker::stop() {
  active_ = false;
  grey_.clear();
  for (const NodeId to : batched_) batches_[to].clear();
  batched_.clear();
  exits_.erase_if([this](const Exit& exit) { return exit.expiry <= host_.stamp.cycle; });
}

bool Marker::is_shaded(Ref ref) {
  if (needs_no_mark(ref)) return true;
  if (host_.owns(ref)) {
    const Object* object = host_.space.find(ref.id());
    return object == nullptr || object->colour != kWhite;
  }
  const Exit* exit = exits_.find(ref.id());
  return exit != nullptr && exit->shaded == host_.stamp.cycle;
}

bool Marker::tint(Ref ref) {
  if (needs_no_mark(ref)) return false;
  if (!host_.owns(ref)) {
    Exit& exit = hold(exits_[ref.id()]);
    return std::exchange(exit.shaded, host_.stamp.cycle) != host_.stamp.cycle;
  }
  Object* object = host_.space.find(ref.id());
  if (object == nullptr || object->colour != kWhite) return false;
  object->colour = kGrey;
  count_marked(*object);
  progressed_ = true;
  return true;
}

void Marker::queue(Ref ref) {
  if (host_.owns(ref)) return grey_.push_back(host_.space.place_of(*host_.space.find(ref.id())));
  std::vector<Ref>& batch = batches_[ref.home()];
  if (batch.empty()) batched_.push_back(ref.home());
  batch.push_back(ref);
  if (batch.size() == host_.options.batch) flush(ref.home());
}

void Marker::count_marked(const Object& object) {
  ++marked_objects_;
  marked_bytes_ += object.size;
}

void Marker::blacken(Object& object) {
  if (object.colour == kWhite) count_marked(object);
  object.colour = kBlack;
  progressed_ = true;
  ++scanned_;
  ++host_.counts().objects_scanned;
  host_.spend_on_gc(kWorkCosts.mark);
}

void Marker::born(Object& object) {
  if (!active_) return;
  object.colour = kBlack;
  count_marked(object);
}

void Marker::run() {
  for (unsigned left = kMarkingSlice; left > 0 && can_run(); --left) {
    Object& object = host_.space.cells()[grey_.back()];
    grey_.pop_back();
    if (object.colour == kBlack) continue;  // A barrier has scanned it.
    --allowance_;
    blacken(object);
    host_.spend_on_gc(kWorkCosts.slot, object.slots.size());
    for (const Ref ref : object.slots) shade(ref);
  }
  if (!can_run()) flush();
}

void Marker::flush(NodeId to) {
  if (batches_[to].empty()) return;
  host_.counts().remote_marks += batches_[to].size();
  ++balance_of_this_wave_;
  host_.send(to, {{.kind = Kind::kMark}, std::exchange(batches_[to], {})});
}

void Marker::flush() {
  for (const NodeId to : batched_) flush(to);
  batched_.clear();
}

void Marker::take_marks(Message& message) {
  const Stamp& sent = message.header.stamp;
  if (!active_ || sent.cycle != host_.stamp.cycle) return;  // They are for objects that were black by then.
  --(sent.wave == host_.stamp.wave ? balance_of_this_wave_ : balance_of_earlier_waves_);
  host_.spend_on_gc(kWorkCosts.root, message.payload.size());
  for (const Ref ref : message.payload) shade(ref);
}

Tally Marker::close_wave() {
  flush();
  const Tally tally{.busy_nodes = std::exchange(progressed_, false) || !grey_.empty() ? 1U : 0U,
                    .old_marks_in_flight = balance_of_earlier_waves_,
                    .marked_objects = marked_objects_,
                    .marked_bytes = marked_bytes_};
  balance_of_earlier_waves_ += std::exchange(balance_of_this_wave_, 0);
  return tally;
}

Ref Marker::send_out(Ref ref) {
  if (!ref) return ref;
  if (!host_.owns(ref)) return ref.with_tag(active_ && is_shaded(ref));
  Object* object = host_.space.find(ref.id());
  if (object == nullptr) return ref;
  host_.space.enter(*object);
  return ref.with_tag(object->colour != kWhite);
}

// The tag matters to a read barrier, which counts on the program's never reaching a white object. Without it,
// a thread could get to an object before the mark that it has caused, and load from it unseen.
Ref Marker::take_in(Ref wire) {
  const Ref ref = wire.with_tag(false);
  if (!ref) return ref;
  const bool is_known_shaded = active_ && wire.is_tagged();
  if (host_.owns(ref)) {
    if (is_known_shaded) shade(ref);
  } else {
    Exit& exit = hold(exits_[ref.id()]);
    if (is_known_shaded) exit.shaded = host_.stamp.cycle;
  }
  return ref;
}

bool Marker::may_hold(Ref ref) {
  if (!ref || host_.owns(ref)) return true;
  Exit* exit = exits_.find(ref.id());
  if (exit != nullptr) hold(*exit);
  return exit != nullptr;
}

}  // namespace heapwright::dist
