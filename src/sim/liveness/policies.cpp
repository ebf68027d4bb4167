#include "heapwright/sim/liveness/policies.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <numeric>

#include "heapwright/base/error.hpp"
#include "heapwright/sim/liveness/site_drag.hpp"

namespace heapwright::sim {
namespace {

std::string_view mark_selection(PathMarker& marker, Selection selection) {
  if (selection.sites != nullptr && is_none(*selection.sites)) selection = kByReachability;
  marker.mark(selection);
  if (selection.depth == 0) return "reachability";
  return marker.gave_up() ? kCutShort : "liveness";
}

SiteSet widened(const AnalyzedProgram& program, SiteSet sites, Ancestors ancestors) {
  return ancestors == Ancestors::kMark ? program.analysis.aliases.with_ancestors(std::move(sites)) : sites;
}

class ToDepth final : public LivenessPolicy {
 public:
  explicit ToDepth(std::uint32_t depth) : depth_(depth) {}

  std::string_view mark(PathMarker& marker, const SlidingSpace& /*space*/) override {
    return mark_selection(marker, {.depth = depth_});
  }

 private:
  std::uint32_t depth_;
};

class AnnotatedSites final : public LivenessPolicy {
 public:
  explicit AnnotatedSites(Settings& settings)
      : sites_(widened(*settings.knowledge()->program, settings.knowledge()->chosen,
                       settings.ancestors(Ancestors::kMark))) {
    if (is_none(sites_)) {
      fail("--policy profile: {} has no allocation marked @liveness; 'heapwright mop annotate' marks some",
           settings.knowledge()->program->program->file);
    }
  }

  std::string_view mark(PathMarker& marker, const SlidingSpace& /*space*/) override {
    return mark_selection(marker, {.sites = &sites_});
  }

 private:
  SiteSet sites_;
};

/// Follows access graphs toward large objects that have long been unused, and only while there are any.
class IdleLargeObjects final : public LivenessPolicy {
 public:
  IdleLargeObjects(Heap& heap, Settings& settings)
      : heap_(heap),
        program_(*settings.knowledge()->program),
        large_size_(settings.large_size(kKiB)),
        idle_(settings.idle(heap.size() / 8)) {}

  void on_event(const trace::Event& event) override {
    if (event.op == trace::Op::kAllocate && event.size() >= large_size_)
      last_used_[event.object] = heap_.clock() + event.size();
    for_each_touched(event, [&](ObjectId object) {
      if (const auto found = last_used_.find(object); found != last_used_.end())
        found->second = heap_.clock();
    });
  }

  std::string_view mark(PathMarker& marker, const SlidingSpace& /*space*/) override {
    SiteSet sites(program_.image.code.allocations.size());
    for (auto& [id, last_used] : last_used_) {
      const Object* object = heap_.find(id);
      if (object == nullptr || last_used + idle_ > heap_.clock()) continue;
      sites[allocation_of(object->site())] = true;
      last_used = heap_.clock();  // If it proves live, the next collection need not look again.
    }
    sites = widened(program_, std::move(sites), Ancestors::kMark);
    const std::string_view name = mark_selection(marker, {.sites = &sites});
    erase_if(last_used_, [&](const auto& entry) {
      const Object* object = heap_.find(entry.first);
      return object != nullptr && !object->marked();
    });
    return name;
  }

 private:
  Heap& heap_;
  const AnalyzedProgram& program_;
  Bytes large_size_;
  Bytes idle_;
  boost::unordered_flat_map<ObjectId, Bytes> last_used_;
};

/// Now and then it probes: it marks by liveness everywhere, and walks the heap again to see at which sites
/// that paid. It probes early when allocation has moved to other sites, which is taken for a new workload.
class AdaptiveSites final : public LivenessPolicy {
 public:
  AdaptiveSites(Heap& heap, Settings& settings)
      : heap_(heap),
        program_(*settings.knowledge()->program),
        rank_(settings.rank()),
        ancestors_(settings.ancestors(rank_ == Rank::kDrag ? Ancestors::kMark : Ancestors::kIgnore)),
        drag_(program_),
        allocated_(program_.image.code.allocations.size()),
        probed_shares_(allocated_.size()) {}

  void on_event(const trace::Event& event) override {
    if (event.op == trace::Op::kAllocate) allocated_[allocation_of(event.site())] += event.size();
  }

  std::string_view mark(PathMarker& marker, const SlidingSpace& space) override {
    std::vector<double> shares = take_shares();
    double overlap = 0;
    for (std::size_t site = 0; site < shares.size(); ++site)
      overlap += std::min(shares[site], probed_shares_[site]);
    if (++since_probe_ < kProbePeriod && overlap >= 0.5) return mark_selection(marker, {.sites = &sites_});

    since_probe_ = 0;
    probed_shares_ = std::move(shares);
    marker.mark({});
    drag_.decay();
    drag_.look(space.objects(), [&](const Object& object) {
      if (object.marked()) {
        heap_.count_repeated_visit();
      } else {
        heap_.count_marked(object);
      }
      heap_.scan(object, [](Object& /*target*/) {});
      return !object.marked();
    });
    sites_ = widened(program_, drag_.choose(rank_), ancestors_);
    return "probe";
  }

  bool insist() override {
    if (since_probe_ == 0) return false;
    since_probe_ = kProbePeriod;
    return true;
  }

 private:
  static constexpr std::uint32_t kProbePeriod = 16;

  /// Each site's share of what was allocated since the last collection.
  std::vector<double> take_shares() {
    const auto total = static_cast<double>(std::accumulate(allocated_.begin(), allocated_.end(), Bytes{1}));
    std::vector<double> shares;
    shares.reserve(allocated_.size());
    for (Bytes& bytes : allocated_) shares.push_back(static_cast<double>(std::exchange(bytes, 0)) / total);
    return shares;
  }

  Heap& heap_;
  const AnalyzedProgram& program_;
  Rank rank_;
  Ancestors ancestors_;
  SiteDrag drag_;
  SiteSet sites_;
  std::vector<Bytes> allocated_;
  std::vector<double> probed_shares_;
  std::uint32_t since_probe_ = 0;
};

}  // namespace

std::unique_ptr<LivenessPolicy> make_policy(Policy policy, Heap& heap, Settings& settings) {
  switch (policy) {
    case Policy::kFull: return std::make_unique<ToDepth>(UINT32_MAX);
    case Policy::kDepth: return std::make_unique<ToDepth>(settings.depth(4));
    case Policy::kLarge: return std::make_unique<IdleLargeObjects>(heap, settings);
    case Policy::kProfile: return std::make_unique<AnnotatedSites>(settings);
    case Policy::kAdaptive: return std::make_unique<AdaptiveSites>(heap, settings);
    case Policy::kNone:
    case Policy::kNursery: break;
  }
  return std::make_unique<ToDepth>(0);
}

}  // namespace heapwright::sim
