#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "classfile/class_file.hpp"
#include "classfile/opcodes.hpp"

namespace heapwright::classfile {

/// A position in `Code::instructions`.
using Index = std::uint32_t;

struct Instruction {
  /// A load or store of a local has its general opcode here, whether it is written short or wide.
  Opcode op{};
  /// The local or the constant that it names.
  std::uint16_t operand = 0;
  std::uint32_t offset = 0;
  std::string_view bytes;
  /// Where it may jump. A switch's default is first.
  std::vector<Index> targets;
};

struct Handler {
  Index start = 0;
  Index end = 0;
  Index target = 0;
  std::uint16_t catch_type = 0;
};

/// A method's `Code` attribute, decoded.
class Code {
 public:
  Code(std::string_view attribute, const ConstantPool& pool);

  /// The instruction at a byte offset. The end of the code counts as one past the last.
  [[nodiscard]] Index index_at(std::int64_t offset) const;
  /// The source line of each instruction, or zero.
  [[nodiscard]] std::vector<std::uint16_t> lines() const;

  std::uint16_t max_stack = 0;
  std::uint16_t max_locals = 0;
  std::vector<Instruction> instructions;
  std::vector<Handler> handlers;
  Attributes attributes;

 private:
  [[nodiscard]] Index target_at(std::int64_t offset) const;

  std::vector<Index> indexes_;  // By offset.
};

/// The padding after a switch's opcode.
constexpr std::size_t switch_padding(std::size_t offset) { return 3 - offset % 4; }

}  // namespace heapwright::classfile
