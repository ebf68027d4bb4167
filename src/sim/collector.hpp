#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "heapwright/sim/allocator.hpp"
#include "heapwright/sim/heap.hpp"
#include "heapwright/sim/result.hpp"
#include "heapwright/sim/settings.hpp"

namespace heapwright::sim {

/// Why a collection is wanted.
struct Demand {
  Cause cause{};
  Bytes size = 0;     ///< Of the allocation that waits, if one does.
  ThreadId thread{};  ///< The thread that waits.
  bool full = false;  ///< Free all that can be freed.
};

/// The optional calls that a collector wants. A run pays only for those.
struct Hooks {
  bool steps = false;     ///< `step`.
  bool stores = false;    ///< `on_store`.
  bool roots = false;     ///< `on_root_add` and `on_root_drop`.
  bool loads = false;     ///< `on_load`. The trace must have loads.
  bool requests = false;  ///< `on_request_begin`, `on_request_end` and `after_requests`.
  bool events = false;    ///< `on_event`.
};

/// Decides where objects go and when they are freed.
///
/// Roots are complete only at an allocation, so objects may be freed or moved only in `step`, `allocate`,
/// `after_requests` and `collect`. When `allocate` finds no room, `collect` is called and `allocate` is tried
/// again. If that collection was partial or a stall, a full one follows before the heap is declared to have
/// run out.
class Collector {
 public:
  explicit Collector(Heap& heap, Hooks hooks = {}) : heap_(heap), hooks_(hooks) {}
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;
  virtual ~Collector() = default;

  /// Gives a new object's address, or `kNoRoom`. The object exists only once it has an address.
  virtual Address allocate(Object& object, ThreadId thread) = 0;
  /// One pause. Says what it covered.
  virtual Scope collect(const Demand& demand) = 0;
  /// Asked after each collection, for its fragmentation.
  virtual FreeSpace free_space() = 0;

  /// The bytes that objects can fill at once, which the watermark is a share of.
  [[nodiscard]] virtual Bytes capacity() const { return heap_.size(); }
  /// Objects lie below this.
  [[nodiscard]] virtual Address address_limit() const { return heap_.size(); }

  /// Before each allocation, for work that goes on beside the program. True asks for a collection now.
  virtual bool step(const Object& /*object*/, ThreadId /*thread*/) { return false; }
  /// The write barrier: a strong slot of `holder`, which held `old_target`, now holds `target`.
  virtual void on_store(Object& /*holder*/, std::uint32_t /*slot*/, Object* /*old_target*/,
                        Object* /*target*/) {}
  /// The read barrier.
  virtual void on_load(Object& /*holder*/, std::uint32_t /*slot*/, ThreadId /*thread*/) {}
  /// After the change. Static fields are roots of the kind `kStatic`.
  virtual void on_root_add(Object& /*object*/, ThreadId /*thread*/, trace::RootKind /*kind*/) {}
  virtual void on_root_drop(Object& /*object*/) {}
  /// A request within another of the same thread is part of that one, and gets no calls.
  virtual void on_request_begin(ThreadId /*thread*/) {}
  virtual void on_request_end(ThreadId /*thread*/) {}
  /// At the first allocation after some requests have ended. True asks for a collection now.
  virtual bool after_requests() { return false; }
  /// Before an event takes effect. Only a type that `frees_reachable` is sure to get uses and calls.
  virtual void on_event(const trace::Event& /*event*/) {}
  [[nodiscard]] virtual std::optional<PoolUse> pool_use() const { return std::nullopt; }

  [[nodiscard]] const Hooks& hooks() const { return hooks_; }

 protected:
  Heap& heap_;

 private:
  Hooks hooks_;
};

struct CollectorType {
  std::string_view name;
  std::string_view summary;  ///< One line, for people.
  std::unique_ptr<Collector> (*make)(Heap&, Settings&);
  /// It frees what will not be used, reachable or not. The program may still copy a reference to such an
  /// object, which then counts as null.
  bool frees_reachable = false;
};

/// The type of a class whose constructor takes the heap and the settings.
template <typename Class>
constexpr CollectorType collector_type(std::string_view name, std::string_view summary) {
  return {name, summary, [](Heap& heap, Settings& settings) -> std::unique_ptr<Collector> {
            return std::make_unique<Class>(heap, settings);
          }};
}

}  // namespace heapwright::sim
