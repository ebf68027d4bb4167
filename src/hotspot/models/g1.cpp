// After `G1CollectedHeap`, `G1CollectionSet`, `G1ConcurrentMark` and `G1FullCollector`.

#include <algorithm>
#include <deque>
#include <numeric>
#include <utility>

#include "heapwright/hotspot/models/g1_policy.hpp"
#include "heapwright/hotspot/models/g1_regions.hpp"

namespace heapwright::hotspot {
namespace {

using Kind = Region::Kind;
using Indexes = std::vector<std::size_t>;

constexpr double kPlabWaste = 1.1;          // That G1 allows for when it reckons the room for survivors.
constexpr std::size_t kMaxOldPercent = 10;  // Of the heap, in one mixed collection.
constexpr Bytes kDensePercent = 95;    // A full collection leaves a region that is fuller than this alone.
constexpr double kMarkingShare = 0.6;  // Of a concurrent cycle. The rest rebuilds remembered sets.

class G1 final : public Model {
 public:
  explicit G1(const Setup& setup) : Model(setup), regions_(config_), policy_(config_, costs_.young.fixed_ms) {
    choose_young_length();
  }

 private:
  enum class Phase : std::uint8_t { kYoung, kMarking, kRebuilding, kBeforeMixed, kMixed };

  [[nodiscard]] Bytes used() const override { return regions_.used(); }
  [[nodiscard]] Bytes capacity() const override { return regions_.committed() * size_; }
  [[nodiscard]] std::size_t young_length() const { return eden_.size() + survivors_.size(); }
  [[nodiscard]] Bytes eden_room() const { return eden_.empty() ? 0 : size_ - regions_[eden_.back()].used; }

  // Allocation.

  Bytes allocate_small(Bytes wanted) override {
    if (retained_room_ > 0) {
      const Bytes granted = std::min(wanted, retained_room_);
      retained_room_ -= granted;
      return granted;
    }
    if (eden_room() == 0 && !extend_eden()) return 0;
    const Bytes granted = std::min(wanted, usable(eden_room()));
    regions_[eden_.back()].used +=
        granted == wanted ? std::min(eden_room(), with_waste(granted)) : eden_room();
    return granted;
  }

  bool allocate_large(SampleId id) override {
    const Bytes bytes = sample(id).bytes;
    if (bytes > size_ / 2) return allocate_humongous(id);
    if (bytes > eden_room()) {
      // The rest of the region is kept for smaller objects.
      retained_room_ = std::max(retained_room_, eden_room());
      if (!eden_.empty()) regions_[eden_.back()].used = size_;
      if (!extend_eden()) return false;
    }
    regions_[eden_.back()].used += bytes;
    regions_[eden_.back()].objects.push_back(id);
    move(id, Place::kEden);
    return true;
  }

  bool extend_eden() {
    catch_up();
    if (young_length() >= young_target_ || regions_.free() == 0 || evacuation_may_fail(1)) {
      collect_young(false);
      if (!after_full_collections([&] { return regions_.available() > 0; })) return false;
    }
    eden_.push_back(regions_.take(Kind::kEden));
    return true;
  }

  bool allocate_humongous(SampleId id) {
    const Bytes bytes = sample(id).bytes;
    catch_up();
    if (needs_marking(bytes)) collect_young(true);
    std::optional<std::size_t> first;
    const auto attempt = [&] { return (first = regions_.take_humongous(bytes)).has_value(); };
    if (evacuation_may_fail(regions_.length_of(bytes)) || !attempt()) {
      collect_young(false);
      if (!after_full_collections(attempt)) return false;
    }
    regions_[*first].objects = {id};
    move(id, Place::kOld);
    ++result_.humongous_objects;
    return true;
  }

  template <typename Attempt>
  bool after_full_collections(Attempt attempt) {
    for (const bool last_ditch : {false, true}) {
      if (attempt()) return true;
      collect_fully(last_ditch);
    }
    return attempt();
  }

  /// JDK 17 collects early if the survivors that it expects would not fit.
  [[nodiscard]] bool evacuation_may_fail(std::size_t request) const {
    if (config_.jdk > 17 || (young_length() == 0 && candidates_.empty()) || request > regions_.free())
      return false;
    const auto length = [&](double bytes) {
      return regions_.length_of(static_cast<Bytes>(bytes * kPlabWaste));
    };
    Bytes old = 0;
    for (std::size_t i = 0; i < std::min(least_old_, candidates_.size()); ++i)
      old += regions_[candidates_[i]].live;
    return length(policy_.expected_survivors(eden_.size() + 1, survivor_bytes_)) +
               length(static_cast<double>(old)) >
           regions_.free() - request;
  }

