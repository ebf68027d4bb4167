#pragma once

// What a collector implements: a `Collector` for the heap, and a `Mutator` for each thread.

#include <memory>
#include <span>

#include "heapwright/runtime/memory.hpp"

namespace heapwright::runtime {

/// What collectors keep in an object's header.
class Header {
 public:
  /// False if it holds an address: an object that was moved, or a cell of a free list.
  static bool is_valid(Ref object) { return (object->type.bits_ & Type::kValid) != 0; }
  static Ref forwarding(Ref object) { return object_at(object->type.bits_); }
  static void forward(Ref object, Ref to) { object->type.bits_ = address_of(to); }

  static bool is_visited(Ref object) { return (object->type.bits_ & Type::kVisited) != 0; }
  static void flip_visited(Ref object) { object->type.bits_ ^= Type::kVisited; }
};

inline std::span<Ref> references_of(Ref object) { return {object->slots(), object->type.reference_count()}; }

/// Word by word, which beats a call for most objects. The ranges may overlap if `to` is the lower.
inline void move_object(Ref from, Ref to, std::size_t size) {
  constexpr std::size_t kShort = 128;
  if (size > kShort) return static_cast<void>(__builtin_memmove(to, from, size));
  for (std::size_t offset = 0; offset < size; offset += kWord) {
    std::uint64_t word = 0;
    __builtin_memcpy(&word, reinterpret_cast<char*>(from) + offset, kWord);
    __builtin_memcpy(reinterpret_cast<char*>(to) + offset, &word, kWord);
  }
}

/// A thread's side of a collector. It is made and used on that thread, or by another while the world is
/// stopped.
class alignas(64) Mutator {
 public:
  Mutator() = default;
  Mutator(const Mutator&) = delete;
  Mutator& operator=(const Mutator&) = delete;
  virtual ~Mutator() = default;

  /// Room for an object that does not fit in the buffer, or null. It reaches no safepoint.
  virtual void* allocate(Type type) = 0;
  /// Gives up all memory that the thread holds, before a collection.
  virtual void flush() { use({}); }

  /// These may reach a safepoint. The thread counts as outside the request in the first two.
  virtual void begin_request() {}
  virtual void end_request() {}
  /// Moves what `places` reach out of the handler pool, and updates all references to it. The places are
  /// roots, or lie in the pool.
  virtual void promote(std::span<Ref> /*places*/) {}

  /// Null if the buffer is too short.
  void* bump(std::size_t size) {
    if (size > end_ - context.cursor) return nullptr;
    context.cursor += size;
    return object_at(context.cursor - size);
  }

  /// Makes the next allocation take the slow path. Any thread may call it.
  void interrupt() { __atomic_store_n(&context.limit, 0, __ATOMIC_RELAXED); }
  void uninterrupt() { __atomic_store_n(&context.limit, end_, __ATOMIC_RELAXED); }

  [[nodiscard]] std::uint64_t allocated_bytes() const {
    return counts.allocated_bytes + (context.cursor - start_);
  }

  /// Calls `visit` with a `Ref&`, for each root that is not null.
  template <typename Visit>
  void for_each_root(Visit&& visit) {
    for (Root* root = context.roots; root != nullptr; root = root->next_) {
      if (root->value_ != nullptr) visit(root->value_);
    }
  }

  static Ref& place_of(Root& root) { return root.value_; }

  detail::Context& context = detail::context;
  Statistics counts;  ///< Of this thread, and without its present buffer.
  std::uint64_t since_stress = 0;
  bool is_blocking = false;
  std::atomic<std::uint32_t> open_requests = 0;  ///< Boehm's pauses read it while the thread runs.

 protected:
  /// Makes `buffer` what the thread allocates from, and gives what was left of the last.
  Range use(Range buffer) {
    const Range rest{context.cursor, end_};
    counts.allocated_bytes = allocated_bytes();
    context.cursor = start_ = buffer.begin;
    end_ = buffer.end;
    uninterrupt();
    return rest;
  }

  /// For an object outside any buffer. An empty range gives null.
  void* alone(Range range) {
    counts.allocated_bytes += range.size();
    return object_at(range.begin);
  }

  /// From a new buffer, unless the object is so large that much of the old one might be wasted.
  void* allocate_from(BumpSpace& space, std::size_t size, std::size_t buffer) {
    if (size > buffer / 8) return alone(space.take(size, size));
    use(space.take(size, buffer));
    return bump(size);
  }

 private:
  Address start_ = 0;
  Address end_ = 0;
};

class Collector {
 public:
  using Visit = void (*)(Ref, void*);

  Collector() = default;
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;
  virtual ~Collector() = default;

  /// For the calling thread.
  virtual std::unique_ptr<Mutator> attach() = 0;
  /// With the world stopped, and every mutator flushed. Gives the live bytes.
  virtual std::size_t collect() = 0;
  /// Just after `collect`.
  virtual void for_each_object(Visit visit, void* closure) = 0;
  /// Whether it also collects of its own accord, and so calls `World::record` for each collection.
  [[nodiscard]] virtual bool records_pauses() const { return false; }

 protected:
  /// For a range that objects fill without a gap.
  static void for_each_in(Range range, Visit visit, void* closure) {
    for (Address at = range.begin; at < range.end; at += object_at(at)->type.size())
      visit(object_at(at), closure);
  }
};

}  // namespace heapwright::runtime
