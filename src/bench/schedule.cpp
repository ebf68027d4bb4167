#include "heapwright/bench/schedule.hpp"

#include <algorithm>
#include <set>

#include "heapwright/base/error.hpp"
#include "heapwright/base/random.hpp"
#include "heapwright/base/text.hpp"

namespace heapwright::bench {
namespace {

/// Workloads that must share a machine.
struct Batch {
  std::set<std::string> workloads;
  std::size_t cells = 0;
  const Machine* home = nullptr;
};

std::vector<Batch> batches_of(const Plan& plan, const Records& records) {
  std::map<std::string, std::string> leaders;
  for (const Workload& workload : plan.workloads) leaders[workload.name] = workload.name;
  for (const Claim& claim : plan.claims) {
    if (!claim.over.contains("workload")) continue;
    for (const Cell& cell : plan.cells) {
      if (!is_chosen(place_of(cell), claim.of)) continue;
      const auto partner = leaders.find(partner_of(place_of(cell), claim).at("workload"));
      if (partner == leaders.end()) continue;
      const auto [from, to] = std::pair(leaders[cell.setup.workload], partner->second);
      for (auto& [workload, leader] : leaders) leader = leader == from ? to : leader;
    }
  }
  std::map<std::string, Batch> by_leader;
  for (const Cell& cell : plan.cells) {
    Batch& batch = by_leader[leaders[cell.setup.workload]];
    batch.workloads.insert(cell.setup.workload);
    ++batch.cells;
  }
  std::set<std::string> begun;
  for (const auto& [key, invocation] : records.invocations) begun.insert(invocation.setup.workload);
  for (const Session& session : records.sessions) {
    for (const std::string& workload : session.workloads) {
      if (begun.contains(workload) && leaders.contains(workload))
        by_leader[leaders[workload]].home = &session.machine;
    }
  }
  std::vector<Batch> batches;
  for (auto& [leader, batch] : by_leader) batches.push_back(std::move(batch));
  std::ranges::stable_sort(batches, std::greater(), &Batch::cells);
  return batches;
}

}  // namespace

std::vector<std::vector<std::string>> deal_workloads(const Plan& plan, const Records& records,
                                                     const std::vector<Machine>& workers) {
  std::vector<std::vector<std::string>> hands(workers.size());
  std::vector<std::size_t> loads(workers.size());
  for (const Batch& batch : batches_of(plan, records)) {
    const Machine* home = batch.home;
    const auto cost = [&](std::size_t worker) {
      const Machine& machine = workers[worker];
      return std::tuple(home != nullptr && !machine.is_like(*home),
                        home != nullptr && machine.host != home->host, loads[worker]);
    };
    std::size_t best = 0;
    for (std::size_t worker = 1; worker < workers.size(); ++worker)
      best = cost(worker) < cost(best) ? worker : best;
    if (std::get<0>(cost(best))) {
      fail(
          "{} began on {} ({} cores of {}), and its runs cannot be compared with any on this machine. Resume "
          "there, or start again with --fresh",
          printable(*batch.workloads.begin()), printable(home->host), home->cores,
          printable(home->processor));
    }
    loads[best] += batch.cells;
    hands[best].insert(hands[best].end(), batch.workloads.begin(), batch.workloads.end());
  }
  return hands;
}

std::vector<std::size_t> order_of_round(const Plan& plan, const std::vector<std::string>& workloads,
                                        unsigned round) {
  Random random(round);
  std::vector<std::size_t> order;
  for (const Workload& workload : plan.workloads) {
    if (std::ranges::count(workloads, workload.name) == 0) continue;
    const std::size_t first = order.size();
    for (std::size_t cell = 0; cell < plan.cells.size(); ++cell) {
      if (plan.cells[cell].setup.workload != workload.name) continue;
      order.push_back(cell);
      std::swap(order.back(), order[first + random.below(static_cast<std::uint32_t>(order.size() - first))]);
    }
  }
  return order;
}

void check_same_meaning(const Plan& plan, const Plan& other, const std::string& where) {
  const auto refuse = [&](const std::string& what) { fail("{} {}", printable(what), where); };
  const auto conditions = [](const Method& method) {
    return std::tie(method.warmup, method.timeout_s, method.latency, method.precision, method.roomy_heap);
  };
  if (conditions(plan.method) != conditions(other.method))
    refuse("the warm-up, time-out, latency setting, precision or roomy heap is another");
  for (const Workload& workload : plan.workloads) {
    const auto same = std::ranges::find(other.workloads, workload.name, &Workload::name);
    if (same == other.workloads.end()) continue;
    if (same->digest != workload.digest) refuse(workload.name + " is another program");
    if (same->set != workload.set) refuse(workload.name + " has other params");
  }
  for (const Configuration& runtime : plan.runtimes) {
    const auto same = std::ranges::find(other.runtimes, runtime.name, &Configuration::name);
    if (same == other.runtimes.end()) continue;
    if (same->version != runtime.version) {
      refuse(fmt::format("{} is version {} here, but {}", runtime.name, runtime.version, same->version));
    }
    if (same->base != runtime.base || same->flags != runtime.flags ||
        same->environment != runtime.environment || same->bare != runtime.bare) {
      refuse(runtime.name + " has other flags or variables");
    }
  }
}

}  // namespace heapwright::bench
