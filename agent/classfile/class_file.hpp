#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "classfile/constant_pool.hpp"

namespace heapwright::classfile {

enum Access : std::uint16_t {
  kPrivate = 0x2,
  kStatic = 0x8,
  kSuper = 0x20,
  kTransient = 0x80,
  kNative = 0x100,
  kInterface = 0x200,
  kAbstract = 0x400,
  kSynthetic = 0x1000,
};

struct Attribute {
  std::uint16_t name_index = 0;
  std::string_view name;
  std::string_view body;
};

using Attributes = std::vector<Attribute>;

Attributes read_attributes(Input& input, const ConstantPool& pool);
void write_attributes(std::string& out, const Attributes& attributes);
/// Null if there is none.
const Attribute* find(const Attributes& attributes, std::string_view name);

struct Member {
  std::uint16_t access = 0;
  std::uint16_t name_index = 0;
  std::uint16_t descriptor_index = 0;
  std::string_view name;
  std::string_view descriptor;
  Attributes attributes;

  [[nodiscard]] bool is(Access flag) const { return (access & flag) != 0; }
};

/// A class file as chapter 4 of the JVM specification lays it out. It points into the bytes that it was read
/// from.
struct ClassFile {
  static ClassFile read(std::string_view bytes);
  [[nodiscard]] std::string write() const;

  [[nodiscard]] std::string_view name() const { return pool.class_name(this_class); }
  /// Empty if the class was compiled without it.
  [[nodiscard]] std::string_view source_file() const;

  std::uint16_t minor_version;
  std::uint16_t major_version;
  ConstantPool pool;
  std::uint16_t access;
  std::uint16_t this_class;
  std::uint16_t super_class;
  std::string_view interfaces;
  std::vector<Member> fields;
  std::vector<Member> methods;
  Attributes attributes;
};

}  // namespace heapwright::classfile
