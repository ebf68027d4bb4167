#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "classfile/code.hpp"

namespace heapwright::classfile {

struct VerificationType {
  enum Kind : std::uint8_t {
    kTop,
    kInteger,
    kFloat,
    kDouble,
    kLong,
    kNull,
    kUninitializedThis,
    kObject,         ///< `operand` is the class's constant.
    kUninitialized,  ///< `operand` is the offset of its `new`.
  };

  Kind kind = kTop;
  std::uint16_t operand = 0;

  bool operator==(const VerificationType&) const = default;
};

/// An entry of a `StackMapTable`, written out in full.
struct StackFrame {
  std::uint32_t offset = 0;
  std::vector<VerificationType> locals;
  std::vector<VerificationType> stack;

  /// Gives local `slot`, which lies past all the others, a type.
  void add_local(std::uint16_t slot, VerificationType type);
};

/// The types of the method's parameters may be added to the pool.
std::vector<StackFrame> read_stack_map(std::string_view attribute, ClassFile& file, const Member& method);
std::string write_stack_map(std::span<const StackFrame> frames);

}  // namespace heapwright::classfile
