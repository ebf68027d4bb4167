#include "heapwright/profile/lives.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "heapwright/base/error.hpp"
#include "heapwright/base/id_map.hpp"

namespace heapwright::profile {
namespace {

using trace::Event;
using trace::Op;

/// Where each phase of a life starts and ends: `Phase` k runs from entry k to entry k + 1.
using Bounds = std::array<Bytes, kPhases.size() + 1>;

Bounds bounds_of(Bytes birth, Uses uses, Bytes death) {
  return uses.any() ? Bounds{birth, uses.first, uses.last, death, death}
                    : Bounds{birth, birth, birth, birth, death};
}

/// Adds up areas by spans of the clock, in constant time however many spans a life covers.
class Bands {
 public:
  explicit Bands(Bytes clock)
      : clock_(clock),
        shift_(std::bit_width(clock / Profile::kMaxBands)),
        areas_((clock >> shift_) + 1),
        steps_(areas_.size() + 1) {}

  [[nodiscard]] Bytes width() const { return Bytes{1} << shift_; }

  void add(Bytes size, const Bounds& bounds, const Waste& waste) {
    if (bounds.front() >> shift_ == bounds.back() >> shift_) {
      areas_[bounds.front() >> shift_] += waste;
      return;
    }
    for (const Phase phase : kPhases) {
      rise(phase, bounds[raw(phase)], size);
      rise(phase, bounds[raw(phase) + 1], -Area{size});
    }
  }

  [[nodiscard]] std::vector<Phases<Bytes>> averages() const {
    std::vector<Phases<Bytes>> bands;
    Waste level;
    for (std::size_t band = 0; band << shift_ < clock_; ++band) {
      level += steps_[band];
      const Bytes length = std::min(width(), clock_ - (band << shift_));
      Phases<Bytes>& bytes = bands.emplace_back();
      for (const Phase phase : kPhases)
        bytes[phase] = average(areas_[band][phase] + level[phase] * length, length);
    }
    return bands;
  }

 private:
  /// The level changes by `bytes` from `time` on. A fall wraps around, and the sums come out right.
  void rise(Phase phase, Bytes time, Area bytes) {
    const std::size_t band = time >> shift_;
    areas_[band][phase] += bytes * (std::min((band + 1) << shift_, clock_) - time);
    steps_[band + 1][phase] += bytes;
  }

  Bytes clock_;
  unsigned shift_;
  std::vector<Waste> areas_;
  std::vector<Waste> steps_;
};

/// Some times in order, and the last that the clock has reached.
class Times {
 public:
  explicit Times(std::vector<Bytes> times) : times_(std::move(times)) {}

  void advance(Bytes clock) {
    for (; reached_ < times_.size() && times_[reached_] <= clock; ++reached_) latest_ = times_[reached_];
  }
  /// Whether one has come since the clock was at `start`.
  [[nodiscard]] bool any_since(Bytes start) const { return latest_ > start; }
  [[nodiscard]] std::size_t count_until(Bytes time) const {
    return std::ranges::upper_bound(times_, time) - times_.begin();
  }

 private:
  std::vector<Bytes> times_;
  std::size_t reached_ = 0;
  Bytes latest_ = 0;
};

std::vector<Bytes> clocks_of(const std::vector<heap::Moment>& moments) {
  std::vector<Bytes> clocks(moments.size());
  std::ranges::transform(moments, clocks.begin(), &heap::Moment::clock);
  return clocks;
}

bool has_uses_of(const trace::Header& header, const trace::Class& type) {
  const auto in_name = [&](const std::string& text) { return type.name.find(text) != std::string::npos; };
  return header.has(trace::kHasUses) ||
         (type.kind == trace::ClassKind::kInstance && std::ranges::any_of(header.classes_with_uses, in_name));
}

bool ranks_before(const ObjectProfile& a, const ObjectProfile& b) {
  return a.waste.wasted() != b.waste.wasted() ? a.waste.wasted() > b.waste.wasted() : a.id < b.id;
}

class LifePass {
 public:
  LifePass(trace::Source& source, const heap::Summary& summary, const Options& options,
           std::span<const Bytes> snapshots)
      : source_(source),
        summary_(summary),
        options_(options),
        sites_(summary, options.filter),
        bands_(summary.total.allocated.bytes),
        moments_(clocks_of(summary.timeline)),
        snapshots_({snapshots.begin(), snapshots.end()}) {
    constexpr Bytes kLeastPartForTimeline = 1000;
    lives_.timelines.resize(summary.sites.size());
    for (std::size_t site = 0; site < summary.sites.size() && options.retention; ++site) {
      if (summary.sites[site].usage.live_at_peak.bytes > summary.peak.live_bytes / kLeastPartForTimeline) {
        lives_.timelines[site].resize(summary.timeline.size() + 1);
      }
    }
  }

