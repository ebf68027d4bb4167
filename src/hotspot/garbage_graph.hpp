#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <functional>
#include <vector>

#include "heapwright/base/id_map.hpp"
#include "heapwright/hotspot/workload.hpp"

namespace heapwright::hotspot {

/// Follows a trace's objects to their deaths, and finds each one's *keeper*: of the dead objects that lead to
/// it, the one most likely to have been promoted. Keepers are known only to a tick of the clock, so that a
/// dead structure or a long queue needs few of them.
class GarbageGraph {
 public:
  struct Keeper {
    std::uint32_t birth = UINT32_MAX;
    std::uint32_t death = 0;
    std::uint32_t eldest = UINT32_MAX;  ///< The earliest birth along the chain of keepers.
    SampleId next = kNoSample;

    explicit operator bool() const { return birth != UINT32_MAX; }
  };
  struct Object {
    Bytes birth = 0;
    Bytes size = 0;
    SiteId site{};
    bool stored = false;  ///< Into the heap, soon after its birth.
    bool dying = false;
    Keeper keeper;
    boost::container::small_vector<ObjectId, 3> slots;
  };
  /// Told of each object once: at its death, or with `kNever` at the end.
  using Undertaker = std::function<void(const Object&, Bytes death)>;

  /// Keepers are added to `samples`.
  GarbageGraph(const trace::Source& source, Bytes tick, std::vector<Sample>& samples, Undertaker undertaker);

  void apply(const trace::Event& event);
  void finish();
  /// The sample that stands for `keeper`, if it is one.
  SampleId sample_of(const Keeper& keeper);
  [[nodiscard]] Bytes clock() const { return clock_; }

 private:
  Object* find(ObjectId id) const { return objects_.get(raw(id)); }
  Object& named_by(const trace::Event& event, ObjectId id) const;
  void allocate(const trace::Event& event);
  void store(const trace::Event& event);
  void copy(const trace::Event& event);
  void note_stored(ObjectId id);
  void bury();
  void bury_from(ObjectId eldest);
  Keeper keeper_for_children(const Object& dead);
  [[nodiscard]] std::uint32_t tick_of(Bytes clock) const {
    return static_cast<std::uint32_t>(clock >> shift_);
  }

  const trace::Source& source_;
  const int shift_;
  std::vector<Sample>& samples_;
  const Undertaker undertaker_;
  Bytes clock_ = 0;
  ObjectId newest_{};
  IdMap<Object*> objects_;
  std::deque<Object> pool_;
  std::vector<Object*> spare_;
  std::vector<ObjectId> dying_;
  std::vector<Object*> pending_;
  boost::unordered_flat_map<std::pair<std::uint64_t, SampleId>, SampleId> keepers_;
};

}  // namespace heapwright::hotspot
