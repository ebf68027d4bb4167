#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "heapwright/sim/listener.hpp"
#include "heapwright/sim/object.hpp"
#include "heapwright/sim/root_set.hpp"
#include "heapwright/trace/source.hpp"

namespace heapwright::sim {

class ObjectStore;

/// The objects and roots of a simulation. A collector works on them through these calls, which count its work
/// and tell the listeners.
class Heap {
 public:
  Heap(const trace::Source& source, ObjectStore& store, Bytes size, std::span<Listener* const> listeners);

  [[nodiscard]] const trace::Header& header() const { return source_.header(); }
  [[nodiscard]] const trace::Catalog& catalog() const { return source_.catalog(); }
  /// All the memory that the collector may use.
  [[nodiscard]] Bytes size() const { return size_; }
  /// The bytes allocated so far.
  [[nodiscard]] Bytes clock() const { return clock_; }
  /// The bytes of all objects not yet freed.
  [[nodiscard]] Bytes used() const { return clock_ - work_.bytes_freed; }
  /// All objects not yet freed, for a collector that keeps no list of its own.
  [[nodiscard]] std::vector<Object*> objects() const;
  /// Null if it was freed.
  [[nodiscard]] Object* find(ObjectId id) const;

  /// Calls `visit` once with each rooted object.
  template <typename Visit>
  void scan_roots(Visit&& visit) {
    work_.roots_scanned += roots_.entries().size();
    for (const RootSet::Entry& root : roots_.entries()) visit(*root.object);
  }

  /// Calls `visit` with the target of each slot that has one, of the `count` slots from `first`.
  template <typename Visit>
  void scan(const Object& object, std::size_t first, std::size_t count, Visit&& visit) {
    work_.slots_scanned += count;
    if (touched()) touch_slots(object, first, count, Actor::kCollector, false);
    for (Object* target : object.slots().subspan(first, count)) {
      if (target != nullptr) visit(*target);
    }
  }
  template <typename Visit>
  void scan(const Object& object, Visit&& visit) {
    scan(object, 0, object.slots().size(), visit);
  }

  /// Marks an object. False if it was marked already.
  bool mark(Object& object) {
    touch_header(object, !object.marked_);
    if (object.marked_) return false;
    object.marked_ = true;
    count_marked(object);
    return true;
  }
  /// For a trace that knows what it has reached without the mark bit.
  void count_marked(const Object& object) {
    ++work_.objects_marked;
    work_.bytes_marked += object.size();
  }
  void count_repeated_visit() { ++work_.repeated_visits; }
  void count_swept(const Object& object) {
    ++work_.objects_swept;
    touch_header(object, false);
  }
  void count_promoted(const Object& object) {
    ++work_.objects_promoted;
    work_.bytes_promoted += object.size();
  }
  void count_root() { ++work_.roots_scanned; }
  void count_card() { ++work_.cards_scanned; }
  /// A barrier ran. Gives back `hit`: whether it has something to record.
  bool count_barrier(bool hit) {
    ++work_.barrier_checks;
    work_.barrier_hits += hit ? 1 : 0;
    return hit;
  }
  /// Shows listeners any other access to a header, such as to a reference count.
  void touch_header(const Object& object, bool write) {
    if (touched()) touch(object, 0, kHeaderBytes, Actor::kCollector, write);
  }

  /// Copies an object to free memory, which may overlap its own. A move to where it is costs nothing.
  void move(Object& object, Address to);
  /// Ends an object's record. Its memory is the collector's to reuse.
  void free(Object& object);
  /// For a collector that frees reachable objects, which must first cut every link to them.
  static void clear(Object& holder, std::size_t slot) { holder.writable_slots()[slot] = nullptr; }
  void clear_roots(Object& object) { roots_.drop_all(object); }

  /// Stops the program for `work`. A collection is a pause already.
  void pause(const std::function<void()>& work);
  /// Within a pause, does `work` that a real collector would leave until the program runs again.
  void concurrently(const std::function<void()>& work);

 private:
  friend class Engine;

  static constexpr Bytes kHeaderBytes = 8;

  [[nodiscard]] bool touched() const { return !touch_listeners_.empty(); }
  void touch(const Touch& touch);
  /// Keeps the access inside the object, whose layout may be a guess.
  void touch(const Object& object, Bytes offset, Bytes size, Actor actor, bool write);
  void touch_slots(const Object& object, std::size_t first, std::size_t count, Actor actor, bool write);

  const trace::Source& source_;
  ObjectStore& store_;
  Bytes size_;
  Bytes clock_ = 0;
  RootSet roots_;
  Work work_;
  Work deferred_;             // By `concurrently`, in the current pause.
  std::vector<Work> pauses_;  // The engine takes them.
  std::vector<Listener*> object_listeners_;
  std::vector<Listener*> touch_listeners_;
};

}  // namespace heapwright::sim