  void collect_explicitly() override {
    catch_up();
    if (!config_.explicit_gc_invokes_concurrent) return collect_fully(false);
    finish_cycle();
    end_mixed_phase();
    marking_is_due_ = true;
    collect_young(false);
    finish_cycle();
  }

  // Young and mixed collections.

  void collect_young(bool for_humongous) {
    const Bytes before = used();
    const bool starts_marking = phase_ == Phase::kYoung && (marking_is_due_ || for_humongous);
    const bool mixed = phase_ == Phase::kMixed;
    if (mixed && marking_began_)
      policy_.learn_marking_time(mutator_ms() - *std::exchange(marking_began_, std::nullopt));

    const Volume copied = evacuate(choose_old_regions(mixed));
    reclaim_humongous();
    const double pause_ms = costs_.young.ms(copied.objects, copied.bytes);
    const double end_ms = now_ms() + pause_ms;
    policy_.learn_pause(pause_ms, copied.bytes);
    const Bytes old = old_size();
    if (!mixed) policy_.learn_old_growth(old - std::min(old, last_old_size_), mutator_ms() - last_pause_at_);

    if (phase_ == Phase::kBeforeMixed) phase_ = Phase::kMixed;
    if (mixed && candidates_.empty()) end_mixed_phase();
    // A cycle that a humongous object began is undone if the pause freed enough.
    if (starts_marking && (!for_humongous || needs_marking(0))) start_marking();
    marking_is_due_ = !starts_marking && needs_marking(0);
    choose_young_length();
    regions_.commit(regions_.committed() + policy_.expansion(regions_.committed(), pause_ms, end_ms));
    log(mixed ? PauseKind::kMixed : PauseKind::kMinor, before, pause_ms);
  }

  Indexes choose_old_regions(bool mixed) {
    Indexes chosen = std::exchange(failed_, {});
    const std::size_t most = std::max(least_old_, (regions_.committed() * kMaxOldPercent + 99) / 100);
    double expected = policy_.expected_survivors(eden_.size(), survivor_bytes_);
    for (std::size_t count = 0; mixed && count < most && !candidates_.empty(); ++count) {
      expected += static_cast<double>(regions_[candidates_.front()].live);
      const bool in_time =
          !config_.fixed_young() && policy_.expected_pause_ms(expected) <= *config_.max_pause_ms;
      if (count >= least_old_ && !in_time) break;
      chosen.push_back(candidates_.front());
      candidates_.pop_front();
    }
    return chosen;
  }

  Volume evacuate(const Indexes& old_regions) {
    Samples young;
    std::vector<Bytes> survived;
    for (const Indexes* space : {&eden_, &survivors_}) {
      for (const std::size_t index : *space) {
        Samples& objects = regions_[index].objects;
        reap(objects);
        if (space == &eden_) survived.push_back(volume(objects).bytes);
        young.insert(young.end(), objects.begin(), objects.end());
      }
    }
    policy_.learn_survival(survived);
    if (survivor_bytes_ > 0) {
      const Bytes again = volume(young).bytes - std::reduce(survived.begin(), survived.end());
      policy_.learn_survivor_survival(static_cast<double>(again) /
                                      static_cast<double>(survivors_.size() * size_));
    }
    const std::size_t max_survivors = (young_target_ + config_.survivor_ratio - 1) / config_.survivor_ratio;
    Destinations sorted = sort_survivors(young, tenuring_threshold(aged_, max_survivors * size_),
                                         std::min(max_survivors, regions_.available()) * size_);
    for (const std::size_t index : old_regions) {
      Samples& objects = regions_[index].objects;
      reap(objects);
      sorted.tenured.insert(sorted.tenured.end(), objects.begin(), objects.end());
    }
    const Volume staying = volume(sorted.staying);
    const Volume tenured = volume(sorted.tenured);

    Indexes collected = old_regions;
    for (Indexes* space : {&eden_, &survivors_})
      collected.insert(collected.end(), space->begin(), space->end());
    forget_young();
    const std::size_t for_old =
        regions_.available() - std::min(regions_.available(), regions_.length_of(staying.bytes));
    const Bytes room = for_old * size_ + (old_region_ ? size_ - regions_[*old_region_].used : 0);
    const double share =
        tenured.bytes > room ? static_cast<double>(room) / static_cast<double>(tenured.bytes) : 1;

    Samples stranded;
    std::optional<std::size_t> survivor_region;
    for (const SampleId id : sorted.staying) {
      if (!append(survivor_region, Kind::kSurvivor, id)) {
        stranded.push_back(id);
        continue;
      }
      copy_to_survivor(id);
      aged_.push_back(id);
      survivor_bytes_ += sample(id).bytes;
    }
    for (const SampleId id : sorted.tenured) {
      if (!comes_early(id, share) || !append(old_region_, Kind::kOld, id)) stranded.push_back(id);
      promote(id);
    }
    release(collected, stranded);
    return {staying.objects + tenured.objects, staying.bytes + tenured.bytes};
  }

