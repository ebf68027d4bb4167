#include "heapwright/profile/blame.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>
#include <tuple>

#include "heapwright/profile/ranking.hpp"

namespace heapwright::profile {
namespace {

using Cell = Samples::Cell;
using Cells = std::vector<const Cell*>;
using History = std::vector<Samples::Sighting>;
using Role = Samples::Role;

constexpr std::size_t kMaxHolders = 100;
constexpr std::size_t kMaxChains = 3;
constexpr std::size_t kMaxSites = 5;

// A finding saves at least this much, and at least one of these parts of the heap.
constexpr Bytes kLeastSaving = 256 * kKiB;
constexpr Bytes kLeastPartOfAverage = 50;
constexpr Bytes kLeastPartOfPeak = 20;
constexpr Bytes kLeastPartOfRun = 20;

Bytes rounded(double bytes) { return static_cast<Bytes>(std::llround(std::max(bytes, 0.0))); }

/// What some cells held at each snapshot.
std::vector<Samples::Sighting> history_of(const Cells& cells, std::size_t snapshots) {
  std::vector<Samples::Sighting> history(snapshots);
  for (const Cell* cell : cells) {
    for (const Samples::Sighting& sighting : cell->sightings) {
      Samples::Sighting& sum = history[sighting.snapshot];
      sum.bytes += sighting.bytes;
      sum.recent_bytes += sighting.recent_bytes;
      sum.first_birth = std::min(sum.first_birth, sighting.first_birth);
      sum.last_birth = std::max(sum.last_birth, sighting.last_birth);
      sum.last_use = std::max(sum.last_use, sighting.last_use);
    }
  }
  return history;
}

/// The bytes that a leak gains for each byte allocated, or zero if this is none.
///
/// A leak has grown for at least a third of the run, in each third of that time, by new objects, and has
/// given nothing back since. Young garbage and a bounded cache level off while they still take in objects,
/// and a queue that is worked off but not emptied gains only old ones.
///
/// Once a leaking collection is not used any more, a holder further up has it. So `history` is of the objects
/// under any holder, and `own` of this one's part.
double growth_of(const History& history, const History& own, const std::vector<Bytes>& times) {
  constexpr std::size_t kThirds = 3;
  if (history.size() <= kThirds) return 0;
  std::size_t last = history.size() - 1;
  while (last > 0 && history.back().last_birth <= times[last - 1]) --last;
  const Bytes reached = history[last].bytes;
  std::size_t first = last;
  while (first > 0 && history[first].bytes > reached / 20) --first;
  if (last - first < kThirds || times[last] - times[first] < times.back() / 3) return 0;
  if (history[last].recent_bytes < reached / 10) return 0;
  if (std::ranges::max(history, {}, &Samples::Sighting::bytes).bytes > history.back().bytes + reached / 10)
    return 0;
  if (const std::size_t midway = (first + last) / 2; own[midway].bytes < history[midway].bytes / 2) return 0;

  const auto slope = [&](std::size_t from, std::size_t to) {
    return (static_cast<double>(history[to].bytes) - static_cast<double>(history[from].bytes)) /
           static_cast<double>(std::max<Bytes>(times[to] - times[from], 1));
  };
  const double overall = slope(first, last);
  for (std::size_t third = 0; third < kThirds; ++third) {
    const auto bound = [&](std::size_t part) { return first + (last - first) * part / kThirds; };
    if (slope(bound(third), bound(third + 1)) < overall / 3) return 0;
  }
  return history[first].bytes <= reached - reached / 5 ? overall : 0;
}

/// Whether these are entries of a table that is read at random until the end. They die one by one and in no
/// order, and the program cannot know which read is an entry's last.
bool dies_at_random(const History& history, Bytes clock) {
  const Samples::Sighting& end = history.back();
  if (end.last_use < clock - clock / 5) return false;
  const Bytes margin = (end.last_birth - end.first_birth) / 10;
  const auto is_scattered_part = [&](const Samples::Sighting& it) {
    return it.bytes < end.bytes - end.bytes / 3 && it.first_birth <= end.first_birth + margin &&
           it.last_birth + margin >= end.last_birth;
  };
  return static_cast<std::size_t>(std::ranges::count_if(history, is_scattered_part)) > history.size() / 8;
}

/// Outermost first.
std::vector<trace::Frame> application_stack(const trace::Catalog& catalog, FrameId innermost) {
  std::vector<trace::Frame> stack;
  for (FrameId id = innermost; id != FrameId::kNone; id = catalog.frames[id].caller) {
    const trace::Frame& frame = catalog.frames[id];
    if (frame.application) stack.push_back({frame.method, frame.file, frame.line, true});
  }
  std::ranges::reverse(stack);
  return stack;
}

class Blame {
 public:
  Blame(const Evidence& evidence, Profile& profile) : evidence_(evidence), profile_(profile) {
    for (const Cell& cell : evidence.samples.cells) {
      if (!cell.is_dead()) continue;
      by_holder_[cell.key.owners].push_back(&cell);
      by_path_[{cell.key.site, cell.key.chain}].push_back(&cell);
    }
  }

