#include "heapwright/profile/retention.hpp"

#include <algorithm>

namespace heapwright::profile {
namespace {

void add(Owners& owners, Step owner) {
  if (owners.back() == Step::kGap || std::ranges::count(owners, owner) > 0) return;
  if (owners.back() != Step::kNone) {
    owners.back() = Step::kGap;
    return;
  }
  for (Step& place : owners) {
    if (owner != Step::kNone && (place == Step::kNone || owner < place)) std::swap(place, owner);
  }
}

}  // namespace

// A dominator is on every path, so it too comes before its nodes, and one sweep either way is enough.
Retention::Retention(const Snapshot& snapshot, References& references)
    : dominator(heap::immediate_dominators(snapshot.graph)),
      retained(dominator.size()),
      chain(dominator.size()),
      head(dominator.size()),
      owners(dominator.size()) {
  const Node size = snapshot.graph.size();
  std::vector<bool> needed(size);
  needed[0] = true;
  for (Node node = size - 1; node > 0; --node) {
    const Snapshot::Object& object = snapshot.objects[node];
    retained[node][object.phase] += object.size;
    retained[dominator[node]] += retained[node];
    if (needed[node] || !is_wasted(object.phase)) needed[node] = needed[dominator[node]] = true;
  }

  std::vector<Step> owner(size);
  const auto owner_of = [&](Node source, Step step) {
    return source == 0 || (needed[source] && (references.is_own(step) || references.is_machinery(step)))
               ? step
               : owner[source];
  };
  for (Node node = 1; node < size; ++node) {
    const Snapshot::Object& object = snapshot.objects[node];
    const Snapshot::Object& before = snapshot.objects[node - 1];
    const bool is_sibling = object.parent == before.parent && object.step == before.step;
    chain[node] = is_sibling ? chain[node - 1] : references.extend(chain[object.parent], object.step);
    owner[node] = owner_of(object.parent, object.step);
    if (!needed[node]) head[node] = needed[dominator[node]] ? node : head[dominator[node]];
  }

  for (Node source = 0; source < size; ++source) {
    for (auto edge = snapshot.graph.first_edge[source]; edge < snapshot.graph.first_edge[source + 1];
         ++edge) {
      const Node target = snapshot.graph.targets[edge];
      if (head[target] != 0 && head[target] != head[source]) {
        add(owners[target], owner_of(source, snapshot.steps[edge]));
      }
    }
  }
}

std::vector<std::string> spell(const Owners& owners, const References& references) {
  std::vector<std::string> names;
  for (const Step owner : owners) {
    if (owner != Step::kNone && owner != Step::kGap) names.push_back(references.name(owner));
  }
  std::ranges::sort(names);
  if (owners.back() == Step::kGap) names.emplace_back("others");
  return names;
}

}  // namespace heapwright::profile
