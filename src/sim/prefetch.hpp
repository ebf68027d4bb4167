#pragma once

#include <array>
#include <span>

#include "heapwright/sim/object.hpp"

// A large simulation spends most of its time waiting for records to come from memory.

namespace heapwright::sim {

/// For a loop that is at `index` of a list.
inline void prefetch_ahead(std::span<Object* const> objects, std::size_t index) {
  constexpr std::size_t kDistance = 32;
  if (index + kDistance < objects.size()) __builtin_prefetch(objects[index + kDistance]);
}

/// Passes objects on to `visit` in the order given, but late enough for their records to have been fetched.
template <typename Visit>
class Prefetcher {
 public:
  explicit Prefetcher(Visit visit) : visit_(visit) {}

  void add(Object& object) {
    __builtin_prefetch(&object);
    if (added_ - passed_ == kDelay) pass_one();
    waiting_[added_++ % kDelay] = &object;
  }
  [[nodiscard]] bool empty() const { return added_ == passed_; }
  void pass_one() { visit_(*waiting_[passed_++ % kDelay]); }

 private:
  static constexpr std::size_t kDelay = 32;

  Visit visit_;
  std::array<Object*, kDelay> waiting_{};
  std::size_t added_ = 0;
  std::size_t passed_ = 0;
};

}  // namespace heapwright::sim