  void explain_sites() {
    std::map<std::size_t, std::map<ChainId, double>> chains;
    for (const Cell& cell : evidence_.samples.cells) {
      if (is_wasted(cell.key.phase)) chains[position(cell)][cell.key.chain] += bytes(cell);
    }
    for (const auto& [site, amounts] : chains) profile_.sites[site].kept_by = main_chains(amounts);
  }

  void rank_holders() {
    std::map<Owners, double> amounts;
    for (const auto& [owners, cells] : by_holder_) amounts[owners] = bytes(cells);
    for (const auto& [owners, amount] : greatest(amounts, kMaxHolders)) {
      const Cells& cells = by_holder_[owners];
      Holder holder{spell(owners, evidence_.references), rounded(amount), at_peak(cells),
                    main_chains(sum_by(cells, [](const Cell& cell) { return cell.key.head_chain; }))};
      for (const auto& [site, part] : greatest(by_site(cells), kMaxSites))
        holder.sites.push_back({site, rounded(part)});
      profile_.holders.push_back(std::move(holder));
    }
  }

  void find() {
    std::map<Line, Cells> idle;
    std::map<Line, Cells> waiting;
    for (const Cell& cell : evidence_.samples.cells) {
      if (cell.key.role == Role::kWaiting) waiting[line(cell)].push_back(&cell);
      if (cell.key.role == Role::kIdleField) idle[line(cell)].push_back(&cell);
    }
    for (auto [owners, cells] : by_holder_) {
      std::erase_if(cells, [](const Cell* cell) { return cell->key.role == Role::kIdleField; });
      const bool can_let_go = owners.back() != Step::kGap;
      const double growth = rounded(bytes(cells)) < kLeastSaving / kLeastPartOfRun
                                ? 0
                                : growth_of(history_of(under_any_holder(cells), times().size()),
                                            history_of(cells, times().size()), times());
      if (growth > 0 && can_let_go) {
        consider(FindingKind::kLeak, cells, growth);
        continue;
      }
      for (const Cell* cell : cells) {
        if (cell->key.role == Role::kIdle) idle[line(*cell)].push_back(cell);
      }
      std::erase_if(cells, [](const Cell* cell) { return cell->key.role == Role::kIdle; });
      if (can_let_go && !dies_at_random(history_of(cells, times().size()), profile_.clock)) {
        consider(FindingKind::kHeldTooLong, cells);
      }
    }
    for (const auto& [place, cells] : idle) consider(FindingKind::kNeverUsed, cells);
    for (const auto& [place, cells] : waiting) consider(FindingKind::kAllocatedTooEarly, cells);
    std::ranges::stable_sort(profile_.findings, std::greater(), &Finding::average_saving);
  }

 private:
  /// Objects that no code is known to have made are told apart by their class.
  using Line = std::tuple<std::string_view, std::string_view, std::uint32_t>;

  [[nodiscard]] const std::vector<Bytes>& times() const { return evidence_.samples.times; }
  [[nodiscard]] std::size_t position(const Cell& cell) const { return evidence_.positions[cell.key.site]; }
  [[nodiscard]] const SiteProfile& site(const Cell& cell) const { return profile_.sites[position(cell)]; }