  Lives run(const Progress& progress) {
    const bool is_large = summary_.total.live_at_peak.objects > kObjectsInCache;
    for (auto batch = source_.next(); !batch.empty(); batch = source_.next()) {
      for (std::size_t index = 0; index < batch.size(); ++index) {
        if (is_large && index + 2 * kLead < batch.size())
          prefetch(batch[index + kLead], batch[index + 2 * kLead]);
        take(batch[index]);
      }
      progress(source_.fraction());
    }
    snapshots_.advance(Uses::kNever);
    for (Slot slot = 1; slot < births_.size(); ++slot) {
      if (births_[slot].id != ObjectId::kNull) account(births_[slot], uses_[slot]);
    }
    lives_.catalog = source_.catalog();
    lives_.bands = bands_.averages();
    lives_.band_width = bands_.width();
    std::ranges::sort_heap(lives_.top_objects, ranks_before);
    std::ranges::sort(lives_.survivors, {}, &Survivor::id);
    for (auto& timeline : lives_.timelines) {
      for (std::size_t moment = 1; moment < timeline.size(); ++moment)
        timeline[moment] += timeline[moment - 1];
    }
    return std::move(lives_);
  }

 private:
  using Slot = std::uint32_t;

  struct Birth {
    ObjectId id{};
    Bytes clock = 0;
    Bytes size = 0;
    SiteId site{};
  };

  // Unless it is inlined, GCC takes it for a function without effects, and drops the call.
  [[gnu::always_inline]] void prefetch(const Event& near, const Event& far) const {
    slots_.prefetch(raw(far.object));
    const Slot slot = slots_.get(raw(near.object));
    __builtin_prefetch(&uses_[slot]);
    __builtin_prefetch(&births_[near.op == Op::kDeath ? slot : 0]);
  }

  void take(const Event& event) {
    constexpr unsigned kUsingOps = 1U << raw(Op::kStore) | 1U << raw(Op::kCopy) | 1U << raw(Op::kLoad) |
                                   1U << raw(Op::kUse) | 1U << raw(Op::kRead) | 1U << raw(Op::kWrite);
    if ((kUsingOps >> raw(event.op) & 1) != 0) {
      if ((event.flags & trace::kNotAUse) != 0) return;
      use(event, event.object);
      if (event.op == Op::kCopy) use(event, event.target());
    } else if (event.op == Op::kAllocate) {
      allocate(event);
    } else if (event.op == Op::kDeath) {
      bury(event);
    }
  }

  void use(const Event& event, ObjectId object) {
    const Slot slot = slots_.get(raw(object));
    if (slot == 0 && object != ObjectId::kNull) reject_dead(event, object);
    uses_[slot] = {std::min(uses_[slot].first, clock_), clock_};
  }

  void allocate(const Event& event) {
    clock_ += event.size();
    if (clock_ > summary_.total.allocated.bytes) source_.reject(event, "the file changed while it was read");
    moments_.advance(clock_);
    snapshots_.advance(clock_);
    if (raw(event.site()) >= lives_.tallies.size()) add_sites();
    if (spare_.empty()) {
      spare_.push_back(static_cast<Slot>(births_.size()));
      births_.emplace_back();
      uses_.emplace_back();
    }
    const Slot slot = slots_.insert(raw(event.object), spare_.back());
    spare_.pop_back();
    births_[slot] = {event.object, clock_, event.size(), event.site()};
    uses_[slot] = {};
  }

  void bury(const Event& event) {
    const Slot slot = slots_.get(raw(event.object));
    if (slot == 0) reject_dead(event, event.object);
    account(births_[slot], uses_[slot]);
    births_[slot].id = ObjectId::kNull;
    slots_.erase(raw(event.object));
    spare_.push_back(slot);
  }

