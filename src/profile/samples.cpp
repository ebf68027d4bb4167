#include "heapwright/profile/samples.hpp"

#include <algorithm>
#include <tuple>

namespace heapwright::profile {
namespace {

using Role = Samples::Role;

Role role_of(Node node, const Snapshot& snapshot, const Retention& retention, const References& references) {
  const Phase phase = snapshot.objects[node].phase;
  if (phase == Phase::kLag) return Role::kWaiting;
  const Node head = retention.head[node];
  if (head == 0) return Role::kLoadBearing;
  // A string that is never read has bytes that were written: it is one part of a structure that drags.
  const auto is_idle = [&](Node top) {
    const Phases<Bytes>& retained = retention.retained[top];
    return snapshot.objects[top].phase == Phase::kUnused && retained.drag <= retained.total() / 10;
  };
  if (!is_idle(node)) return Role::kDead;
  const Snapshot::Object& top = snapshot.objects[head];
  const bool is_link = snapshot.objects[top.parent].site == top.site;
  return is_idle(head) && references.is_own(top.step) && !is_link ? Role::kIdleField : Role::kIdle;
}

}  // namespace

void Samples::add(const Snapshot& snapshot, const Retention& retention, const Lives& lives,
                  const References& references, bool is_peak) {
  const auto number = static_cast<std::uint32_t>(times.size());
  if (!is_peak) times.push_back(snapshot.time);
  for (Node node = 1; node < snapshot.objects.size(); ++node) {
    const Snapshot::Object& object = snapshot.objects[node];
    const SiteIndex site = lives.site_indexes[raw(object.site)];
    if (object.phase == Phase::kUse || object.size == 0 || site == SiteTable::kLeftOut) continue;
    const Node head = retention.head[node];
    const Key key{retention.owners[head], retention.chain[head],
                  retention.chain[node],  site,
                  object.phase,           role_of(node, snapshot, retention, references)};
    const auto [found, added] = indexes_.try_emplace(key, static_cast<std::uint32_t>(cells.size()));
    if (added) cells.push_back({key});
    Cell& cell = cells[found->second];
    if (is_peak) {
      cell.at_peak += object.size;
      cell.last_use_at_peak = std::max(cell.last_use_at_peak, object.last_use);
      continue;
    }
    if (cell.sightings.empty() || cell.sightings.back().snapshot != number)
      cell.sightings.push_back({number});
    Sighting& sighting = cell.sightings.back();
    sighting.bytes += object.size;
    if (object.birth > snapshot.time - snapshot.time / 4) sighting.recent_bytes += object.size;
    sighting.first_birth = std::min(sighting.first_birth, object.birth);
    sighting.last_birth = std::max(sighting.last_birth, object.birth);
    sighting.last_use = std::max(sighting.last_use, object.last_use);
  }
}

void Samples::weigh() {
  // The peak is no fair sample, so it decides only for what no other snapshot saw.
  constexpr double kPeakWeight = 1e-6;
  std::vector<Phases<double>> totals;
  for (Cell& cell : cells) {
    cell.share = kPeakWeight * static_cast<double>(cell.at_peak);
    for (const Sighting& sighting : cell.sightings) cell.share += static_cast<double>(sighting.bytes);
    totals.resize(std::max<std::size_t>(totals.size(), cell.key.site + 1));
    totals[cell.key.site][cell.key.phase] += cell.share;
  }
  boost::unordered_flat_map<std::tuple<SiteIndex, Phase, ChainId>, Cell*> usual;
  for (Cell& cell : cells) {
    cell.share /= totals[cell.key.site][cell.key.phase];
    if (!cell.is_dead()) continue;
    Cell*& largest = usual[{cell.key.site, cell.key.phase, cell.key.chain}];
    if (largest == nullptr || cell.share > largest->share) largest = &cell;
  }
  for (Cell& cell : cells) {
    const bool is_passing = cell.is_dead() && cell.sightings.empty();
    (is_passing ? usual[{cell.key.site, cell.key.phase, cell.key.chain}] : &cell)->credited_at_peak +=
        cell.at_peak;
  }
}

}  // namespace heapwright::profile
