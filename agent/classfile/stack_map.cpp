#include "classfile/stack_map.hpp"

#include "classfile/descriptor.hpp"

namespace heapwright::classfile {
namespace {

using Type = VerificationType;
using Types = std::vector<Type>;

constexpr unsigned kSameLocalsOneItem = 64;
constexpr unsigned kReserved = 128;
constexpr unsigned kSameLocalsOneItemExtended = 247;
constexpr unsigned kSameExtended = 251;  // Those below it chop locals, and those above append them.
constexpr unsigned kFull = 255;

Type parameter_type(std::string_view type, ConstantPool& pool) {
  switch (type[0]) {
    case 'L': return {Type::kObject, pool.add_class(type.substr(1, type.size() - 2))};
    case '[': return {Type::kObject, pool.add_class(type)};
    case 'F': return {Type::kFloat};
    case 'D': return {Type::kDouble};
    case 'J': return {Type::kLong};
    default: return {Type::kInteger};
  }
}

Types initial_locals(ClassFile& file, const Member& method) {
  Types locals;
  if (!method.is(kStatic)) {
    const bool uninitialized = method.name == "<init>" && file.super_class != 0;
    locals.push_back(uninitialized ? Type{Type::kUninitializedThis} : Type{Type::kObject, file.this_class});
  }
  const Signature signature(method.descriptor);
  for (const auto type : signature.parameters) locals.push_back(parameter_type(type, file.pool));
  return locals;
}

void read_types(Input& input, unsigned count, Types& types) {
  for (; count > 0; --count) {
    Type& type = types.emplace_back(Type{Type::Kind{input.u1()}});
    if (type.kind > Type::kUninitialized) throw Unrewritable("its stack map has an unknown type");
    if (type.kind >= Type::kObject) type.operand = input.u2();
  }
}

void write_types(std::string& out, const Types& types) {
  for (const Type& type : types) {
    put1(out, type.kind);
    if (type.kind >= Type::kObject) put2(out, type.operand);
  }
}

/// Turns the previous frame into the next, and returns the offset's delta.
unsigned read_frame(Input& input, StackFrame& frame) {
  const unsigned kind = input.u1();
  if (kind >= kReserved && kind < kSameLocalsOneItemExtended)
    throw Unrewritable("its stack map is malformed");
  const unsigned delta = kind < kReserved ? kind % kSameLocalsOneItem : input.u2();
  frame.stack.clear();
  if (kind == kFull) {
    frame.locals.clear();
    read_types(input, input.u2(), frame.locals);
    read_types(input, input.u2(), frame.stack);
  } else if (kind >= kSameExtended) {
    read_types(input, kind - kSameExtended, frame.locals);
  } else if (kind > kSameLocalsOneItemExtended) {
    if (kSameExtended - kind > frame.locals.size()) throw Unrewritable("its stack map is malformed");
    frame.locals.resize(frame.locals.size() - (kSameExtended - kind));
  } else if (kind >= kSameLocalsOneItem) {
    read_types(input, 1, frame.stack);
  }
  return delta;
}

}  // namespace

void StackFrame::add_local(std::uint16_t slot, Type type) {
  std::size_t used = 0;
  for (const Type& local : locals) used += local.kind == Type::kLong || local.kind == Type::kDouble ? 2 : 1;
  if (used > slot) throw Unrewritable("its stack map has more locals than the method");
  locals.resize(locals.size() + slot - used);
  locals.push_back(type);
}

std::vector<StackFrame> read_stack_map(std::string_view attribute, ClassFile& file, const Member& method) {
  Input input(attribute);
  std::vector<StackFrame> frames;
  StackFrame frame{.locals = initial_locals(file, method)};
  for (unsigned count = input.u2(); count > 0; --count) {
    frame.offset += read_frame(input, frame) + (frames.empty() ? 0 : 1);
    frames.push_back(frame);
  }
  return frames;
}

std::string write_stack_map(std::span<const StackFrame> frames) {
  std::string out;
  put2(out, frames.size());
  const StackFrame* previous = nullptr;
  for (const StackFrame& frame : frames) {
    const bool same = previous != nullptr && previous->locals == frame.locals && frame.stack.empty();
    put1(out, same ? kSameExtended : kFull);
    put2(out, previous == nullptr ? frame.offset : frame.offset - previous->offset - 1);
    if (!same) {
      put2(out, frame.locals.size());
      write_types(out, frame.locals);
      put2(out, frame.stack.size());
      write_types(out, frame.stack);
    }
    previous = &frame;
  }
  return out;
}

}  // namespace heapwright::classfile