  /// The object's life ends now.
  void account(const Birth& birth, Uses uses) {
    const Bytes start = birth.clock - birth.size;
    const bool has_uses = has_uses_[raw(birth.site)];
    if (snapshots_.any_since(start))
      lives_.survivors.push_back({birth.id, has_uses ? uses : Uses{0, Uses::kNever}});
    const SiteIndex site = lives_.site_indexes[raw(birth.site)];
    if (site == SiteTable::kLeftOut || !has_uses) return;
    Tally& tally = lives_.tallies[raw(birth.site)];
    tally.allocated += {1, birth.size};
    if (!uses.any()) tally.never_used += {1, birth.size};
    if (moments_.any_since(start)) add_to_timeline(birth, uses, site, tally);
    if (birth.clock == clock_) return;

    Bounds bounds = bounds_of(birth.clock, uses, clock_);
    if (options_.resolution > 1) {
      for (Bytes& time : bounds) time -= time % options_.resolution;
    }
    const auto area = [&](Phase phase) {
      return Area{birth.size} * (bounds[raw(phase) + 1] - bounds[raw(phase)]);
    };
    const Waste waste{area(Phase::kLag), area(Phase::kUse), area(Phase::kDrag), area(Phase::kUnused)};
    tally.waste += waste;
    bands_.add(birth.size, bounds, waste);
    if (waste.wasted() >= least_of_top_) rank(birth, uses, site, waste);
  }

  [[gnu::noinline]] void add_to_timeline(const Birth& birth, Uses uses, SiteIndex site, Tally& tally) {
    const Bytes start = birth.clock - birth.size;
    if (const Bytes peak = summary_.peak.clock; start < peak && peak <= clock_) {
      tally.at_peak[uses.phase_at(peak, birth.clock)] += birth.size;
    }
    std::vector<Phases<Bytes>>& steps = lives_.timelines[site];
    if (steps.empty()) return;
    Bounds bounds = bounds_of(start, {uses.first == birth.clock ? start : uses.first, uses.last}, clock_);
    for (Bytes& bound : bounds) bound = moments_.count_until(bound);
    // However brief its use, no fix can spare the object then.
    if (auto& [born, first, last, dead, end] = bounds; uses.any() && first == last) {
      if (born < first) {
        --first;
      } else {
        ++last;
      }
    }
    for (const Phase phase : kPhases) {
      steps[bounds[raw(phase)]][phase] += birth.size;
      steps[bounds[raw(phase) + 1]][phase] -= birth.size;
    }
  }

  [[gnu::noinline]] void rank(const Birth& birth, Uses uses, SiteIndex site, const Waste& waste) {
    std::vector<ObjectProfile>& top = lives_.top_objects;
    const auto if_used = [&](Bytes time) { return uses.any() ? std::optional(time) : std::nullopt; };
    top.push_back(
        {birth.id, site, birth.size, birth.clock, if_used(uses.first), if_used(uses.last), clock_, waste});
    std::ranges::push_heap(top, ranks_before);
    if (top.size() <= options_.top_objects) return;
    std::ranges::pop_heap(top, ranks_before);
    top.pop_back();
    least_of_top_ = top.empty() ? ~Area{0} : top.front().waste.wasted();
  }

  [[gnu::noinline]] void add_sites() {
    const trace::Catalog& catalog = source_.catalog();
    for (auto id = static_cast<std::uint32_t>(lives_.tallies.size()); id < catalog.sites.size(); ++id) {
      lives_.site_indexes.push_back(sites_.find(catalog, SiteId{id}));
      has_uses_.push_back(has_uses_of(summary_.header, catalog.class_of(SiteId{id})));
    }
    lives_.tallies.resize(catalog.sites.size());
  }

  [[noreturn, gnu::cold]] void reject_dead(const Event& event, ObjectId object) const {
    source_.reject(event, fmt::format("object {} is already dead", raw(object)));
  }

  trace::Source& source_;
  const heap::Summary& summary_;
  const Options& options_;
  SiteTable sites_;
  Bands bands_;
  Times moments_;
  Times snapshots_;
  Lives lives_;
  std::vector<bool> has_uses_;  // By the catalog's site.
  Bytes clock_ = 0;
  Area least_of_top_ = 1;

  // Slots are reused last in, first out, so young objects stay in the cache. Uses are apart, since most
  // events touch nothing else. Slot 0 takes the accesses to no object.
  IdMap<Slot> slots_;
  HugeVector<Uses> uses_{1};
  HugeVector<Birth> births_{1};
  std::vector<Slot> spare_;
};

}  // namespace

Lives measure_lives(const trace::Opener& open, const heap::Summary& summary, const Options& options,
                    std::span<const Bytes> snapshots, const Progress& progress) {
  const auto source = open(trace::kGraph | trace::kAccesses | trace::kDeaths);
  return LifePass(*source, summary, options, snapshots).run(progress);
}

}  // namespace heapwright::profile
