#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <memory>
#include <vector>

#include "heapwright/base/id_map.hpp"
#include "heapwright/base/random.hpp"
#include "heapwright/dist/result.hpp"
#include "heapwright/dist/subject.hpp"

namespace heapwright::dist {

/// Where the program makes a cut.
struct Moment {
  std::uint64_t objects = 0;  ///< Allocated so far.
  Census live;                ///< For measuring only: no decision of the collector's may rest on it.
};

/// What a thread does next, on the node where it is placed.
struct Step {
  enum class Op : std::uint8_t {
    kAllocate,  ///< `object`, with `size` bytes and `count` slots.
    kLoad,      ///< `object`[`slot`].
    kStore,     ///< `object`[`slot`] = `target`.
    kCopy,      ///< `count` slots from `target`[`index`] to `object`[`slot`].
    kAccess,    ///< Touches `object`, but no strong reference.
    kRootAdd,
    kRootDrop,
    // These have a `Moment`.
    kFlip,    ///< Starts a cycle.
    kWave,    ///< One of the beats between flips.
    kFinish,  ///< The program is over. Starts the closing cycle.
    kStop,    ///< Waits for that.
  };

  Op op{};
  NodeId node = 0;
  std::uint32_t slot = 0;
  std::uint32_t index = 0;
  std::uint32_t count = 0;
  Ref object;
  Ref target;
  Bytes size = 0;
};

/// The cuts of a run, spread evenly over its allocations.
class Schedule {
 public:
  Schedule(std::uint64_t objects, std::uint32_t cycles);

  /// From one flip to the next.
  [[nodiscard]] std::uint32_t beats() const { return beats_; }
  /// How many objects are allocated before that cut, counting from 1. The one after the last is never due.
  [[nodiscard]] std::uint64_t due(std::uint64_t cut) const;

 private:
  std::uint64_t objects_;
  std::uint64_t periods_;
  std::uint32_t beats_;
};

/// Some consecutive steps. One thread may fill it while another reads its neighbour, so it has a cache line.
struct alignas(64) Stretch {
  std::vector<Step> steps;
  std::vector<Moment> moments;
  double fraction = 0;  ///< Of the program, at its end.
  bool is_last = false;
};

/// Turns a trace's events into steps: threads and objects are placed, and cuts are put in. It knows where
/// each live object is, but nothing of what it holds.
class Translator {
 public:
  Translator(const Subject& subject, const Options& options);

  /// Replaces it with the next one.
  void fill(Stretch& stretch);
  [[nodiscard]] const Schedule& schedule() const { return schedule_; }

 private:
  struct Entry {
    std::uint64_t size : 48 = 0;
    std::uint64_t home : 14 = 0;
    std::uint64_t alive : 1 = 0;
    std::uint64_t has_weak_slots : 1 = 0;
  };

  void translate_batch();
  void translate(const trace::Event& event);
  void allocate(const trace::Event& event);
  void copy(const trace::Event& event);
  void cut(Step::Op op);
  void finish();
  void add(const Step& step);
  [[nodiscard]] Ref find(const trace::Event& event, ObjectId id) const;
  [[nodiscard]] bool is_weak(ObjectId holder, std::uint32_t slot) const;

  const Options& options_;
  const std::uint64_t last_object_;
  std::unique_ptr<trace::Source> source_;
  Schedule schedule_;
  Random placement_;
  IdMap<Entry> directory_;
  boost::unordered_flat_map<std::uint64_t, ClassId> weak_holders_;
  std::vector<bool> weak_classes_;
  Moment now_;
  std::uint64_t cuts_ = 0;
  std::uint64_t next_cut_;
  ThreadId thread_{};
  NodeId node_ = 0;
  Stretch* stretch_ = nullptr;  // Being filled.
};

}  // namespace heapwright::dist