  [[nodiscard]] Line line(const Cell& cell) const {
    const SiteProfile& made = site(cell);
    const trace::Frame& frame = made.application_frame.method.empty() ? made.frame : made.application_frame;
    return frame.method.empty() ? Line{"", made.class_name, 0} : Line{frame.method, frame.file, frame.line};
  }

  /// On average.
  [[nodiscard]] double bytes(const Cell& cell) const {
    return cell.share * static_cast<double>(site(cell).tally.waste[cell.key.phase]) /
           static_cast<double>(profile_.clock);
  }

  [[nodiscard]] double bytes(const Cells& cells) const {
    double sum = 0;
    for (const Cell* cell : cells) sum += bytes(*cell);
    return sum;
  }

  /// All that have the same sites' dead objects by the same chains.
  [[nodiscard]] Cells under_any_holder(const Cells& cells) const {
    std::set<std::pair<SiteIndex, ChainId>> paths;
    for (const Cell* cell : cells) paths.emplace(cell->key.site, cell->key.chain);
    Cells all;
    for (const auto& path : paths) std::ranges::copy(by_path_.at(path), std::back_inserter(all));
    return all;
  }

  static Bytes at_peak(const Cells& cells) {
    Bytes sum = 0;
    for (const Cell* cell : cells) sum += cell->credited_at_peak;
    return sum;
  }

  template <typename KeyOf, typename Key = std::invoke_result_t<KeyOf, const Cell&>>
  [[nodiscard]] std::map<Key, double> sum_by(const Cells& cells, KeyOf key_of) const {
    std::map<Key, double> sums;
    for (const Cell* cell : cells) sums[key_of(*cell)] += bytes(*cell);
    return sums;
  }

  [[nodiscard]] std::map<std::size_t, double> by_site(const Cells& cells) const {
    return sum_by(cells, [&](const Cell& cell) { return position(cell); });
  }

  [[nodiscard]] std::vector<KeptBy> main_chains(const std::map<ChainId, double>& amounts) const {
    std::vector<KeptBy> chains;
    for (const auto& [chain, amount] : greatest(amounts, kMaxChains)) {
      if (chains.empty() || rounded(amount) > 0)
        chains.push_back({evidence_.references.spell(chain), rounded(amount)});
    }
    return chains;
  }

  /// Takes the cells out of the whole timeline, since without them the peak may be elsewhere. They are taken
  /// to have the same part of their sites' waste throughout.
  [[nodiscard]] Bytes peak_saving(const Cells& cells) const {
    std::map<std::pair<SiteIndex, Phase>, double> shares;
    double steady = 0;
    for (const Cell* cell : cells) {
      const auto whole = static_cast<double>(site(*cell).tally.at_peak[cell->key.phase]);
      const auto part = static_cast<double>(cell->credited_at_peak);
      if (evidence_.lives.timelines[cell->key.site].empty()) {
        steady += part;
      } else {
        shares[{cell->key.site, cell->key.phase}] += whole > 0 ? part / whole : cell->share;
      }
    }
    double highest = 0;
    for (std::size_t moment = 0; moment < evidence_.summary.timeline.size(); ++moment) {
      double left = static_cast<double>(evidence_.summary.timeline[moment].live_bytes) - steady;
      for (const auto& [key, share] : shares) {
        left -= share * static_cast<double>(evidence_.lives.timelines[key.first][moment][key.second]);
      }
      highest = std::max(highest, left);
    }
    return rounded(static_cast<double>(profile_.peak.live_bytes) - highest);
  }

