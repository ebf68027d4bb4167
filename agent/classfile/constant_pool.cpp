#include "classfile/constant_pool.hpp"

namespace heapwright::classfile {
namespace {

std::size_t body_size(Tag tag, Input& input) {
  switch (tag) {
    case Tag::kUtf8: return input.u2();
    case Tag::kClass:
    case Tag::kString:
    case Tag::kMethodType:
    case Tag::kModule:
    case Tag::kPackage: return 2;
    case Tag::kMethodHandle: return 3;
    case Tag::kInteger:
    case Tag::kFloat:
    case Tag::kField:
    case Tag::kMethod:
    case Tag::kInterfaceMethod:
    case Tag::kNameAndType:
    case Tag::kDynamic:
    case Tag::kInvokeDynamic: return 4;
    case Tag::kLong:
    case Tag::kDouble: return 8;
    default: throw Unrewritable("its constant pool has an entry of an unknown kind");
  }
}

std::string begin_entry(Tag tag) { return {static_cast<char>(tag)}; }

}  // namespace

ConstantPool::ConstantPool(Input& input) : entries_(input.u2()) {
  const std::string_view start = input.rest();
  for (std::size_t index = 1; index < entries_.size(); ++index) {
    const Tag kind{input.u1()};
    entries_[index] = {kind, input.take(body_size(kind, input))};
    if (kind == Tag::kLong || kind == Tag::kDouble) ++index;
  }
  original_ = start.substr(0, start.size() - input.rest().size());
}

Tag ConstantPool::tag(std::uint16_t index) const {
  return index < entries_.size() ? entries_[index].tag : Tag::kUnused;
}

std::string_view ConstantPool::body(std::uint16_t index, Tag expected) const {
  if (tag(index) != expected) throw Unrewritable("it names a constant of the wrong kind");
  return entries_[index].body;
}

std::string_view ConstantPool::class_name(std::uint16_t index) const {
  return utf8(Input(body(index, Tag::kClass)).u2());
}

MemberRef ConstantPool::member(std::uint16_t index) const {
  const Tag kind = tag(index);
  const bool dynamic = kind == Tag::kDynamic || kind == Tag::kInvokeDynamic;
  const bool method = kind == Tag::kMethod || kind == Tag::kInterfaceMethod;
  Input entry(body(index, dynamic || method ? kind : Tag::kField));
  MemberRef ref;
  ref.owner_index = entry.u2();
  if (!dynamic) ref.owner = class_name(ref.owner_index);
  Input name_and_type(body(entry.u2(), Tag::kNameAndType));
  ref.name = utf8(name_and_type.u2());
  ref.descriptor = utf8(name_and_type.u2());
  if (ref.descriptor.empty()) throw Unrewritable("a descriptor is empty");
  return ref;
}

std::uint16_t ConstantPool::find_utf8(std::string_view text) const {
  for (std::size_t index = 1; index < entries_.size(); ++index) {
    if (entries_[index].tag == Tag::kUtf8 && entries_[index].body == text) {
      return static_cast<std::uint16_t>(index);
    }
  }
  return 0;
}

std::uint16_t ConstantPool::add(const std::string& entry) {
  if (const auto found = added_indexes_.find(entry); found != added_indexes_.end()) return found->second;
  const std::size_t index = entries_.size() + added_indexes_.size();
  if (index >= 0xffff) throw Unrewritable("its constant pool would overflow");
  added_ += entry;
  return added_indexes_[entry] = static_cast<std::uint16_t>(index);
}

std::uint16_t ConstantPool::add_pair(Tag tag, std::uint16_t first, std::uint16_t second) {
  std::string entry = begin_entry(tag);
  put2(entry, first);
  put2(entry, second);
  return add(entry);
}

std::uint16_t ConstantPool::add_utf8(std::string_view text) {
  std::string entry = begin_entry(Tag::kUtf8);
  put2(entry, text.size());
  return add(entry += text);
}

std::uint16_t ConstantPool::add_class(std::string_view name) {
  std::string entry = begin_entry(Tag::kClass);
  put2(entry, add_utf8(name));
  return add(entry);
}

std::uint16_t ConstantPool::add_integer(std::uint32_t value) {
  std::string entry = begin_entry(Tag::kInteger);
  put4(entry, value);
  return add(entry);
}

std::uint16_t ConstantPool::add_method(std::string_view owner, std::string_view name,
                                       std::string_view descriptor) {
  const std::uint16_t owner_index = add_class(owner);
  const std::uint16_t name_index = add_utf8(name);
  return add_pair(Tag::kMethod, owner_index, add_pair(Tag::kNameAndType, name_index, add_utf8(descriptor)));
}

void ConstantPool::write(std::string& out) const {
  put2(out, entries_.size() + added_indexes_.size());
  out += original_;
  out += added_;
}

}  // namespace heapwright::classfile
