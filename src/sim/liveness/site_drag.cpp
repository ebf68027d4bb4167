#include "heapwright/sim/liveness/site_drag.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <numeric>

#include "heapwright/sim/heap.hpp"
#include "heapwright/sim/simulate.hpp"

namespace heapwright::sim {
namespace {

class DragSampler final : public Listener {
 public:
  DragSampler(const LastUses& last_uses, SiteDrag& drag) : last_uses_(last_uses), drag_(drag) {}

  void on_start(const Heap& heap, Address /*address_limit*/) override { heap_ = &heap; }
  void on_collection_end(const Collection& collection) override {
    drag_.look(heap_->objects(), [&](const Object& object) {
      return !last_uses_.is_needed(object.id(), collection.after_objects);
    });
  }

 private:
  const LastUses& last_uses_;
  SiteDrag& drag_;
  const Heap* heap_ = nullptr;
};

}  // namespace

SiteSet choose_by_drag(const std::vector<Bytes>& drag) {
  std::vector<Bytes> sorted = drag;
  std::ranges::sort(sorted);
  const Bytes spare = std::accumulate(sorted.begin(), sorted.end(), Bytes{0}) / 20;
  Bytes least = 1;
  Bytes left_out = 0;
  for (const Bytes bytes : sorted) {
    least = std::max(least, bytes);
    left_out += bytes;
    if (left_out > spare) break;
  }
  SiteSet chosen;
  for (const Bytes bytes : drag) chosen.push_back(bytes >= least);
  return chosen;
}

void SiteDrag::look(std::span<Object* const> objects, const std::function<bool(const Object&)>& is_dead) {
  struct Open {
    const Object* object;
    std::size_t slot;
    Bytes dead_before;
  };
  std::vector<Open> path;
  std::vector<std::uint32_t> on_path(own_.size());  // Only the outermost object of a site counts its subtree.
  boost::unordered_flat_set<const Object*> seen;
  Bytes dead = 0;
  const auto enter = [&](const Object* object) {
    if (object == nullptr || !seen.insert(object).second) return;
    path.push_back({object, 0, dead});
    ++on_path[allocation_of(object->site())];
    if (!is_dead(*object)) return;
    dead += object->size();
    own_[allocation_of(object->site())] += object->size();
  };
  for (const Object* root : objects) {
    if (root->rooted()) enter(root);
    while (!path.empty()) {
      Open& open = path.back();
      if (open.slot < open.object->slots().size()) {
        enter(open.object->slots()[open.slot++]);
        continue;
      }
      const std::uint32_t site = allocation_of(open.object->site());
      if (--on_path[site] == 0) subtree_[site] += dead - open.dead_before;
      path.pop_back();
    }
  }
}

void SiteDrag::decay() {
  for (Bytes& bytes : own_) bytes /= 2;
  for (Bytes& bytes : subtree_) bytes /= 2;
}

SiteSet SiteDrag::choose(Rank rank) const {
  SiteSet chosen = choose_by_drag(own_);
  if (rank == Rank::kDrag) return chosen;
  const Bytes least = std::accumulate(own_.begin(), own_.end(), Bytes{0}) / 100;
  for (std::size_t site = 0; site < chosen.size(); ++site)
    chosen[site] = chosen[site] || subtree_[site] > least;
  return chosen;
}

SiteDrag sample_drag(const trace::Opener& open, const Knowledge& knowledge, Bytes period,
                     const Progress& progress) {
  SiteDrag drag(*knowledge.program);
  DragSampler sampler(*knowledge.last_uses, drag);
  Options options{.collector = "liveness",
                  .heap_bytes = knowledge.last_uses->allocated_bytes() + 1,
                  .max_listed_collections = 0,
                  .timeline = false};
  options.tuning.policy = Policy::kNone;
  options.tuning.collect_every = period;
  options.tuning.knowledge = std::make_shared<Knowledge>(knowledge);
  simulate(open, options, progress, std::array<Listener*, 1>{&sampler});
  return drag;
}

}  // namespace heapwright::sim
