#pragma once

#include <functional>
#include <span>

#include "heapwright/base/huge_pages.hpp"
#include "heapwright/trace/event.hpp"

namespace heapwright::mop {

/// The interpreter's own heap: a semispace, which holds only what decides the program's events. It has
/// nothing to do with the collectors that are simulated.
class Memory {
 public:
  /// Valid until the next collection. Zero is null.
  using Ref = std::uint32_t;
  /// Is given the function that moves an object, and replaces each root with its result.
  using Roots = std::function<void(const std::function<Ref(Ref)>&)>;

  explicit Memory(Roots roots);

  /// Null if the live objects would pass the limit. `length` is an array's, or else the count of slots.
  Ref allocate(ObjectId id, ClassId type, std::uint32_t length, bool has_slots) {
    const std::size_t size = kHeader + (has_slots ? length : 0);
    if (top_ + size > limit_ && !collect(size)) return 0;
    const auto made = static_cast<Ref>(top_);
    std::uint32_t* words = &words_[made];
    words[0] = static_cast<std::uint32_t>(raw(id));
    words[1] = static_cast<std::uint32_t>(raw(id) >> 32);
    words[kType] = raw(type) << 1 | (has_slots ? 1 : 0);
    words[kLength] = length;
    std::fill(words + kHeader, words + size, 0);
    top_ += size;
    return made;
  }

  /// Null for null.
  [[nodiscard]] ObjectId id(Ref object) const {
    return ObjectId{words_[object] | std::uint64_t{words_[object + 1]} << 32};
  }
  [[nodiscard]] ClassId type(Ref object) const { return ClassId{words_[object + kType] >> 1}; }
  [[nodiscard]] std::uint32_t length(Ref object) const { return words_[object + kLength]; }
  /// Empty for an array of primitives. Weak slots stay null.
  std::span<Ref> slots(Ref object) {
    return {words_.data() + object + kHeader, (words_[object + kType] & 1) != 0 ? length(object) : 0};
  }

 private:
  static constexpr std::size_t kType = 2;
  static constexpr std::size_t kLength = 3;
  static constexpr std::size_t kHeader = 4;

  bool collect(std::size_t wanted);

  Roots roots_;
  HugeVector<std::uint32_t> words_;  // They start with the header of null.
  HugeVector<std::uint32_t> spare_;
  std::size_t top_ = kHeader;
  std::size_t limit_ = 0;
};

}  // namespace heapwright::mop
