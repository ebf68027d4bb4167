#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <string_view>
#include <vector>

#include "heapwright/trace/text/line.hpp"

namespace heapwright::trace::text {

/// Turns lines into drafts.
///
/// A trace of any length has only some hundreds of *shapes*: lines with every digit made a zero. So
/// `parse_line` sees each shape once, and for the other lines it is enough to look the shape up and convert
/// the digits where they are known to be, which takes no unpredictable branch.
class LineScanner {
 public:
  /// How many bytes before and after the text must be readable.
  static constexpr std::size_t kMargin = 64;

  /// Writes a draft for each line of `text`, which ends in a line feed, from the start of `drafts`. It counts
  /// them in `count`, which is right even after a `BadLine`. `drafts` only ever grows.
  void scan(std::string_view text, std::vector<Draft>& drafts, std::size_t& count);

  /// By letter.
  [[nodiscard]] const std::bitset<128>& unknown_attributes() const { return unknown_; }

 private:
  static constexpr std::size_t kShapeSize = 48;
  static constexpr unsigned kIndexBits = 14;
  static constexpr std::size_t kMaxShapes = 1 << (kIndexBits - 1);

  struct Shape;

  /// How to read the lines of one shape.
  struct alignas(64) Recipe {
    std::array<char, kShapeSize> shape{};  // With its line feed, and zeros after that.
    // By member. A number is the digits that its mask keeps of the eight bytes before its end.
    std::array<std::uint64_t, Line::kMemberCount> masks{};
    std::array<std::uint8_t, Line::kMemberCount> ends{};
    Draft zeros;  // What the line says if all its numbers are zero.
  };

  /// The shape's entry in the index, which is zero if it is new.
  std::uint16_t& entry_of(const Shape& shape);
  static void follow(const Recipe& recipe, const char* line, Draft& draft);
  Draft learn(std::string_view line);

  std::vector<Recipe> recipes_{1};
  std::vector<std::uint16_t> index_ = std::vector<std::uint16_t>(1 << kIndexBits);  // A hash table.
  std::bitset<128> unknown_;
};

}  // namespace heapwright::trace::text
