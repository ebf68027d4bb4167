#include "classfile/class_file.hpp"

namespace heapwright::classfile {
namespace {

constexpr std::uint32_t kMagic = 0xcafebabe;

std::vector<Member> read_members(Input& input, const ConstantPool& pool) {
  std::vector<Member> members(input.u2());
  for (Member& member : members) {
    member.access = input.u2();
    member.name = pool.utf8(member.name_index = input.u2());
    member.descriptor = pool.utf8(member.descriptor_index = input.u2());
    member.attributes = read_attributes(input, pool);
  }
  return members;
}

void write_members(std::string& out, const std::vector<Member>& members) {
  put2(out, members.size());
  for (const Member& member : members) {
    put2(out, member.access);
    put2(out, member.name_index);
    put2(out, member.descriptor_index);
    write_attributes(out, member.attributes);
  }
}

}  // namespace

Attributes read_attributes(Input& input, const ConstantPool& pool) {
  Attributes attributes(input.u2());
  for (Attribute& attribute : attributes) {
    attribute.name = pool.utf8(attribute.name_index = input.u2());
    attribute.body = input.take(input.u4());
  }
  return attributes;
}

void write_attributes(std::string& out, const Attributes& attributes) {
  put2(out, attributes.size());
  for (const Attribute& attribute : attributes) {
    put2(out, attribute.name_index);
    put4(out, attribute.body.size());
    out += attribute.body;
  }
}

const Attribute* find(const Attributes& attributes, std::string_view name) {
  for (const Attribute& attribute : attributes) {
    if (attribute.name == name) return &attribute;
  }
  return nullptr;
}

ClassFile ClassFile::read(std::string_view bytes) {
  Input input(bytes);
  if (input.u4() != kMagic) throw Unrewritable("it is not a class file");
  ClassFile file{input.u2(), input.u2(), ConstantPool(input), input.u2(), input.u2(), input.u2()};
  file.interfaces = input.take(std::size_t{2} * input.u2());
  file.fields = read_members(input, file.pool);
  file.methods = read_members(input, file.pool);
  file.attributes = read_attributes(input, file.pool);
  if (!input.rest().empty()) throw Unrewritable("the class file has bytes after its end");
  return file;
}

std::string ClassFile::write() const {
  std::string out;
  put4(out, kMagic);
  put2(out, minor_version);
  put2(out, major_version);
  pool.write(out);
  put2(out, access);
  put2(out, this_class);
  put2(out, super_class);
  put2(out, interfaces.size() / 2);
  out += interfaces;
  write_members(out, fields);
  write_members(out, methods);
  write_attributes(out, attributes);
  return out;
}

std::string_view ClassFile::source_file() const {
  const Attribute* source = find(attributes, "SourceFile");
  return source == nullptr ? "" : pool.utf8(Input(source->body).u2());
}

}  // namespace heapwright::classfile
