#pragma once

// The "[2.100s][info][gc]" before a message of unified logging.

#include <optional>
#include <string_view>

#include "heapwright/gclog/fragment.hpp"

namespace heapwright::gclog {

struct Decorators {
  Stamp stamp;
  std::string_view pid;   ///< Known only beside a thread id, since either alone is just a number.
  std::string_view tags;  ///< Empty unless they begin with "gc" or "safepoint".
  bool detail = false;    ///< The level is debug or trace.

  /// Whether they are more than a program's own line might begin with.
  [[nodiscard]] bool telling() const {
    return stamp.uptime_s || stamp.date_s || stamp.counter_s || !tags.empty();
  }
};

struct DecoratedText {
  std::size_t position = 0;  ///< Of the first bracket.
  Decorators decorators;
  std::string_view message;  ///< To the end of the text.
};

/// The first decorators in `text`. They need not begin it: a log shipper's prefix, a line that was cut, or
/// the program's output without a line end may come first.
std::optional<DecoratedText> find_decorators(std::string_view text);

}  // namespace heapwright::gclog