  /// Finds the lines, in one method, between which the structures were last used when they were largest.
  void place_last_use(const Cells& cells, Finding& finding) const {
    Samples::Sighting fullest{.bytes = at_peak(cells)};
    Bytes seen = profile_.peak.clock;
    for (const Cell* cell : cells) fullest.last_use = std::max(fullest.last_use, cell->last_use_at_peak);
    const std::vector<Samples::Sighting> history = history_of(cells, times().size());
    for (std::size_t snapshot = 0; snapshot < history.size(); ++snapshot) {
      if (history[snapshot].bytes < fullest.bytes) continue;
      fullest = history[snapshot];
      seen = times()[snapshot];
    }
    // What dies bit by bit, as in a cache, was last used just before any snapshot, and has no such place.
    if (seen - fullest.last_use < profile_.clock / 100) return;
    const std::vector<Milestone>& milestones = evidence_.milestones;
    const auto first_past = [&](Bytes time) {
      return std::ranges::upper_bound(milestones, time, {}, &Milestone::clock);
    };
    const auto next = first_past(fullest.last_use);
    const auto later = first_past(fullest.last_use + profile_.header.merge_span);
    if (next == milestones.begin() || later == milestones.end()) return;
    // Where threads take turns, their lines say nothing of each other.
    if (std::any_of(next - 1, later, [&](const Milestone& it) { return it.thread != later->thread; })) return;

    // A line that had run before, as in a loop, may be followed by another use. So the place is the first new
    // one.
    const trace::Catalog& catalog = evidence_.lives.catalog;
    std::vector<bool> visited(catalog.frames.size());
    std::set<std::pair<std::string_view, std::uint32_t>> earlier;
    for (const Milestone& milestone : std::span(milestones.begin(), later)) {
      for (FrameId id = milestone.frame; id != FrameId::kNone && !visited[raw(id)];
           id = catalog.frames[id].caller) {
        visited[raw(id)] = true;
        earlier.emplace(catalog.frames[id].method, catalog.frames[id].line);
      }
    }
    const std::vector<trace::Frame> after = application_stack(catalog, (next - 1)->frame);
    for (const Milestone& milestone : std::span(later, milestones.end())) {
      if (milestone.thread != later->thread || visited[raw(milestone.frame)]) continue;
      visited[raw(milestone.frame)] = true;
      const std::vector<trace::Frame> before = application_stack(catalog, milestone.frame);
      const auto [from, to] = std::ranges::mismatch(after, before);
      if (from == after.end() || to == before.end() || from->method != to->method ||
          earlier.contains({to->method, to->line}))
        continue;
      finding.last_use_after = *from;
      finding.last_use_before = *to;
      return;
    }
  }

  void consider(FindingKind kind, const Cells& cells, double growth = 0) {
    const Bytes least_average =
        std::max(kLeastSaving, average(profile_.total.waste.total(), profile_.clock) / kLeastPartOfAverage);
    const Bytes least_at_peak = std::max(kLeastSaving, profile_.total.at_peak.total() / kLeastPartOfPeak);
    Finding finding{.kind = kind, .average_saving = rounded(bytes(cells)), .growth = growth};
    // What is wasted for only a moment is no finding, even if that moment is the peak.
    if (finding.average_saving < std::min(least_average, least_at_peak / kLeastPartOfRun)) return;
    finding.peak_saving = peak_saving(cells);
    if (finding.average_saving < least_average && finding.peak_saving < least_at_peak) return;

    finding.site = key_of_greatest(by_site(cells));
    const Owners owners = key_of_greatest(sum_by(cells, [](const Cell& cell) { return cell.key.owners; }));
    const SiteProfile& main = profile_.sites[finding.site];
    const References& references = evidence_.references;
    // What the JDK makes and keeps for itself is nothing that a user can fix.
    const auto is_own = [&](Step owner) { return references.is_own(owner); };
    if (!references.is_own(main.frame, main.application_frame) && std::ranges::none_of(owners, is_own))
      return;
    if (std::ranges::any_of(owners, [&](Step owner) { return references.is_machinery(owner); })) return;
    const bool is_structure = kind == FindingKind::kLeak || kind == FindingKind::kHeldTooLong;
    const auto chain_of = [&](const Cell& cell) {
      return is_structure ? cell.key.head_chain : cell.key.chain;
    };
    finding.holders = spell(owners, references);
    finding.kept_by = references.spell(key_of_greatest(sum_by(cells, chain_of)));
    if (kind == FindingKind::kHeldTooLong) place_last_use(cells, finding);
    profile_.findings.push_back(std::move(finding));
  }

  const Evidence& evidence_;
  Profile& profile_;
  std::map<Owners, Cells> by_holder_;
  std::map<std::pair<SiteIndex, ChainId>, Cells> by_path_;
};

}  // namespace

void blame(const Evidence& evidence, Profile& profile) {
  Blame blame(evidence, profile);
  blame.explain_sites();
  blame.rank_holders();
  blame.find();
}

}  // namespace heapwright::profile
