#include "heapwright/record/notes.hpp"

#include <utf8cpp/utf8.h>

#include <cstring>

#include "heapwright/base/text.hpp"

namespace heapwright::record {
namespace {

void convert(std::string& name) { name = from_modified_utf8(name); }

void convert(trace::Class& type) {
  convert(type.name);
  for (auto* fields : {&type.references, &type.primitives}) {
    for (trace::Field& field : *fields) {
      convert(field.name);
      convert(field.type);
    }
  }
}

void add(Notes& notes, Note note) {
  if (note.jvm) {
    for (auto& [key, value] : note.jvm->properties) convert(value);
    notes.jvm = std::move(note.jvm);
  } else if (note.type) {
    convert(note.type->type);
    notes.classes.resize(std::max<std::size_t>(notes.classes.size(), raw(note.type->id) + 1));
    notes.classes[raw(note.type->id)] = std::move(note.type->type);
  } else if (note.field) {
    convert(note.field->field.name);
    notes.statics.push_back(std::move(*note.field));
  } else if (note.site) {
    notes.sites.push_back(std::move(*note.site));
  } else if (note.thread) {
    notes.thread_names[note.thread->thread] = from_modified_utf8(note.thread->name);
  } else if (note.method) {
    notes.methods.push_back({from_modified_utf8(note.method->name), note.method->marked});
  } else if (note.warning) {
    notes.warnings.push_back(from_modified_utf8(*note.warning));
  } else if (note.refusal) {
    notes.refusal = from_modified_utf8(*note.refusal);
  } else if (note.stop) {
    notes.stop = std::move(note.stop);
  } else if (note.non_heap) {
    notes.non_heap = std::max(notes.non_heap, *note.non_heap);
  }
}

}  // namespace

Notes Notes::parse(std::string_view bytes) {
  Notes notes;
  for (std::uint32_t size = 0; bytes.size() >= sizeof size; bytes.remove_prefix(size)) {
    std::memcpy(&size, bytes.data(), sizeof size);
    bytes.remove_prefix(sizeof size);
    if (size > bytes.size()) break;
    add(notes, message::decode<Note>(bytes.substr(0, size)));
  }
  return notes;
}

trace::Frame Notes::frame(std::uint32_t site) const {
  std::size_t named = site / 2;
  const std::uint32_t line = sites.at(named).line;
  while (named > 0 && sites[named].method.empty()) --named;
  return {from_modified_utf8(sites[named].method), from_modified_utf8(sites[named].file), line,
          is_application_site(site)};
}

// Section 4.4.7 of the JVM specification: zero takes two bytes, and each half of a surrogate pair takes
// three.
std::string from_modified_utf8(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const auto byte = [&](std::size_t index) { return index < bytes.size() ? bytes[index] & 0xff : 0; };
    if (byte(0) == 0xc0 && byte(1) == 0x80) {
      text += '\0';
      bytes.remove_prefix(2);
    } else if (byte(0) == 0xed && byte(1) >> 4 == 0xa && byte(3) == 0xed && byte(4) >> 4 == 0xb &&
               byte(5) != 0) {
      const auto half = [&](std::size_t index) {
        return (byte(index) & 0xf) << 6 | (byte(index + 1) & 0x3f);
      };
      utf8::append(0x10000 + (half(1) << 10 | half(4)), std::back_inserter(text));
      bytes.remove_prefix(6);
    } else {
      text += bytes[0];
      bytes.remove_prefix(1);
    }
  }
  return to_utf8(text);
}

}  // namespace heapwright::record
