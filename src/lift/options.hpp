#pragma once

#include <algorithm>
#include <functional>
#include <limits>

#include "heapwright/mop/limits.hpp"
#include "heapwright/trace/catalog.hpp"

namespace heapwright::lift {

/// A part of a run, on the clock of bytes allocated.
struct Window {
  Bytes from = 0;
  Bytes to = std::numeric_limits<Bytes>::max();

  bool operator==(const Window&) const = default;
};

inline constexpr std::size_t kNoTables = std::numeric_limits<std::size_t>::max();

struct Options {
  Window window;
  /// Leaves out what the runtime made for itself.
  bool application = false;
  /// Of the program's text. If a replay would be longer, the program is a model.
  Bytes max_size = 8 * kMiB;
  /// A trace with more allocations and stores than this gets a model at once, if it looks too irregular.
  std::uint64_t long_trace = 10'000'000;
  /// Makes a model without trying for a replay.
  bool model = false;
  bool anonymize = false;
  /// Keeps each object's first and last use.
  bool uses = false;
  /// A replay of no more statements than about this is all code. In a longer one, what runs least is a table.
  std::size_t most_code = 3000;
  /// Runs the program, and compares it with the trace.
  bool check = true;
  /// Whether a line is one whose allocations get `@liveness`. It may be empty.
  std::function<bool(const trace::Frame&)> is_marked;

  /// `max_size`, up to the longest program that can be read.
  [[nodiscard]] Bytes budget() const { return std::min(max_size, mop::kMaxSourceBytes); }
};

}  // namespace heapwright::lift
