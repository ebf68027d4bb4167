#include "heapwright/heap/zombie_counter.hpp"

namespace heapwright::heap {

constexpr std::int64_t kCreditPerSlot = 64;

void ZombieCounter::add_twin(Node node) {
  const Node twin = reached_.allocate(ObjectId{raw(node)}, kept_.slot_count(node));
  reached_.retire(twin);
  objects_[raw(node)].twin = twin;
}

void ZombieCounter::allocate(Node node) {
  if (raw(node) >= objects_.size()) objects_.resize(raw(node) + 1);
  objects_[raw(node)] = {};
  if (!exact()) return;
  credit_ += kCreditPerSlot * (1 + std::int64_t{kept_.slot_count(node)});
  add_twin(node);
}

/// The twin of `node`, which is made again, with all that it reaches, if it has died.
ZombieCounter::Node ZombieCounter::revive(Node node) {
  const auto twin_of = [this](Node original) {
    if (original != Node::kNull && objects_[raw(original)].twin == Node::kNull) {
      add_twin(original);
      work_.push_back(original);
    }
    return objects_[raw(original)].twin;
  };
  const Node twin = twin_of(node);
  while (!work_.empty()) {
    const Node holder = work_.back();
    work_.pop_back();
    credit_ -= 1 + std::int64_t{kept_.slot_count(holder)};
    for (std::uint32_t slot = 0; slot < kept_.slot_count(holder); ++slot) {
      reached_.store(objects_[raw(holder)].twin, slot, twin_of(kept_.load(holder, slot)));
    }
  }
  return twin;
}

void ZombieCounter::store(Node holder, std::uint32_t slot, Node target) {
  const Node twin = objects_[raw(holder)].twin;
  if (exact() && twin != Node::kNull) reached_.store(twin, slot, revive(target));
}

void ZombieCounter::add_root(Node node) {
  if (exact()) reached_.add_root(revive(node));
}

void ZombieCounter::drop_root(Node node) {
  if (exact()) reached_.drop_root(objects_[raw(node)].twin);
}

void ZombieCounter::settle() {
  if (!exact()) return;
  for (const ObjectId node : reached_.settle().dead) {
    objects_[raw(node)].twin = Node::kNull;
    objects_[raw(node)].died = true;
  }
}

void ZombieCounter::mention(Node node) {
  Object& object = objects_[raw(node)];
  if (!object.died || object.counted) return;
  object.counted = true;
  ++count_;
}

}  // namespace heapwright::heap
