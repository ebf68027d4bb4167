#include "heapwright/sim/liveness/path_marker.hpp"

#include <algorithm>

namespace heapwright::sim {

using mop::liveness::kAllPaths;
using mop::liveness::kDead;
using mop::liveness::kElements;
using mop::liveness::kFirstElement;

void PathMarker::mark(Selection selection, Address young_start, const RememberedSet& remembered) {
  selection_ = selection;
  young_start_ = young_start;
  if (selection.depth > 0) {
    mop::liveness::Future future = stacks_.future();
    if (!automaton_ || automaton_->future() != future)
      automaton_.emplace(program_.analysis, std::move(future));
    automaton_->refill();
  }

  std::vector<std::pair<Object*, State>> starts;
  for (const Stacks::Root& root : stacks_.roots()) {
    heap_.count_root();
    Object* object = heap_.find(root.object);
    if (object == nullptr || object->address() < young_start) continue;
    starts.emplace_back(object,
                        is_selected(*object, 0) ? automaton_->start(root.demand, root.context) : kAllPaths);
  }
  remembered.for_each([&](Object& holder, std::uint32_t slot) {
    heap_.scan(holder, slot, 1,
               [&](Object& target) { starts.emplace_back(&target, state_of_link(holder, slot)); });
  });
  // What is kept whole goes first, since it never needs another visit.
  std::stable_partition(starts.begin(), starts.end(),
                        [](const auto& start) { return start.second == kAllPaths; });
  for (const auto& [object, state] : starts) {
    reach(*object, state, 0);
    for (std::size_t next = 0; next < queue_.size(); ++next) follow(Visit{queue_[next]});
    queue_.clear();
  }
}

bool PathMarker::is_selected(const Object& object, std::uint32_t depth) const {
  return depth < selection_.depth &&
         (selection_.sites == nullptr || (*selection_.sites)[allocation_of(object.site())]);
}

const std::vector<mop::liveness::Label>& PathMarker::fields_of(const Object& object) const {
  return program_.fields[raw(program_.image.catalog.sites[object.site()].type)];
}

/// The paths to an old holder are not known, so any load of that field that may alias it counts.
mop::liveness::State PathMarker::state_of_link(const Object& holder, std::uint32_t slot) {
  if (selection_.depth == 0) return kAllPaths;
  const mop::liveness::Aliases& aliases = program_.analysis.aliases;
  const auto link = aliases.link(aliases.of_allocation(allocation_of(holder.site())),
                                 is_array(holder) ? kElements : fields_of(holder)[slot]);
  return automaton_->start(program_.analysis.readers(link));
}

void PathMarker::reach(Object& object, State state, std::uint32_t depth) {
  if (state == kDead || object.address() < young_start_) return;
  const bool is_first = heap_.mark(object);
  if (object.slots().empty()) return;
  if (!is_selected(object, depth)) state = kAllPaths;
  if (is_first) {
    object.tag = state;
  } else {
    if (object.tag == kAllPaths || automaton_->covers(object.tag, state)) return;
    heap_.count_repeated_visit();
    object.tag = automaton_->join(object.tag, state);
    if (object.tag == kAllPaths) state = kAllPaths;
  }
  queue_.push_back({&object, state, depth});
}

void PathMarker::follow(const Visit& visit) {
  const Object& object = *visit.object;
  const auto scan = [&](std::size_t first, std::size_t count, State state) {
    heap_.scan(object, first, count, [&](Object& target) { reach(target, state, visit.depth + 1); });
  };
  const std::size_t size = object.slots().size();
  if (visit.state == kAllPaths) return scan(0, size, kAllPaths);

  // A state may have links that only the object's aliases have.
  const auto edges = automaton_->edges(visit.state);
  if (!is_array(object)) {
    for (const auto& [label, state] : edges) {
      if (label >= kElements) break;
      const std::uint32_t slot = program_.slots[label];
      if (slot < size && fields_of(object)[slot] == label) scan(slot, 1, state);
    }
    return;
  }
  const State of_any = automaton_->next(visit.state, kElements);
  std::size_t done = 0;
  for (const auto& [label, state] : edges) {
    if (label < kFirstElement || label - kFirstElement >= size) continue;
    const std::size_t index = label - kFirstElement;
    if (of_any != kDead) scan(done, index - done, of_any);
    scan(index, 1, state);
    done = index + 1;
  }
  if (of_any != kDead) scan(done, size - done, of_any);
}

}  // namespace heapwright::sim
