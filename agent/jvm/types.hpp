#pragma once

// Describes classes: their sizes, and the offsets of their fields. None of this runs Java code.

#include <string>
#include <vector>

#include "jvm/jvm.hpp"

namespace heapwright::agent {

struct Field {
  jfieldID id;
  std::string name;
  std::string type;  ///< A descriptor.
  std::uint32_t offset;
  std::uint32_t static_index;  ///< Of a static field that holds a reference.
};

struct Type {
  ClassId id{};
  std::string internal_name;  ///< As its own class file has it.
  const Type* super = nullptr;
  trace::Class description;
  std::vector<Field> own_fields;   ///< Of an instance.
  std::vector<Field> own_statics;  ///< Those that hold references.
  std::vector<jfieldID> slots;     ///< In the order of `description.references`.
  Bytes added_size = 0;            ///< Of the fields that the rewriter added.
  bool is_mirror = false;          ///< It is java.lang.Class.
};

namespace types {

/// Returns nothing if this JVM does not encode its fields as HotSpot is known to.
std::optional<trace::Layout> calibrate(JNIEnv* jni);

/// Of a class that is linked, or an array class.
const Type& of_class(JNIEnv* jni, jclass mirror);
const Type& of_object(JNIEnv* jni, jobject object);
/// What the object would take without the recorder.
Bytes size_of(jobject object, const Type& type);
/// As HeapwrightObjects.java reads it.
jlong packed_layout(const Type& type);

std::uint32_t offset_of(jfieldID instance_field);
std::uint32_t static_offset_of(jfieldID static_field);

// These fill in the tables that the hooks read, and return the entry.
std::uint32_t match_site(std::uint32_t site, ClassId type);
std::uint32_t resolve_field(JNIEnv* jni, jobject holder, std::uint32_t number);
std::uint32_t resolve_static(JNIEnv* jni, jclass owner, std::uint32_t number);

jobject static_value(JNIEnv* jni, std::uint32_t index);

}  // namespace types
}  // namespace heapwright::agent
