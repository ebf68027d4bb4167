#include "heapwright/dist/reclaimer.hpp"

namespace heapwright::dist {
namespace {

/// Fewer new objects are not worth a local collection.
constexpr std::uint64_t kLeastGrowth = 8;

}  // namespace

void Reclaimer::end_cycle() { host_.counts().freed_globally += sweep(true); }

void Reclaimer::collect_if_grown() {
  Space& space = host_.space;
  if (space.object_count() < 2 * survivors_ + kLeastGrowth) return;
  const auto mark = [this](Object& object) {
    if (std::exchange(object.colour, kBlack) == kWhite) unscanned_.push_back(&object);
  };
  const auto follow = [&](Ref ref) {
    if (!ref || !host_.owns(ref)) return;
    if (Object* object = space.find(ref.id())) mark(*object);
  };
  follow(kStatics);
  for (const auto& [id, root] : host_.roots) follow(root.object);
  for (Object& object : space.cells()) {
    if (object.entering) mark(object);
  }
  host_.spend_on_gc(kWorkCosts.root, unscanned_.size());
  while (!unscanned_.empty()) {
    const Object& object = *unscanned_.back();
    unscanned_.pop_back();
    host_.spend_on_gc(kWorkCosts.mark);
    host_.spend_on_gc(kWorkCosts.slot, object.slots.size());
    for (const Ref ref : object.slots) follow(ref);
  }
  ++host_.counts().local_collections;
  host_.counts().freed_locally += sweep(false);
}

std::uint64_t Reclaimer::sweep(bool is_global) {
  Space& space = host_.space;
  if (audit_ != nullptr) audit_->check_sweep(host_, is_global);
  host_.spend_on_gc(kWorkCosts.sweep, space.object_count());
  const std::uint64_t freed = space.sweep();
  survivors_ = space.object_count();
  if (host_.options.compacts) {
    const Bytes moved = space.compact();
    host_.counts().bytes_moved += moved;
    host_.spend_on_gc(kWorkCosts.copy, survivors_);
    host_.spend_on_gc(kWorkCosts.copy_byte, moved);
  }
  return freed;
}

}  // namespace heapwright::dist
