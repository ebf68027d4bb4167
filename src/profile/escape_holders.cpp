#include "heapwright/profile/escape_holders.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <deque>
#include <map>

#include "heapwright/profile/references.hpp"

namespace heapwright::profile {
namespace {

/// A breadth-first search of the live heap. It takes the application's static fields first and the class
/// loaders' references last, so that it finds the path that a programmer would name.
class EscapeSearch {
 public:
  struct Held {
    heap::Volume volume;
    ChainId chain{};  // To the first object found.
  };

  EscapeSearch(const SparseHeap& heap, const trace::Catalog& catalog)
      : references(catalog), objects_(heap.objects()), catalog_(catalog) {
    for (const bool own : {true, false}) {
      for (const auto& [field, target] : objects_.at(ObjectId::kNull).targets) {
        const Step step = references.of_static(StaticId{field});
        if (references.is_own(step) == own) start(target, step);
      }
      if (own) drain(false);
    }
    std::vector<ObjectId> rooted;
    for (const auto& [id, object] : objects_) {
      if (object.roots > 0) rooted.push_back(id);
    }
    std::ranges::sort(rooted);
    for (const ObjectId id : rooted) {
      const SparseHeap::Object& object = objects_.at(id);
      start(id, references.of_root(object.root_kind, object.site));
    }
    drain(false);
    queue_ = std::move(put_off_);
    drain(true);
  }

  References references;
  std::map<Step, Held> by_holder;
  std::map<std::pair<std::uint32_t, Step>, Held> by_escape;

 private:
  struct Arrival {
    ObjectId id{};
    Step holder{};
    ChainId chain{};
  };

  void start(ObjectId id, Step root) {
    queue_.push_back({id, root, references.extend(ChainId::kEmpty, root)});
  }

  void drain(bool through_machinery) {
    for (; !queue_.empty(); queue_.pop_front()) {
      const auto [id, holder, chain] = queue_.front();
      const auto found = objects_.find(id);
      if (found == objects_.end() || !seen_.insert(id).second) continue;
      const SparseHeap::Object& object = found->second;
      if (object.escape != 0) {
        for (Held* held : {&by_holder[holder], &by_escape[{object.escape - 1, holder}]}) {
          if (held->volume.objects == 0) held->chain = chain;
          held->volume += {1, object.size};
        }
      }
      for (const auto& [slot, target] : object.targets) {
        if (seen_.contains(target)) continue;
        const Step step = references.of_slot(catalog_.sites[object.site].type, slot);
        // The fields of what escaped are part of the leak, and not its cause.
        const bool holds = object.escape == 0 && references.is_own(step);
        (references.is_machinery(step) && !through_machinery ? put_off_ : queue_)
            .push_back({target, holds ? step : holder, references.extend(chain, step)});
      }
    }
  }

  const SparseHeap::Objects& objects_;
  const trace::Catalog& catalog_;
  std::deque<Arrival> queue_;
  std::deque<Arrival> put_off_;
  boost::unordered_flat_set<ObjectId> seen_;
};

}  // namespace

void find_escape_holders(const SparseHeap& heap, const trace::Catalog& catalog, Requests& requests) {
  const EscapeSearch search(heap, catalog);
  const References& references = search.references;
  for (const auto& [step, held] : search.by_holder)
    requests.holders.push_back({references.name(step), references.spell(held.chain), held.volume});
  std::ranges::stable_sort(requests.holders, std::greater{},
                           [](const EscapeHolder& holder) { return holder.live_at_end.bytes; });

  std::vector<Bytes> most(requests.escapes.size());
  for (const auto& [key, held] : search.by_escape) {
    if (held.volume.bytes < most[key.first]) continue;
    most[key.first] = held.volume.bytes;
    requests.escapes[key.first].kept_by = references.spell(held.chain);
  }
}

}  // namespace heapwright::profile
