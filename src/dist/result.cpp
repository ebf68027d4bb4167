#include "heapwright/dist/result.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "heapwright/base/random.hpp"

namespace heapwright::dist {

void Census::add(std::uint64_t id, Bytes size) {
  ++objects;
  bytes += size;
  digest += Random(id).next();
}

void Census::remove(std::uint64_t id, Bytes size) {
  --objects;
  bytes -= size;
  digest -= Random(id).next();
}

Census& Census::operator+=(const Census& other) {
  objects += other.objects;
  bytes += other.bytes;
  digest += other.digest;
  return *this;
}

Traffic Totals::traffic() const {
  Traffic all;
  for (const Traffic& kind : sent) all += kind;
  return all;
}

Traffic Totals::collectors_traffic() const {
  Traffic all;
  for (std::size_t kind = 0; kind < sent.size(); ++kind) {
    if (is_collectors(static_cast<Kind>(kind))) all += sent[kind];
  }
  return all;
}

Cycle Result::mean_cycle() const {
  Cycle sum;
  for (const Cycle& cycle : cycles) {
    sum.length += cycle.length;
    sum.floating_objects += cycle.floating_objects;
    sum.floating_bytes += cycle.floating_bytes;
  }
  const std::size_t count = std::max<std::size_t>(cycles.size(), 1);
  return {.length = sum.length / static_cast<double>(count),
          .floating_objects = sum.floating_objects / count,
          .floating_bytes = sum.floating_bytes / count};
}

std::string Result::failure() const {
  std::string text;
  const auto add = [&text](const std::string& clause) { text += (text.empty() ? "" : "; ") + clause; };
  const auto objects = [](std::uint64_t count) {
    return fmt::format("{} {}", format_count(count), count == 1 ? "object was" : "objects were");
  };
  if (totals.counts.lost_objects > 0) add(objects(totals.counts.lost_objects) + " freed while reachable");
  if (totals.counts.overdue_objects > 0)
    add(objects(totals.counts.overdue_objects) + " still there after two cycles as garbage");
  if (text.empty() && totals.survivors != totals.reachable)
    add("the objects left are not the reachable ones");
  if (!first_violation.empty()) add(first_violation);
  return text;
}

Result combine(const Options& options, std::span<const NodeResult> nodes) {
  Result result{.options = options};
  Totals& all = result.totals;
  std::map<std::uint32_t, Cycle> cycles;
  for (const NodeResult& node : nodes) {
    const Totals& own = node.totals;
    for (const Counter& counter : kCounters) all.counts.*counter.member += own.counts.*counter.member;
    for (std::size_t kind = 0; kind < all.sent.size(); ++kind) all.sent[kind] += own.sent[kind];
    all.time = std::max(all.time, own.time);
    all.stall_time += own.stall_time;
    all.gc_time += own.gc_time;
    all.remembered_peak = std::max(all.remembered_peak, own.remembered_peak);
    all.remembered_peak_bytes = std::max(all.remembered_peak_bytes, own.remembered_peak_bytes);
    all.survivors += own.survivors;
    all.reachable += own.reachable;
    result.links.push_back(node.links);
    // Waves overlap, so several nodes may each find that a cycle is over.
    for (const Cycle& cycle : node.cycles) {
      Cycle& first = cycles.try_emplace(cycle.number, cycle).first->second;
      if (cycle.waves < first.waves) first = cycle;
    }
  }
  for (const auto& [number, cycle] : cycles) result.cycles.push_back(cycle);
  result.cycles.pop_back();  // The closing one.
  // Without an audit, this is the only way in which a loss shows.
  if (all.survivors.objects < all.reachable.objects)
    all.counts.lost_objects =
        std::max(all.counts.lost_objects, all.reachable.objects - all.survivors.objects);
  return result;
}

}  // namespace heapwright::dist
