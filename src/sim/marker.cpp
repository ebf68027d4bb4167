#include "heapwright/sim/marker.hpp"

#include "heapwright/sim/prefetch.hpp"

namespace heapwright::sim {

void Marker::start() {
  heap_.pause([&] { shade_roots(); });
  active_ = true;
  credit_ = 0;
}

void Marker::shade_roots() {
  heap_.scan_roots([&](Object& root) { shade(root); });
}

bool Marker::step(Bytes allocated) {
  credit_ += rate_ * static_cast<double>(allocated);
  while (credit_ > 0 && !grey().empty()) credit_ -= static_cast<double>(scan_next());
  return grey().empty();
}

void Marker::finish() {
  while (!grey().empty()) scan_next();
  grey_.clear();
  scanned_ = 0;
  active_ = false;
}

void Marker::abandon() {
  if (!active_) return;
  scanned_ = grey_.size();
  finish();
  for (Object* object : heap_.objects()) object->unmark();
}

Bytes Marker::scan_next() {
  constexpr std::size_t kSoon = 8;
  constexpr std::size_t kMostSlots = 64;
  prefetch_ahead(grey_, scanned_);
  if (grey().size() > kSoon) {
    const auto slots = grey()[kSoon]->slots();
    for (const Object* target : slots.first(std::min(slots.size(), kMostSlots))) __builtin_prefetch(target);
  }
  const Object& object = *grey_[scanned_++];
  heap_.scan(object, [&](Object& target) { shade(target); });
  return object.size();
}

}  // namespace heapwright::sim
