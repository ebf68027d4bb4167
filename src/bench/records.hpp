#pragma once

// A study's stored results: JSON Lines that are only ever added to. docs/bench.md specifies them, and every
// later release must read what this one writes.

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "heapwright/bench/invocation.hpp"
#include "heapwright/bench/machine.hpp"
#include "heapwright/bench/min_heap.hpp"

namespace heapwright::bench {

inline constexpr int kFormatVersion = 1;

/// One stretch of work on one machine.
struct Session {
  std::string date;  ///< ISO 8601, in UTC.
  std::string version;
  Machine machine;
  std::vector<std::string> workloads;  ///< Those that it was dealt.
};

struct Records {
  /// The last is the study. Results that only an earlier one asked for are kept, but not reported.
  std::vector<Plan> plans;
  std::vector<Session> sessions;
  std::map<std::vector<Setup>, Minimum> minima;                         ///< By their contenders.
  std::map<std::tuple<Setup, bool, unsigned>, Invocation> invocations;  ///< By setup, `is_trial` and round.

  /// These keep the first of two records of one thing, and give whether it was new.
  bool add(const Minimum& minimum);
  bool add(const Invocation& invocation);

  [[nodiscard]] const Invocation* find(const Setup& setup, bool is_trial, unsigned round) const;
  /// The heap of a cell with those contenders, unless its minimum is unknown.
  [[nodiscard]] std::optional<Bytes> heap_of(const Cell& cell, const std::vector<Setup>& contenders) const;
  /// A setup is run no more once its first two runs have failed, as time-outs are dear.
  [[nodiscard]] bool is_given_up(const Setup& setup) const;
};

/// Each of these is one line with its end.
std::string header_line();
std::string line_of(const Plan& plan);
std::string line_of(const Session& session);
std::string line_of(const Minimum& minimum);
std::string line_of(const Invocation& invocation);

/// Leaves out a last line that was cut short. `name` is for messages.
Records parse_records(std::string_view text, const std::string& name);

}  // namespace heapwright::bench
