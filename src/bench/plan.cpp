#include "heapwright/bench/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "heapwright/base/error.hpp"
#include "heapwright/base/text.hpp"

namespace heapwright::bench {

const Workload& Plan::workload(const std::string& name) const {
  const auto found = std::ranges::find(workloads, name, &Workload::name);
  if (found == workloads.end()) fail("the study has no workload called {}", printable(name));
  return *found;
}

const Configuration& Plan::runtime(const std::string& name) const {
  const auto found = std::ranges::find(runtimes, name, &Configuration::name);
  if (found == runtimes.end()) fail("the study has no runtime called {}", printable(name));
  return *found;
}

std::string label_of(const Size& heap) {
  if (heap.relative()) return fmt::format("{:g}x", heap.multiple);
  return heap.bytes % kMiB == 0 ? fmt::format("{}m", heap.bytes / kMiB) : std::to_string(heap.bytes);
}

Place place_of(const Cell& cell) {
  return {{"workload", cell.setup.workload},
          {"runtime", cell.setup.runtime},
          {"size", cell.size_label},
          {"threads", cell.threads_label},
          {"heap", label_of(cell.heap)},
          {"compressed_references", cell.setup.compressed_references ? "on" : "off"},
          {"escape_analysis", cell.setup.escape_analysis ? "on" : "off"}};
}

bool is_chosen(const Place& place, const Selector& selector) {
  return std::ranges::all_of(selector, [&](const auto& axis) {
    const auto value = place.find(axis.first);
    return value != place.end() && std::ranges::count(axis.second, value->second) > 0;
  });
}

Place partner_of(Place place, const Claim& claim) {
  for (const auto& [axis, values] : claim.over) {
    std::size_t index = 0;
    if (values.size() != 1) {
      const std::vector<std::string>& own = claim.of.at(axis);
      index = static_cast<std::size_t>(std::ranges::find(own, place[axis]) - own.begin());
    }
    place[axis] = values.at(index);
  }
  return place;
}

std::vector<std::vector<Setup>> contenders_of(const Plan& plan) {
  const auto group_of = [&](const Setup& setup) {
    Setup group{.workload = setup.workload};
    if (plan.method.own_min_heap) group.runtime = setup.runtime;
    if (plan.method.min_heap_at_each)
      std::tie(group.size, group.threads) = std::tie(setup.size, setup.threads);
    return group;
  };
  std::map<Setup, std::vector<Setup>> groups;
  for (const Cell& cell : plan.cells) {
    if (!cell.heap.relative()) continue;
    const Setup& setup = cell.setup;
    std::vector<Setup>& group = groups[group_of(setup)];
    const auto same = std::ranges::find_if(group, [&](const Setup& other) {
      return other.runtime == setup.runtime && other.compressed_references == setup.compressed_references &&
             other.escape_analysis == setup.escape_analysis;
    });
    if (same == group.end()) {
      group.push_back(setup);
    } else {
      same->size = std::max(same->size, setup.size);
      same->threads = std::max(same->threads, setup.threads);
    }
  }
  std::vector<std::vector<Setup>> all;
  for (const Cell& cell : plan.cells) {
    all.push_back(cell.heap.relative() ? groups.at(group_of(cell.setup)) : std::vector<Setup>());
  }
  return all;
}

}  // namespace heapwright::bench
