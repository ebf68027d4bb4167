#pragma once

#include <memory>
#include <span>
#include <vector>

#include "heapwright/sim/collector.hpp"
#include "heapwright/sim/object_store.hpp"
#include "heapwright/sim/request_meter.hpp"

namespace heapwright::sim {

/// Plays the program's part: it applies a trace's events to the heap, and calls on the collector.
class Engine {
 public:
  Engine(const trace::Opener& open, const CollectorType& type, const Options& options,
         std::span<Listener* const> listeners);

  /// Once. The timeline and the occupancy map are left to listeners.
  Result run(const Progress& progress);

  // The steps of `run`, for a caller that reads the source itself.
  void begin();
  /// The source's current batch. False once the run has failed, and then only `finish` may follow.
  bool feed(std::span<const trace::Event> batch);
  Result finish();

  /// What such an engine reads, besides requests and what a read barrier needs.
  static trace::Parts parts_for(const CollectorType& type, std::span<Listener* const> listeners);

 private:
  /// What an allocation needs to know of its site's class.
  struct Shape {
    bool has_slots = true;
    bool has_weak_slots = false;
  };

  void start(trace::Parts parts);
  void note(const Violation& violation, std::string_view place);
  bool replay(std::span<const trace::Event> batch);
  bool allocate(const trace::Event& event);
  Address collect_and_allocate(Object& object, ThreadId thread);
  Scope collect(const Demand& demand);
  void mark_request(const trace::Event& event);
  void after_requests();
  [[nodiscard]] Effort effort() const;
  double take_pauses();
  void sample();

  Object& object_of(const trace::Event& event, ObjectId id);
  /// For a reference that is only copied or dropped.
  Object* referent(const trace::Event& event, ObjectId id);
  Object* target_of(const trace::Event& event);
  void check_slots(const trace::Event& event, const Object& object, std::uint32_t first, std::uint32_t count);
  [[nodiscard]] bool is_weak(const Object& object, std::uint32_t slot) const;
  void write(Object& holder, std::uint32_t slot, Object* target);
  void store(const trace::Event& event);
  void copy(const trace::Event& event);
  void store_static(const trace::Event& event);
  void add_root(Object& object, ThreadId thread, trace::RootKind kind);
  void drop_root(const trace::Event& event, Object& object);
  void access(const trace::Event& event);
  void touch_static(StaticId field, bool write);

  const trace::Opener& open_;
  const CollectorType& type_;
  const Options& options_;
  std::span<Listener* const> listeners_;
  std::vector<Listener*> event_listeners_;
  Result result_;

  std::unique_ptr<trace::Source> source_;
  ObjectStore store_;
  std::unique_ptr<Heap> heap_;
  std::unique_ptr<Collector> collector_;
  Hooks hooks_;
  std::vector<Shape> shapes_;      // By site.
  std::vector<ObjectId> statics_;  // By field.

  const trace::Event* event_ = nullptr;  // The one being replayed, if a listener watches events.
  Bytes watermark_ = ~Bytes{0};
  Bytes trigger_ = ~Bytes{0};  // The watermark, unless the last collection left the heap above it.
  Bytes next_sample_ = 0;
  Work paused_;    // All that was done in pauses.
  Work reported_;  // All that was done up to the end of the last collection.
  std::uint64_t pauses_taken_ = 0;
  RequestMeter requests_;
};

}  // namespace heapwright::sim
