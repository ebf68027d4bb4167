#pragma once

#include <cstdint>

namespace heapwright::dist {

using NodeId = std::uint16_t;
inline constexpr NodeId kMaxNodes = 1024;

/// A global reference: an object's id and the node that owns it. It has no address, so a space moves its
/// objects without telling any other.
class Ref {
 public:
  constexpr Ref() = default;
  constexpr Ref(std::uint64_t id, NodeId home) : bits_(id << kIdShift | kPresent | home) {}

  [[nodiscard]] constexpr std::uint64_t id() const { return bits_ >> kIdShift; }
  [[nodiscard]] constexpr NodeId home() const { return bits_ % kMaxNodes; }
  constexpr explicit operator bool() const { return bits_ != 0; }

  /// In a message, a reference is tagged if its sender knows that it has been shaded.
  [[nodiscard]] constexpr bool is_tagged() const { return (bits_ & kTag) != 0; }
  [[nodiscard]] constexpr Ref with_tag(bool tag) const {
    Ref copy;
    copy.bits_ = tag ? bits_ | kTag : bits_ & ~kTag;
    return copy;
  }

  bool operator==(const Ref&) const = default;

 private:
  static constexpr unsigned kIdShift = 16;
  static constexpr std::uint64_t kPresent = 1 << 15;
  static constexpr std::uint64_t kTag = 1 << 14;

  std::uint64_t bits_ = 0;
};

/// The static fields are the slots of one immortal object on the first node, as dJVM keeps them on its
/// master.
inline constexpr Ref kStatics{0, 0};

}  // namespace heapwright::dist
