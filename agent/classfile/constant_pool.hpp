#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "classfile/bytes.hpp"

namespace heapwright::classfile {

enum class Tag : std::uint8_t {
  kUnused = 0,
  kUtf8 = 1,
  kInteger = 3,
  kFloat = 4,
  kLong = 5,
  kDouble = 6,
  kClass = 7,
  kString = 8,
  kField = 9,
  kMethod = 10,
  kInterfaceMethod = 11,
  kNameAndType = 12,
  kMethodHandle = 15,
  kMethodType = 16,
  kDynamic = 17,
  kInvokeDynamic = 18,
  kModule = 19,
  kPackage = 20,
};

/// A field, a method or a dynamic call site, which has no owner.
struct MemberRef {
  std::string_view owner;
  std::string_view name;
  std::string_view descriptor;
  std::uint16_t owner_index = 0;
};

/// The original entries can be read, and new ones added after them.
class ConstantPool {
 public:
  explicit ConstantPool(Input& input);

  [[nodiscard]] Tag tag(std::uint16_t index) const;
  [[nodiscard]] std::string_view utf8(std::uint16_t index) const { return body(index, Tag::kUtf8); }
  [[nodiscard]] std::string_view class_name(std::uint16_t index) const;
  [[nodiscard]] MemberRef member(std::uint16_t index) const;
  /// Zero if there is none.
  [[nodiscard]] std::uint16_t find_utf8(std::string_view text) const;

  std::uint16_t add_utf8(std::string_view text);
  std::uint16_t add_class(std::string_view name);
  std::uint16_t add_integer(std::uint32_t value);
  std::uint16_t add_method(std::string_view owner, std::string_view name, std::string_view descriptor);

  void write(std::string& out) const;

 private:
  struct Entry {
    Tag tag = Tag::kUnused;
    std::string_view body;
  };

  [[nodiscard]] std::string_view body(std::uint16_t index, Tag expected) const;
  std::uint16_t add_pair(Tag tag, std::uint16_t first, std::uint16_t second);
  std::uint16_t add(const std::string& entry);

  std::vector<Entry> entries_;
  std::string_view original_;
  std::string added_;
  std::unordered_map<std::string, std::uint16_t> added_indexes_;
};

}  // namespace heapwright::classfile
