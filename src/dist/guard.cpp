#include "heapwright/dist/guard.hpp"

#include <algorithm>

namespace heapwright::dist {
namespace {

std::span<const Ref> slots_on_card(const Object& object, std::size_t card_in_object) {
  const std::size_t first = std::min(card_in_object * kSlotsPerCard, object.slots.size());
  return std::span(object.slots)
      .subspan(first, std::min<std::size_t>(kSlotsPerCard, object.slots.size() - first));
}

}  // namespace

void Guard::count_check() {
  ++host_.counts().barrier_checks;
  host_.spend_on_gc(kWorkCosts.barrier_check);
}

Ref Guard::load(Object& holder, std::uint32_t slot) {
  const Ref value = holder.slots[slot];
  if (barrier_.reads == 0) return value;
  count_check();
  if (marker_.is_active() && (barrier_.reads & holder.colour) != 0) hit(holder, slot, value);
  return value;
}

void Guard::store(Object& holder, std::uint32_t slot, Ref target) {
  if (barrier_.writes != 0) count_check();
  const Colours watched = marker_.is_active() ? barrier_.writes : 0;
  // Until the holder is scanned, the danger is in the reference that goes. Afterwards it is in the new one.
  if ((watched & holder.colour & ~kBlack) != 0) hit(holder, slot, holder.slots[slot]);
  holder.slots[slot] = target;
  if ((watched & holder.colour & kBlack) != 0) hit(holder, slot, target);
}

void Guard::note_loaded(Ref ref) {
  if (watches_loads() && !marker_.is_shaded(ref)) loaded_.insert(ref.id());
}

void Guard::account_for(Ref ref) {
  if (!watches_loads() || marker_.is_shaded(ref) || loaded_.contains(ref.id())) return;
  ++host_.counts().implied_loads;
  ++host_.counts().barrier_hits;
  host_.spend_on_gc(kWorkCosts.barrier_hit);
  keep({&ref, 1});
  count_entries(1);
}

void Guard::hit(Object& holder, std::uint32_t slot, Ref at_stake) {
  if (marker_.is_shaded(at_stake)) return;
  ++host_.counts().barrier_hits;
  host_.spend_on_gc(kWorkCosts.barrier_hit);
  if (barrier_.action == Action::kScan) return scan(holder, slot);
  if (barrier_.unit == Unit::kSlot) {
    keep({&at_stake, 1});
  } else if (barrier_.unit == Unit::kObject) {
    if (std::exchange(holder.remembered, true)) return;
    objects_.push_back(host_.space.place_of(holder));
  } else if (!cards_.insert(card_key(holder, slot)).second) {
    return;
  }
  count_entries(1);
}

void Guard::scan(Object& holder, std::uint32_t slot) {
  const std::size_t before = references_.size();
  const auto scan_whole = [this](Object& object) {
    marker_.blacken(object);
    keep(object.slots);
  };
  if (holder.colour == kBlack) {
    keep(slots_on_card(holder, slot / kSlotsPerCard));  // Or else filling an array would be quadratic.
  } else {
    scan_whole(holder);
  }
  if (barrier_.unit == Unit::kSlot) return count_entries(references_.size() - before);
  if (barrier_.unit == Unit::kCard) {
    host_.spend_on_gc(kWorkCosts.card);
    for (Object& neighbour : host_.space.cells_on(holder.card)) {
      if (neighbour.colour == kGrey) scan_whole(neighbour);  // A white one may be garbage.
    }
  }
  ++scans_;
  count_entries(1);
}

void Guard::keep(std::span<const Ref> references) {
  host_.spend_on_gc(kWorkCosts.slot, references.size());
  for (const Ref ref : references) {
    if (marker_.tint(ref)) references_.push_back(ref);
  }
}

void Guard::revisit(std::span<const Ref> references) {
  host_.spend_on_gc(kWorkCosts.slot, references.size());
  for (const Ref ref : references) marker_.shade(ref);
}

void Guard::count_entries(std::uint64_t entries) {
  entries_ += entries;
  host_.counts().remembered_entries += entries;
}

Tally Guard::drain() {
  const Tally size{
      .remembered = entries_,
      .remembered_bytes = (references_.size() + objects_.size() + cards_.size() + scans_) * sizeof(Ref)};
  host_.spend_on_gc(kWorkCosts.slot, references_.size());
  for (const Ref ref : references_) marker_.queue(ref);
  for (const std::uint32_t place : objects_) {
    Object& object = host_.space.cells()[place];
    object.remembered = false;
    host_.spend_on_gc(kWorkCosts.mark);
    revisit(object.slots);
  }
  for (const std::uint64_t key : cards_) {
    host_.spend_on_gc(kWorkCosts.card);
    for (const Object& object : host_.space.cells_on(key >> 32)) {
      if (object.colour != kWhite) revisit(slots_on_card(object, static_cast<std::uint32_t>(key)));
    }
  }
  forget_entries();
  return size;
}

void Guard::forget_entries() {
  references_.clear();
  objects_.clear();
  cards_.clear();
  scans_ = entries_ = 0;
}

void Guard::clear() {
  forget_entries();
  loaded_.clear();
}

}  // namespace heapwright::dist
