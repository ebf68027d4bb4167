#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "heapwright/dist/options.hpp"

namespace heapwright::dist {

struct Traffic {
  std::uint64_t messages = 0;
  Bytes bytes = 0;

  Traffic& operator+=(const Traffic& other) {
    messages += other.messages;
    bytes += other.bytes;
    return *this;
  }
};

/// Some objects, and their total size.
struct Census {
  std::uint64_t objects = 0;
  Bytes bytes = 0;
  std::uint64_t digest = 0;  ///< Of their ids, in any order.

  void add(std::uint64_t id, Bytes size);
  void remove(std::uint64_t id, Bytes size);
  Census& operator+=(const Census& other);
  bool operator==(const Census&) const = default;
};

/// What each node counts, to be added up.
struct Counts {
  std::uint64_t barrier_checks = 0;
  std::uint64_t barrier_hits = 0;
  std::uint64_t implied_loads = 0;  ///< Hits on references that the trace shows no load for.
  std::uint64_t remembered_entries = 0;
  std::uint64_t objects_scanned = 0;
  std::uint64_t remote_marks = 0;
  std::uint64_t local_collections = 0;
  std::uint64_t freed_locally = 0;
  std::uint64_t freed_globally = 0;
  Bytes bytes_moved = 0;
  std::uint64_t entering_peak = 0;
  Bytes footprint_peak = 0;
  std::uint64_t lost_objects = 0;     ///< Freed while reachable.
  std::uint64_t overdue_objects = 0;  ///< Garbage at a flip, and kept by that cycle.
  std::uint64_t invariant_checks = 0;
  std::uint64_t invariant_failures = 0;
};

struct Counter {
  std::string_view name;
  std::uint64_t Counts::*member;
};

/// Every member of `Counts`, under its name in JSON.
inline constexpr std::array kCounters{
    Counter{"barrier_checks", &Counts::barrier_checks},
    Counter{"barrier_hits", &Counts::barrier_hits},
    Counter{"implied_loads", &Counts::implied_loads},
    Counter{"remembered_entries", &Counts::remembered_entries},
    Counter{"objects_scanned", &Counts::objects_scanned},
    Counter{"remote_marks", &Counts::remote_marks},
    Counter{"local_collections", &Counts::local_collections},
    Counter{"freed_locally", &Counts::freed_locally},
    Counter{"freed_globally", &Counts::freed_globally},
    Counter{"bytes_moved", &Counts::bytes_moved},
    Counter{"entering_peak", &Counts::entering_peak},
    Counter{"footprint_peak", &Counts::footprint_peak},
    Counter{"lost_objects", &Counts::lost_objects},
    Counter{"overdue_objects", &Counts::overdue_objects},
    Counter{"invariant_checks", &Counts::invariant_checks},
    Counter{"invariant_failures", &Counts::invariant_failures},
};

/// One global marking, as of the wave that found it finished.
struct Cycle {
  std::uint32_t number = 0;
  std::uint32_t waves = 0;
  Nanoseconds length = 0;
  std::uint64_t floating_objects = 0;  ///< Marked, but dead by then.
  Bytes floating_bytes = 0;
};

/// The figures of a node or of a cluster.
struct Totals {
  Counts counts;
  std::array<Traffic, kKindNames.size()> sent{};  ///< By kind.
  Nanoseconds time = 0;                           ///< At which the program ended.
  Nanoseconds stall_time = 0;                     ///< For which it waited for a cycle to end.
  Nanoseconds gc_time = 0;                        ///< Modelled work of the collector and its barrier.
  /// The most in all remembered sets together at one cut.
  std::uint64_t remembered_peak = 0;
  Bytes remembered_peak_bytes = 0;
  Census survivors;  ///< Of the closing cycle.
  Census reachable;  ///< At the end, according to the trace.

  [[nodiscard]] Traffic traffic() const;
  [[nodiscard]] Traffic collectors_traffic() const;
};

struct NodeResult {
  Totals totals;
  std::vector<Cycle> cycles;         ///< Those whose end it detected.
  std::vector<std::uint64_t> links;  ///< The messages that it sent to each node.
};

struct Result {
  Options options;
  bool measured = false;  ///< On real processes.
  std::uint64_t events = 0;
  Totals totals;
  std::vector<Cycle> cycles;                      ///< Those that overlapped the program.
  std::vector<std::vector<std::uint64_t>> links;  ///< Messages, by sender and receiver.
  std::string first_violation;                    ///< Of the invariant.

  /// The mean of the cycles' figures.
  [[nodiscard]] Cycle mean_cycle() const;
  /// What went wrong, as clauses. Empty if nothing did.
  [[nodiscard]] std::string failure() const;
};

/// `nodes` are in order.
Result combine(const Options& options, std::span<const NodeResult> nodes);

}  // namespace heapwright::dist