  /// Adds an object to the region being filled, or to a new one if there is any.
  bool append(std::optional<std::size_t>& current, Kind kind, SampleId id) {
    const Bytes bytes = std::min(sample(id).bytes, size_);
    if (!current || regions_[*current].used + bytes > size_) {
      if (regions_.available() == 0) return false;
      current = regions_.take(kind);
      if (kind == Kind::kSurvivor) survivors_.push_back(*current);
    }
    regions_[*current].used += bytes;
    regions_[*current].objects.push_back(id);
    return true;
  }

  /// A region from which some object could not be moved becomes old where it is.
  void release(const Indexes& collected, Samples& stranded) {
    std::ranges::sort(stranded);
    if (!stranded.empty()) ++result_.promotion_failures;
    for (const std::size_t index : collected) {
      Region& region = regions_[index];
      std::erase_if(region.objects, [&](SampleId id) { return !std::ranges::binary_search(stranded, id); });
      region.live = volume(region.objects).bytes;
      for (const SampleId id : region.objects) promote(id);
      if (region.live == 0) {
        regions_.release(index);
        continue;
      }
      region.kind = Kind::kOld;
      region.marked_count = 0;
      // Since JDK 22, the next pause tries it again.
      if (config_.jdk >= 22 && is_sparse(region)) failed_.push_back(index);
    }
  }

  /// A dead array of primitives needs no marking, unless an old object still points at it.
  void reclaim_humongous() {
    for (const std::size_t index : regions_.of_kind(Kind::kHumongous)) {
      Samples& object = regions_[index].objects;
      if (sample(object[0]).primitive_array) reap(object);
      if (object.empty()) regions_.release(index);
    }
  }

  void forget_young() {
    eden_.clear();
    survivors_.clear();
    aged_.clear();
    survivor_bytes_ = retained_room_ = 0;
  }

  void choose_young_length() {
    young_target_ = policy_.choose_young_length(
        {regions_.committed(), regions_.free(), survivors_.size(), survivor_bytes_}, phase_ == Phase::kMixed);
    last_old_size_ = old_size();
    last_pause_at_ = mutator_ms();
  }

  // The concurrent cycle.

  [[nodiscard]] Bytes old_size() const { return (regions_.occupied() - young_length()) * size_; }
  [[nodiscard]] bool needs_marking(Bytes request) const {
    return phase_ == Phase::kYoung && old_size() + request > policy_.marking_threshold(regions_.committed());
  }
  [[nodiscard]] bool is_sparse(const Region& region) const {
    return region.live < size_ * config_.mixed_live_threshold_percent / 100;
  }

  void start_marking() {
    Volume live;
    for (std::size_t index = 0; index < regions_.count(); ++index) {
      Region& region = regions_[index];
      region.marked_count = region.kind == Kind::kSurvivor ? 0 : region.objects.size();
      for (const SampleId id : region.objects) {
        live.objects += alive(id) ? sample(id).objects : 0;
        live.bytes += alive(id) ? sample(id).bytes : 0;
      }
    }
    const double cycle_ms = costs_.cycle.ms(live.objects, live.bytes);
    // Marking stands still during pauses, so it is timed by the program's clock.
    marking_began_ = mutator_ms();
    remark_at_ = *marking_began_ + kMarkingShare * cycle_ms;
    cleanup_at_ = *marking_began_ + cycle_ms;
    snapshot_clock_ = clock_;
    phase_ = Phase::kMarking;
    ++result_.concurrent_cycles;
  }

  /// Brings eden's objects and the concurrent cycle up to the clock.
  void catch_up() {
    if (!eden_.empty()) admit(regions_[eden_.back()].objects);
    if (phase_ == Phase::kMarking && mutator_ms() >= remark_at_) remark();
    if (phase_ == Phase::kRebuilding && mutator_ms() >= cleanup_at_) clean_up();
  }

  void finish_cycle() {
    if (phase_ == Phase::kMarking) remark();
    if (phase_ == Phase::kRebuilding) clean_up();
  }

  void remark() {
    for (std::size_t index = 0; index < regions_.count(); ++index) {
      Region& region = regions_[index];
      if (region.kind != Kind::kOld && region.kind != Kind::kHumongous) continue;
      for (std::size_t i = 0; i < region.marked_count; ++i) {
        if (sample(region.objects[i]).death <= snapshot_clock_) move(region.objects[i], Place::kNowhere);
      }
      std::erase_if(region.objects, [&](SampleId id) { return place(id) == Place::kNowhere; });
      region.live = volume(region.objects).bytes;
      if (std::ranges::count(failed_, index) > 0 || old_region_ == index) continue;
      if (region.live == 0) {
        regions_.release(index);
      } else if (region.kind == Kind::kOld && region.marked_count > 0 && is_sparse(region)) {
        candidates_found_.push_back(index);
      }
    }
    resize_heap();
    add_pause(costs_.young.fixed_ms);
    phase_ = Phase::kRebuilding;
  }

