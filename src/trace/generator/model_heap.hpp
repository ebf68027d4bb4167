#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "heapwright/trace/event.hpp"

namespace heapwright::trace::generator {

/// The objects of a made-up program, with their strong edges. The program finds objects only by following
/// those from its roots, so it never mentions a dead one.
class ModelHeap {
 public:
  /// An object, until the next `prune`.
  enum class Ref : std::uint32_t { kNull = 0 };

  struct Object {
    ObjectId id{};
    std::uint32_t size = 0;
    std::uint32_t first_slot = 0;
    std::uint32_t slot_count = 0;
    std::uint32_t type = 0;
    Ref forwarded{};
  };

  Ref allocate(ObjectId id, std::uint32_t type, std::uint32_t size, std::uint32_t slot_count);

  const Object& operator[](Ref ref) const { return objects_[raw(ref)]; }
  std::span<Ref> slots(Ref ref) {
    return std::span(slots_).subspan((*this)[ref].first_slot, (*this)[ref].slot_count);
  }

  /// Forgets all but the `budget` bytes nearest to `roots`, by Cheney's algorithm. A root or slot whose
  /// target does not fit becomes null, and is reported: a root by its index.
  void prune(std::span<Ref> roots, Bytes budget, const std::function<void(std::size_t, ObjectId)>& cut_root,
             const std::function<void(ObjectId, std::uint32_t)>& cut_slot);

 private:
  std::vector<Object> objects_{1};
  std::vector<Ref> slots_;
  std::vector<Object> old_objects_;
  std::vector<Ref> old_slots_;
};

}  // namespace heapwright::trace::generator
