#pragma once

// The syntax of one line of a GarCoSim trace. docs/text-traces.md describes it.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "heapwright/trace/event.hpp"

namespace heapwright::trace::text {

/// The largest thread, class or field number: the dialect holds them in 32 signed bits.
inline constexpr std::uint64_t kMaxNumber = 0x7fffffff;
inline constexpr std::uint64_t kMaxSlots = 1 << 27;
inline constexpr std::size_t kMaxLineLength = 1 << 16;

/// Thrown for a line that breaks the dialect. The reader adds the file and the line number.
struct BadLine {
  std::string cause;
};

BadLine line_too_long();

/// What a line says, with the trace's own numbers: they have yet to be turned into ids.
struct Draft {
  Op op{};                     ///< Zero for a line with no effect on the heap.
  std::uint8_t flags = 0;      ///< `kVolatile` or none.
  std::uint16_t by_index = 0;  ///< One if a static field is named by `I`, for want of `F`.
  std::uint32_t thread = 0;    ///< `T` plus one, or zero if absent.
  std::uint32_t place = 0;     ///< A slot count, a slot, an offset or a static field's key.
  std::uint32_t type = 0;      ///< `C` plus one, or zero if absent.
  std::uint64_t object = 0;    ///< The object that is made, rooted, accessed or stored into.
  std::uint64_t value = 0;  ///< The size of a new object or of an access, or else the object that is stored.

  bool operator==(const Draft&) const = default;
};

/// A draft, and where its numbers came from.
struct Line {
  /// In the order of `Draft`.
  enum Member : std::uint8_t { kFlags, kThread, kPlace, kType, kObject, kValue, kMemberCount };

  /// Where a member's digits are. There are none if it is absent.
  struct Digits {
    std::uint32_t end = 0;
    std::uint32_t count = 0;
  };

  Draft draft;
  std::array<Digits, kMemberCount> digits{};
  std::size_t longest_number = 0;  ///< In digits, over all the attributes.
  char unknown = 0;                ///< An attribute that the dialect lacks, if there is one.
};

/// `text` has no line feed.
Line parse_line(std::string_view text);

/// A piece of a user's file, cut short and made safe for a message.
std::string quoted(std::string_view text);

/// Removes the first word of `text`, and the blanks before it.
std::string_view take_word(std::string_view& text);

/// Removes a UTF-8 byte order mark. Throws `BadLine` for another.
void skip_byte_order_mark(std::string_view& text);

}  // namespace heapwright::trace::text
