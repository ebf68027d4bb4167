#include "classfile/patch.hpp"

#include <deque>

#include "classfile/stack_map.hpp"

namespace heapwright::classfile {
namespace {

constexpr std::uint16_t kFirstVersionWithFrames = 50;

class Patcher {
 public:
  Patcher(const Patch& patch, const Code& code, ClassFile& file, const Member& method)
      : patch_(patch), code_(code), file_(file), method_(method) {
    std::size_t offset = patch.prologue.size();
    for (Index index = 0; index < code.instructions.size(); ++index) {
      const Instruction& instruction = code.instructions[index];
      labels_.push_back(offset);
      offset += patch.around[index].before.size();
      positions_.push_back(offset);
      if (is_switch(instruction.op)) offset += switch_padding(offset) - switch_padding(instruction.offset);
      offset += instruction.bytes.size() + patch.around[index].after.size();
    }
    labels_.push_back(offset);
    if (offset + patch.on_throw.size() >= 0xffff) throw Unrewritable("it would grow past 64 KB");
  }

  std::string write() {
    std::string bytes = patch_.prologue;
    for (Index index = 0; index < code_.instructions.size(); ++index) {
      bytes += patch_.around[index].before;
      write_instruction(bytes, code_.instructions[index]);
      bytes += patch_.around[index].after;
    }
    if (catches()) put1(bytes += patch_.on_throw, kAthrow);

    std::string out;
    put2(out, code_.max_stack + patch_.new_stack);
    put2(out, code_.max_locals + patch_.new_locals);
    put4(out, bytes.size());
    out += bytes;
    write_handlers(out);
    write_attributes(out, attributes());
    return out;
  }

 private:
  [[nodiscard]] bool catches() const { return !patch_.on_throw.empty(); }

  /// Where a range that started at `offset` now starts. One that covered the method's start still does.
  [[nodiscard]] std::size_t range_start(std::int64_t offset) const {
    return offset == 0 ? 0 : labels_[code_.index_at(offset)];
  }

  void write_instruction(std::string& out, const Instruction& instruction) const {
    if (instruction.targets.empty()) {
      out += instruction.bytes;
      return;
    }
    const std::size_t position = out.size();
    const auto distance = [&](Index target) { return labels_[target] - position; };  // Wraps if negative.
    put1(out, instruction.op);
    if (is_short_branch(instruction.op)) {
      const std::size_t jump = distance(instruction.targets[0]);
      if (jump + 0x8000 > 0xffff) throw Unrewritable("a jump would grow past 32 KB");
      put2(out, jump & 0xffff);
    } else if (is_long_branch(instruction.op)) {
      put4(out, distance(instruction.targets[0]));
    } else {
      out.append(switch_padding(position), '\0');
      Input table(instruction.bytes.substr(1 + switch_padding(instruction.offset)));
      for (std::size_t entry = 0; entry < instruction.targets.size(); ++entry) {
        if (entry > 0 && instruction.op == kLookupswitch) out += table.take(4);
        table.u4();
        put4(out, distance(instruction.targets[entry]));
        if (entry == 0) out += table.take(instruction.op == kTableswitch ? 8 : 4);
      }
    }
  }

  void write_handlers(std::string& out) const {
    std::vector<Handler> handlers = code_.handlers;
    const auto end = static_cast<Index>(code_.instructions.size());
    if (catches()) handlers.push_back({0, end, end, 0});
    put2(out, handlers.size());
    for (const Handler& handler : handlers) {
      for (const Index index : {handler.start, handler.end, handler.target}) put2(out, labels_[index]);
      put2(out, handler.catch_type);
    }
  }

  /// Leaves out attributes that it does not know, such as type annotations, whose offsets would now be wrong.
  Attributes attributes() {
    Attributes kept;
    for (const Attribute& attribute : code_.attributes) {
      const bool lines = attribute.name == "LineNumberTable";
      if (lines || attribute.name == "LocalVariableTable" || attribute.name == "LocalVariableTypeTable") {
        kept.push_back(
            {attribute.name_index, attribute.name, bodies_.emplace_back(move_table(attribute, lines))});
      }
    }
    if (file_.major_version < kFirstVersionWithFrames) return kept;
    if (const auto moved = frames(); !moved.empty()) {
      kept.push_back(
          {file_.pool.add_utf8("StackMapTable"), {}, bodies_.emplace_back(write_stack_map(moved))});
    }
    return kept;
  }

  [[nodiscard]] std::string move_table(const Attribute& attribute, bool lines) const {
    Input table(attribute.body);
    std::string out;
    const unsigned count = table.u2();
    put2(out, count);
    for (unsigned entry = 0; entry < count; ++entry) {
      const std::int64_t start = table.u2();
      put2(out, range_start(start));
      if (!lines) put2(out, range_start(start + table.u2()) - range_start(start));
      out += table.take(lines ? 2 : 6);
    }
    return out;
  }

  std::vector<StackFrame> frames() {
    const Attribute* table = find(code_.attributes, "StackMapTable");
    auto frames = table == nullptr ? std::vector<StackFrame>{} : read_stack_map(table->body, file_, method_);
    for (StackFrame& frame : frames) {
      frame.offset = static_cast<std::uint32_t>(labels_[code_.index_at(frame.offset)]);
      for (auto* types : {&frame.locals, &frame.stack}) {
        for (VerificationType& type : *types) {
          if (type.kind != VerificationType::kUninitialized) continue;
          type.operand = static_cast<std::uint16_t>(positions_.at(code_.index_at(type.operand)));
        }
      }
    }
    if (catches()) {
      frames.push_back({.offset = static_cast<std::uint32_t>(labels_.back()),
                        .stack = {{VerificationType::kObject, file_.pool.add_class("java/lang/Throwable")}}});
    }
    for (const unsigned local : patch_.kept_ints) {
      for (StackFrame& frame : frames) frame.add_local(local, {VerificationType::kInteger});
    }
    return frames;
  }

  const Patch& patch_;
  const Code& code_;
  ClassFile& file_;
  const Member& method_;
  std::vector<std::size_t> labels_;     // Where the code before each instruction starts, and then the end.
  std::vector<std::size_t> positions_;  // Where the instruction itself is.
  std::deque<std::string> bodies_;
};

}  // namespace

std::string apply(const Patch& patch, const Code& code, ClassFile& file, const Member& method) {
  return Patcher(patch, code, file, method).write();
}

}  // namespace heapwright::classfile