  /// The emptiest regions come first. The fullest are dropped while their garbage is within what may be
  /// wasted.
  void clean_up() {
    Indexes found = std::exchange(candidates_found_, {});
    std::ranges::stable_sort(found, {}, [&](std::size_t index) { return regions_[index].live; });
    const auto least = [&] {
      return (found.size() + config_.mixed_count_target - 1) / config_.mixed_count_target;
    };
    Bytes wasted = 0;
    for (const std::size_t keep = least(); found.size() > keep; found.pop_back()) {
      wasted += size_ - regions_[found.back()].live;
      if (wasted > capacity() * config_.heap_waste_percent / 100) break;
    }
    least_old_ = least();
    candidates_.assign(found.begin(), found.end());
    phase_ = Phase::kBeforeMixed;
    if (candidates_.empty()) end_mixed_phase();
  }

  void end_mixed_phase() {
    phase_ = Phase::kYoung;
    candidates_.clear();
    candidates_found_.clear();
    marking_began_.reset();
  }

  // Full collections.

  void collect_fully(bool last_ditch) {
    const Bytes before = used();
    Samples moving;
    std::vector<SampleId> humongous;
    Volume live;
    for (std::size_t index = 0; index < regions_.count(); ++index) {
      Region& region = regions_[index];
      if (region.kind == Kind::kFree || region.kind == Kind::kContinued || region.kind == Kind::kArchive)
        continue;
      sweep(region.objects);
      for (const SampleId id : region.objects) move(id, Place::kOld);
      const Volume own = volume(region.objects);
      live = {live.objects + own.objects, live.bytes + own.bytes};
      if (region.kind == Kind::kHumongous) {
        // Since JDK 21, the last attempt moves these too.
        if (!region.objects.empty() && !(last_ditch && config_.jdk >= 21)) continue;
        humongous.insert(humongous.end(), region.objects.begin(), region.objects.end());
      } else if (!last_ditch && own.bytes > size_ * kDensePercent / 100) {
        region.kind = Kind::kOld;
        continue;
      } else {
        moving.insert(moving.end(), region.objects.begin(), region.objects.end());
      }
      regions_.release(index);
    }
    for (const SampleId id : humongous) regions_[*regions_.take_humongous(sample(id).bytes)].objects = {id};
    forget_young();
    failed_.clear();
    old_region_.reset();
    for (const SampleId id : moving) {
      if (!append(old_region_, Kind::kOld, id)) result_.outcome = Outcome::kOutOfMemory;
    }
    old_region_.reset();
    end_mixed_phase();
    resize_heap();
    marking_is_due_ = needs_marking(0);
    choose_young_length();
    log(PauseKind::kFull, before, full_pause_ms(live, before));
  }

  void resize_heap() {
    const auto with_free = [&](unsigned percent) {
      return percent < 100 ? (regions_.occupied() * 100 + 99 - percent) / (100 - percent) : regions_.count();
    };
    const std::size_t most =
        std::max(with_free(config_.max_heap_free_ratio), regions_.length_of(config_.min_heap));
    regions_.commit(std::clamp(regions_.committed(), with_free(config_.min_heap_free_ratio),
                               std::max(most, with_free(config_.min_heap_free_ratio))));
  }

  const Bytes size_ = config_.region_size;
  Regions regions_;
  G1Policy policy_;

  Indexes eden_;
  Indexes survivors_;
  Samples aged_;  // The objects in those.
  Bytes survivor_bytes_ = 0;
  Bytes retained_room_ = 0;
  std::size_t young_target_ = 0;
  std::optional<std::size_t> old_region_;  // That promotion is filling.
  Indexes failed_;
  Bytes last_old_size_ = 0;
  double last_pause_at_ = 0;

  Phase phase_ = Phase::kYoung;
  bool marking_is_due_ = false;
  std::optional<double> marking_began_;
  double remark_at_ = 0;
  double cleanup_at_ = 0;
  Bytes snapshot_clock_ = 0;
  Indexes candidates_found_;
  std::deque<std::size_t> candidates_;
  std::size_t least_old_ = 0;  // Of the candidates, in each mixed collection.
};

}  // namespace

Prediction run_g1(const Setup& setup) { return G1(setup).run(); }

}  // namespace heapwright::hotspot
