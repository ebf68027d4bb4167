#include "heapwright/lift/fidelity.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace heapwright::lift {
namespace {

constexpr std::size_t kCurvePoints = 100;

double share_of(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

std::uint64_t distance(std::uint64_t a, std::uint64_t b) { return std::max(a, b) - std::min(a, b); }

/// Fills in `classes`, `merged` and `class_error`.
void pair_classes(const heap::Summary& original, const heap::Summary& lifted,
                  const std::vector<std::pair<std::string, std::string>>& renamings, Fidelity& found) {
  // Sets of names, each led by one. The flag is set for the lifted program's.
  using Name = std::pair<bool, std::string>;
  std::map<Name, Name> leaders;
  const auto leader = [&](Name name) {
    for (auto next = leaders.find(name); next != leaders.end(); next = leaders.find(name))
      name = next->second;
    return name;
  };
  for (const auto& [before, after] : renamings) {
    const Name kept = leader({false, before});
    const Name joining = leader({true, after});
    if (kept != joining) leaders[std::max(kept, joining)] = std::min(kept, joining);
  }
  std::map<Name, Fidelity::Class> groups;
  std::uint64_t misplaced = 0;  // An object of another class counts on both sides.
  std::vector<heap::ClassUsage> by_objects = original.classes;
  std::stable_sort(by_objects.begin(), by_objects.end(), [](const auto& a, const auto& b) {
    return a.usage.allocated.objects > b.usage.allocated.objects;
  });
  for (const heap::ClassUsage& type : by_objects) {
    Fidelity::Class& group = groups[leader({false, type.name})];
    if (group.name.empty()) {
      group.name = type.name;
    } else {
      found.merged[group.name].push_back(type.name);
      misplaced += 2 * type.usage.allocated.objects;
    }
    group.allocated.original += type.usage.allocated;
  }
  for (const heap::ClassUsage& type : lifted.classes) {
    Fidelity::Class& group = groups[leader({true, type.name})];
    if (group.lifted_name.empty()) group.lifted_name = type.name;
    group.allocated.lifted += type.usage.allocated;
  }
  for (auto& [name, group] : groups) {
    misplaced += distance(group.allocated.original.objects, group.allocated.lifted.objects);
    found.classes.push_back(std::move(group));
  }
  found.class_error = share_of(misplaced, original.total.allocated.objects + lifted.total.allocated.objects);
  const auto bytes = [](const Fidelity::Class& type) {
    return std::max(type.allocated.original.bytes, type.allocated.lifted.bytes);
  };
  std::stable_sort(found.classes.begin(), found.classes.end(),
                   [&](const auto& a, const auto& b) { return bytes(a) > bytes(b); });
}

std::vector<Bytes> curve_of(const heap::Summary& summary) {
  std::vector<Bytes> curve(kCurvePoints);
  for (const heap::Moment& moment : summary.timeline) {
    const auto point =
        static_cast<std::size_t>(share_of(moment.clock, summary.total.allocated.bytes) * kCurvePoints);
    Bytes& highest = curve[std::min(point, kCurvePoints - 1)];
    highest = std::max(highest, moment.live_bytes);
  }
  // One large object can span several.
  for (std::size_t point = kCurvePoints - 1; point-- > 0;) {
    if (curve[point] == 0) curve[point] = curve[point + 1];
  }
  return curve;
}

/// A few bytes more can move a cliff from one point to the next, so a curve has all the heights between those
/// of a point and its neighbours.
Bytes distance_to_curve(Bytes live, const std::vector<Bytes>& curve, std::size_t point) {
  const auto [low, high] = std::minmax({curve[std::max<std::size_t>(point, 1) - 1], curve[point],
                                        curve[std::min(point + 1, kCurvePoints - 1)]});
  return distance(live, std::clamp(live, low, high));
}

}  // namespace

Fidelity compare(const heap::Summary& original, const heap::Summary& lifted,
                 const std::vector<std::pair<std::string, std::string>>& renamings) {
  Fidelity found{.allocated = {original.total.allocated, lifted.total.allocated},
                 .peak_live_bytes = {original.peak.live_bytes, lifted.peak.live_bytes},
                 .live_at_end = {original.total.live_at_end, lifted.total.live_at_end}};
  pair_classes(original, lifted, renamings, found);
  const std::uint64_t objects = found.allocated.original.objects;

  const Both<std::vector<Bytes>> curves{curve_of(original), curve_of(lifted)};
  for (std::size_t point = 0; point < kCurvePoints; ++point) {
    const Both<Bytes> live{curves.original[point], curves.lifted[point]};
    found.curve.push_back({found.allocated.original.bytes * (point + 1) / kCurvePoints, live});
    found.mean_curve_error +=
        share_of(distance(live.original, live.lifted), original.peak.live_bytes) / kCurvePoints;
    const Bytes apart = std::max(distance_to_curve(live.original, curves.lifted, point),
                                 distance_to_curve(live.lifted, curves.original, point));
    found.worst_curve_error = std::max(found.worst_curve_error, share_of(apart, original.peak.live_bytes));
  }

  found.lifetimes.resize(std::max(original.lifetimes.size(), lifted.lifetimes.size()));
  Both<std::uint64_t> dead;
  for (std::size_t age = 0; age < found.lifetimes.size(); ++age) {
    Both<heap::Volume>& volume = found.lifetimes[age];
    if (age < original.lifetimes.size()) volume.original = original.lifetimes[age];
    if (age < lifted.lifetimes.size()) volume.lifted = lifted.lifetimes[age];
    dead.original += volume.original.objects;
    dead.lifted += volume.lifted.objects;
    const double error =
        share_of(dead.original, objects) - share_of(dead.lifted, found.allocated.lifted.objects);
    found.lifetime_error = std::max(found.lifetime_error, std::abs(error));
  }
  return found;
}

}  // namespace heapwright::lift
