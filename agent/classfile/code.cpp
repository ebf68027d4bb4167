#include "classfile/code.hpp"

#include <algorithm>

namespace heapwright::classfile {
namespace {

constexpr Index kInsideInstruction = ~Index{0};

/// Leaves byte offsets in `targets`, since later instructions have no index yet.
void read_switch(Input& input, Instruction& instruction) {
  const auto read_target = [&] { instruction.targets.push_back(instruction.offset + input.u4()); };
  input.take(switch_padding(instruction.offset));
  read_target();
  std::int64_t count = input.s4();
  if (instruction.op == kTableswitch) count = input.s4() - count + 1;
  for (; count > 0; --count) {
    if (instruction.op == kLookupswitch) input.u4();
    read_target();
  }
}

Instruction read_instruction(Input& input, std::uint32_t offset) {
  const std::string_view start = input.rest();
  Instruction instruction{.op = Opcode{input.u1()}, .offset = offset};
  const Opcode op = instruction.op;
  const std::size_t length = info(op).length;
  if (is_switch(op)) {
    read_switch(input, instruction);
  } else if (is_short_branch(op) || is_long_branch(op)) {
    instruction.targets = {offset + static_cast<Index>(is_long_branch(op) ? input.s4() : input.s2())};
  } else if (op == kWide) {
    instruction.op = Opcode{input.u1()};
    instruction.operand = input.u2();
    if (instruction.op == kIinc) input.u2();
    const bool local = (instruction.op >= kIload && instruction.op <= kAload) ||
                       (instruction.op >= kIstore && instruction.op <= kAstore);
    if (!local && instruction.op != kIinc && instruction.op != kRet) throw Unrewritable("it misuses wide");
  } else if ((op >= kIload0 && op <= kAload3) || (op >= kIstore0 && op <= kAstore3)) {
    const int form = op - (op <= kAload3 ? kIload0 : kIstore0);
    instruction.op = static_cast<Opcode>((op <= kAload3 ? kIload : kIstore) + form / 4);
    instruction.operand = static_cast<std::uint16_t>(form % 4);
  } else if (length > 1) {
    Input operands(input.take(length - 1));
    instruction.operand = length == 2 ? operands.u1() : operands.u2();
  }
  instruction.bytes = start.substr(0, start.size() - input.rest().size());
  return instruction;
}

}  // namespace

Code::Code(std::string_view attribute, const ConstantPool& pool) {
  Input input(attribute);
  max_stack = input.u2();
  max_locals = input.u2();
  const std::string_view bytes = input.take(input.u4());
  if (bytes.empty() || bytes.size() > 0xffff) throw Unrewritable("its code has an impossible length");

  indexes_.assign(bytes.size() + 1, kInsideInstruction);
  instructions.reserve(bytes.size() / 2 + 1);
  for (Input code(bytes); !code.rest().empty();) {
    const auto offset = static_cast<std::uint32_t>(bytes.size() - code.rest().size());
    indexes_[offset] = static_cast<Index>(instructions.size());
    instructions.push_back(read_instruction(code, offset));
  }
  indexes_.back() = static_cast<Index>(instructions.size());
  for (Instruction& instruction : instructions) {
    for (Index& target : instruction.targets) target = target_at(target);
  }

  handlers.resize(input.u2());
  for (Handler& handler : handlers) {
    handler = {target_at(input.u2()), index_at(input.u2()), target_at(input.u2()), input.u2()};
  }
  attributes = read_attributes(input, pool);
}

Index Code::index_at(std::int64_t offset) const {
  if (offset < 0 || offset >= std::ssize(indexes_) || indexes_[offset] == kInsideInstruction) {
    throw Unrewritable("it names an offset where no instruction starts");
  }
  return indexes_[offset];
}

Index Code::target_at(std::int64_t offset) const {
  return index_at(offset == std::ssize(indexes_) - 1 ? -1 : offset);
}

std::vector<std::uint16_t> Code::lines() const {
  std::vector<std::uint16_t> lines(instructions.size());
  for (const Attribute& attribute : attributes) {
    if (attribute.name != "LineNumberTable") continue;
    Input table(attribute.body);
    for (unsigned count = table.u2(); count > 0; --count) {
      const Index index = target_at(table.u2());
      lines[index] = table.u2();
    }
  }
  for (std::size_t index = 1; index < lines.size(); ++index) {
    if (lines[index] == 0) lines[index] = lines[index - 1];
  }
  return lines;
}

}  // namespace heapwright::classfile
