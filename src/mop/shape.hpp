#pragma once

#include <cstdint>
#include <string_view>

#include "heapwright/mop/integers.hpp"

namespace heapwright::mop {

/// Stands for a type in a shape: the 32-bit FNV-1a hash of its name, such as "Node[]".
constexpr std::uint32_t type_tag(std::string_view name) {
  std::uint32_t hash = 0x811c9dc5;
  for (const char letter : name) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x01000193;
  return hash;
}

/// The canonical hash of a heap graph, which `checkpoint` takes.
///
/// The roots are the reference statics in the order of `Program::fields`, then the reference locals of the
/// method that takes the checkpoint, in their order. The end of a program is a checkpoint of statics alone.
/// Objects are numbered from 1 as a breadth-first walk first meets them, and null is 0. The words hashed are
/// the number of each root; then, for each object in turn, its `type_tag`, its length if it is an array, and
/// the number in each strong reference slot, inherited fields first.
class ShapeHash {
 public:
  constexpr void add(std::uint32_t word) {
    low_ = mix(low_ + word + kGolden);
    high_ = mix(high_ + low_);
  }
  [[nodiscard]] constexpr std::uint64_t value() const { return std::uint64_t{high_} << 32 | low_; }

 private:
  std::uint32_t low_ = 0;
  std::uint32_t high_ = 0;
};

struct Shape {
  std::uint32_t line = 0;  ///< Of the checkpoint; 0 for the end of the program.
  std::uint64_t objects = 0;
  std::uint64_t hash = 0;

  auto operator<=>(const Shape&) const = default;
};

}  // namespace heapwright::mop
