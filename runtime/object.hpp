#pragma once

// How objects lie in memory: a header word that describes the object, then its references, then its data.

#include <cstddef>
#include <cstdint>

namespace heapwright::runtime {

inline constexpr std::size_t kWord = 8;
static_assert(sizeof(void*) == kWord);

namespace detail {
/// Throws `std::length_error`.
[[noreturn]] void refuse_type(const char* cause);
}  // namespace detail

/// The layout of an object, which is also its header. A `tag` is the program's, to tell its types apart.
class Type {
 public:
  static constexpr std::uint32_t kMaxTag = (1U << 27) - 1;

  static constexpr Type instance(std::size_t references, std::size_t data_bytes, std::uint32_t tag = 0) {
    if (references > kMaxWords || data_bytes > (kMaxWords - references) * kWord)
      detail::refuse_type("an instance has at most 65,535 words");
    return {kInstance, tag, references << 16 | (references + (data_bytes + kWord - 1) / kWord)};
  }

  static constexpr Type references(std::size_t length, std::uint32_t tag = 0) {
    return {kReferences, tag, length};
  }

  /// An array that the collector does not look into. An element has 1, 2, 4 or 8 bytes.
  static constexpr Type values(std::size_t length, std::size_t element_bytes, std::uint32_t tag = 0) {
    if (element_bytes != 1 && element_bytes != 2 && element_bytes != 4 && element_bytes != 8)
      detail::refuse_type("an element has 1, 2, 4 or 8 bytes");
    return {static_cast<std::uint64_t>(__builtin_ctzll(element_bytes)), tag, length};
  }

  [[nodiscard]] constexpr std::uint32_t tag() const { return bits_ >> kTagShift & kMaxTag; }
  [[nodiscard]] constexpr bool is_array() const { return kind() != kInstance; }
  /// Of an array.
  [[nodiscard]] constexpr std::size_t length() const { return static_cast<std::uint32_t>(bits_); }

  [[nodiscard]] constexpr std::size_t reference_count() const {
    return kind() == kInstance ? length() >> 16 : kind() == kReferences ? length() : 0;
  }

  /// In bytes, with the header: a multiple of `kWord`.
  [[nodiscard]] constexpr std::size_t size() const {
    if (kind() == kInstance) return kWord + (length() & kMaxWords) * kWord;
    return kWord + ((length() << (kind() & 3)) + kWord - 1) / kWord * kWord;
  }

 private:
  friend class Header;

  static constexpr std::size_t kMaxWords = 0xffff;
  static constexpr unsigned kTagShift = 32;
  static constexpr unsigned kKindShift = 59;
  /// An array's kind ends in two bits that are the logarithm of its element's size.
  static constexpr std::uint64_t kInstance = 4;
  static constexpr std::uint64_t kReferences = 7;
  static constexpr std::uint64_t kVisited = 1ULL << 62;
  /// No address has this bit, so a header can give way to a forwarding address, and never fools Boehm.
  static constexpr std::uint64_t kValid = 1ULL << 63;

  constexpr Type(std::uint64_t kind, std::uint64_t tag, std::uint64_t length)
      : bits_(kValid | kind << kKindShift | tag << kTagShift | length) {
    if (length > UINT32_MAX) detail::refuse_type("an array's length is from 0 to 4,294,967,295");
    if (tag > kMaxTag) detail::refuse_type("a tag has at most 27 bits");
  }

  [[nodiscard]] constexpr std::uint64_t kind() const { return bits_ >> kKindShift & 7; }

  std::uint64_t bits_;
};

struct Object {
  Type type;

  /// For collectors. A program goes through `at`, which has the write barrier.
  Object** slots() { return reinterpret_cast<Object**>(this + 1); }

  /// What follows the references.
  template <typename T>
  T* data() {
    return reinterpret_cast<T*>(slots() + type.reference_count());
  }
};

/// A bare reference, or null. It keeps nothing alive, and is void after a safepoint: see heap.hpp.
using Ref = Object*;

}  // namespace heapwright::runtime
