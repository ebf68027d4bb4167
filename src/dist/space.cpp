#include "heapwright/dist/space.hpp"

#include <algorithm>
#include <utility>

namespace heapwright::dist {

Object& Space::allocate(std::uint64_t id, Bytes size, std::uint32_t slots) {
  std::vector<std::uint32_t>& spare = free_cells_[class_of(size)];
  auto cell = static_cast<std::uint32_t>(cells_.size());
  if (spare.empty()) {
    cells_.push_back({.size = size});
    place(cell);
  } else {
    cell = spare.back();
    spare.pop_back();
  }
  Object& object = cells_[cell];
  object.id = id;
  object.size = size;
  object.slots.assign(slots, Ref());
  object.in_use = true;
  cell_of_[id] = cell + 1;
  ++object_count_;
  apart_ += bytes_apart(size);
  footprint_peak_ = std::max(footprint_peak_, top_ + apart_);
  return object;
}

void Space::place(std::uint32_t cell) {
  Object& object = cells_[cell];
  const bool is_large = object.size > kCardSize;
  if (is_large) top_ += -top_ % kCardSize;
  object.card = top_ / kCardSize;
  if (first_cell_.size() <= object.card) first_cell_.resize(object.card + 1, cell);
  top_ += is_large ? kCardSize : class_of(object.size) * kGrain;
}

void Space::enter(Object& object) {
  if (object.entering) return;
  object.entering = true;
  entering_peak_ = std::max(entering_peak_, ++entering_);
}

std::uint64_t Space::sweep() {
  const std::uint64_t before = object_count();
  // Downwards, so that the lowest cells are taken first.
  for (auto cell = static_cast<std::uint32_t>(cells_.size()); cell-- > 0;) {
    Object& object = cells_[cell];
    object.remembered = false;
    if (std::exchange(object.colour, kWhite) != kWhite || !object.in_use) continue;
    cell_of_.erase(object.id);
    --object_count_;
    if (std::exchange(object.entering, false)) --entering_;
    apart_ -= bytes_apart(object.size);
    object.in_use = false;
    // The next object in a small cell can have this one's room for slots.
    object.slots.clear();
    if (object.size > kCardSize) object.slots.shrink_to_fit();
    free_cells_[class_of(object.size)].push_back(cell);
  }
  return before - object_count();
}

Bytes Space::compact() {
  for (auto& spare : free_cells_) spare.clear();
  first_cell_.clear();
  top_ = 0;
  Bytes moved = 0;
  std::uint32_t next = 0;
  for (Object& object : cells_) {
    if (!object.in_use) continue;
    if (place_of(object) != next) {
      if (object.size <= kCardSize) moved += object.size;
      cell_of_[object.id] = next + 1;
      cells_[next] = std::move(object);
    }
    place(next++);
  }
  cells_.resize(next);
  return moved;
}

std::span<Object> Space::cells_on(std::uint32_t card) {
  const std::size_t end = card + 1 < first_cell_.size() ? first_cell_[card + 1] : cells_.size();
  return cells().subspan(first_cell_[card], end - first_cell_[card]);
}

}  // namespace heapwright::dist
