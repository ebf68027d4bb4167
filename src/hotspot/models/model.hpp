#pragma once

#include <span>
#include <vector>

#include "heapwright/hotspot/prediction.hpp"

namespace heapwright::hotspot {

struct Setup {
  const Workload& workload;
  const Config& config;
  CollectorCosts costs;
  Trial trial;
};

Prediction run_serial(const Setup& setup);
Prediction run_parallel(const Setup& setup);
Prediction run_g1(const Setup& setup);

using Samples = std::vector<SampleId>;

/// Threads allocate small objects in buffers (TLABs), which are sized to leave 1% of eden unused.
constexpr Bytes with_waste(Bytes bytes) { return bytes + bytes / 99; }
constexpr Bytes usable(Bytes room) { return room - room / 100; }

/// What the three collectors share: the program's allocation, who survives a young collection, and tenuring.
class Model {
 public:
  explicit Model(const Setup& setup);
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  virtual ~Model() = default;

  Prediction run();

 protected:
  enum class Place : std::uint8_t { kNowhere, kEden, kSurvivor, kOld };

  struct Volume {
    double objects = 0;
    Bytes bytes = 0;
  };
  /// Where the survivors of a young collection are bound.
  struct Destinations {
    Samples staying;
    Samples tenured;
    bool overflow = false;  ///< Small ones are tenured for want of room. Large ones do not count.
  };

  /// Finds room for up to `wanted` bytes of small objects, collecting if it must. Zero means out of memory.
  virtual Bytes allocate_small(Bytes wanted) = 0;
  virtual bool allocate_large(SampleId id) = 0;
  virtual void collect_explicitly() = 0;
  [[nodiscard]] virtual Bytes used() const = 0;
  [[nodiscard]] virtual Bytes capacity() const = 0;

  [[nodiscard]] const Sample& sample(SampleId id) const { return workload_.samples[id]; }
  [[nodiscard]] Place place(SampleId id) const { return states_[id].place; }
  void move(SampleId id, Place place) { states_[id].place = place; }
  [[nodiscard]] bool alive(SampleId id) const { return sample(id).death > clock_; }
  [[nodiscard]] Volume volume(std::span<const SampleId> ids) const;

  /// Puts the small objects born since the last call in eden, and appends them to `ids`.
  void admit(Samples& ids);
  /// Removes from `ids` what a young collection frees: the dead that no old object leads to.
  void reap(Samples& ids);
  /// Removes all the dead, as a full collection does.
  void sweep(Samples& ids);
  [[nodiscard]] Destinations sort_survivors(const Samples& survivors, unsigned threshold, Bytes room) const;
  void copy_to_survivor(SampleId id);
  void promote(SampleId id);
  /// The lowest age at which the survivors pass `TargetSurvivorRatio` of their space.
  [[nodiscard]] unsigned tenuring_threshold(const Samples& survivors, Bytes capacity) const;
  /// Whether a sample is among the first `share` that a collector copies. Its order is taken to be unrelated
  /// to that of allocation.
  [[nodiscard]] bool comes_early(SampleId id, double share) const;

  /// The time since the start, pauses included.
  [[nodiscard]] double now_ms() const { return mutator_ms() + result_.pause_total_ms; }
  [[nodiscard]] double mutator_ms() const;
  [[nodiscard]] double full_pause_ms(const Volume& live, Bytes before) const;
  void add_pause(double ms);
  void log(PauseKind kind, Bytes before, double pause_ms);

  const Workload& workload_;
  const Config& config_;
  const CollectorCosts costs_;
  Bytes clock_ = 0;
  Prediction result_;

 private:
  struct State {
    Place place = Place::kNowhere;
    std::uint8_t age = 0;
    bool kept = false;  // Through the collection now in `reap`.
  };

  bool advance_to(Bytes clock);
  bool goes_on();
  bool is_kept(SampleId id);

  const Trial trial_;
  std::vector<State> states_;
  SampleId unborn_ = 0;
  std::size_t next_explicit_ = 0;
  Samples chain_;
};

}  // namespace heapwright::hotspot
