#pragma once

#include <optional>
#include <string>
#include <vector>

#include "heapwright/bench/records.hpp"

namespace heapwright::bench {

/// For each worker, the workloads that it runs. All the cells of a workload stay on one machine, with those
/// of any that a claim sets against it, and a workload that has begun stays where it began or moves to a
/// machine like that one. It is an `Error` if there is none.
std::vector<std::vector<std::string>> deal_workloads(const Plan& plan, const Records& records,
                                                     const std::vector<Machine>& workers);

/// The indices of those workloads' cells, as one round takes them. Workloads keep the plan's order. Each
/// one's cells are together, so that they meet the machine in the same state, but shuffled anew, so that none
/// always follows another.
std::vector<std::size_t> order_of_round(const Plan& plan, const std::vector<std::string>& workloads,
                                        unsigned round);

/// It is an `Error` if a name or the method means something else in `plan` than in `other`, which is `where`.
void check_same_meaning(const Plan& plan, const Plan& other, const std::string& where);

}  // namespace heapwright::bench
