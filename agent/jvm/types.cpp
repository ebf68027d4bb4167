#include "jvm/types.hpp"

#include <algorithm>
#include <deque>
#include <mutex>

#include "classfile/class_file.hpp"
#include "classfile/descriptor.hpp"
#include "jvm/numbering.hpp"
#include "jvm/spool.hpp"
#include "rewrite/context.hpp"

namespace heapwright::agent::types {
namespace {

struct StaticField {
  jweak mirror;
  jfieldID id;
};

struct Tables {
  std::recursive_mutex lock;
  std::deque<Type> types{1};
  std::vector<StaticField> statics{1};
  jfieldID layout_field = nullptr;
  jobject unsafe = nullptr;
  jmethodID array_base = nullptr;
  jmethodID array_scale = nullptr;
};

Tables& tables = *new Tables;

constexpr jlong kIdMask = 0xffffff;

std::uint32_t ask_unsafe(JNIEnv* jni, jmethodID question, jclass array) {
  const jint answer = jni->CallIntMethod(tables.unsafe, question, array);
  jni->ExceptionClear();
  return static_cast<std::uint32_t>(answer);
}

void describe_array(JNIEnv* jni, jclass mirror, std::string_view signature, Type& type) {
  const bool references = classfile::is_reference(signature.substr(1));
  type.description.kind = references ? trace::ClassKind::kReferenceArray : trace::ClassKind::kPrimitiveArray;
  type.description.base_size = ask_unsafe(jni, tables.array_base, mirror);
  type.description.element_size = ask_unsafe(jni, tables.array_scale, mirror);
}

void add_static(JNIEnv* jni, jclass mirror, Field field, Type& type) {
  field.offset = static_offset_of(field.id);
  field.static_index = static_cast<std::uint32_t>(tables.statics.size());
  tables.statics.push_back({jni->NewWeakGlobalRef(mirror), field.id});
  type.own_statics.push_back(std::move(field));
}

void add_field(Field field, Type& type) {
  field.offset = offset_of(field.id);
  const trace::Field described{field.name, classfile::type_name(field.type), type.id, field.offset};
  if (field.name.starts_with(rewrite::kAddedFieldPrefix) && type.internal_name.starts_with("java/lang/")) {
    type.added_size += sizeof(jlong);
  } else if (!classfile::is_reference(field.type)) {
    type.description.primitives.push_back(described);
  } else if (field.name != "discovered" || type.internal_name != "java/lang/ref/Reference") {
    // That one links the collector's own lists, and keeps nothing alive for the program.
    type.description.references.push_back(described);
    type.slots.push_back(field.id);
  }
  type.own_fields.push_back(std::move(field));
}

void weaken_referent(Type& type) {
  using trace::Strength;
  constexpr std::array<std::pair<std::string_view, Strength>, 4> kStrengths{{
      {"java/lang/ref/SoftReference", Strength::kSoft},
      {"java/lang/ref/WeakReference", Strength::kWeak},
      {"java/lang/ref/PhantomReference", Strength::kPhantom},
      {"java/lang/ref/FinalReference", Strength::kFinal},
  }};
  for (const auto& [name, strength] : kStrengths) {
    if (name != type.internal_name) continue;
    std::ranges::find(type.description.references, "referent", &trace::Field::name)->strength = strength;
  }
}

void describe_fields(JNIEnv* jni, jclass mirror, Type& type) {
  if (type.super != nullptr) {
    type.description.super = type.super->id;
    type.description.references = type.super->description.references;
    type.description.primitives = type.super->description.primitives;
    type.slots = type.super->slots;
    type.added_size = type.super->added_size;
  }
  JvmtiArray<jfieldID> fields;
  jvmti->GetClassFields(mirror, &fields.count, &fields.items);
  for (jfieldID id : fields) {
    JvmtiString name;
    JvmtiString descriptor;
    jint modifiers = 0;
    jvmti->GetFieldName(mirror, id, &name.items, &descriptor.items, nullptr);
    jvmti->GetFieldModifiers(mirror, id, &modifiers);
    Field field{id, name.text(), descriptor.text()};
    if ((modifiers & classfile::kStatic) == 0) {
      add_field(std::move(field), type);
    } else if (classfile::is_reference(field.type)) {
      add_static(jni, mirror, std::move(field), type);
    }
  }
  weaken_referent(type);
}

void publish(JNIEnv* jni, jclass mirror, const Type& type) {
  spool::note({.type = {{type.id, type.description}}});
  jni->SetLongField(mirror, tables.layout_field, packed_layout(type));
}

Type& find_or_describe(JNIEnv* jni, jclass mirror) {
  if (const jlong id = jni->GetLongField(mirror, tables.layout_field) & kIdMask; id != 0)
    return tables.types[id];
  const AgentFrame frame(jni);
  jclass super = jni->GetSuperclass(mirror);
  Type& type =
      tables.types.emplace_back(Type{.super = super == nullptr ? nullptr : &find_or_describe(jni, super)});
  type.id = ClassId{static_cast<std::uint32_t>(tables.types.size() - 1)};
  const std::string signature = signature_of(mirror);
  // A hidden class's signature has a suffix after a dot.
  const std::size_t start = signature.find_first_not_of('[') + 1;
  type.internal_name = signature.substr(start, signature.find_first_of(".;") - start);
  jobject loader = nullptr;
  jvmti->GetClassLoader(mirror, &loader);
  type.description.name = classfile::type_name(signature);
  type.description.application = !is_jdk_loader(jni, loader) && !rewrite::has_jdk_name(type.internal_name);
  if (signature[0] == '[') {
    type.internal_name = signature;
    describe_array(jni, mirror, signature, type);
  } else {
    type.is_mirror = type.internal_name == "java/lang/Class";
    describe_fields(jni, mirror, type);
  }
  publish(jni, mirror, type);
  for (const Field& field : type.own_statics) {
    spool::note({.field = {{{type.id, field.name, field.offset}, hash_of(mirror)}}});
  }
  return type;
}

const Field* find(const std::vector<Field>& fields, const Numbering::FieldName& wanted) {
  const auto found = std::ranges::find_if(
      fields, [&](const Field& field) { return field.name == wanted.name && field.type == wanted.type; });
  return found == fields.end() ? nullptr : &*found;
}

/// In the order of section 5.4.3.2 of the JVM specification.
const Field* find_static(JNIEnv* jni, jclass mirror, const Numbering::FieldName& wanted) {
  if (mirror == nullptr) return nullptr;
  if (const Field* field = find(of_class(jni, mirror).own_statics, wanted)) return field;
  JvmtiArray<jclass> interfaces;
  jvmti->GetImplementedInterfaces(mirror, &interfaces.count, &interfaces.items);
  for (jclass interface : interfaces) {
    if (const Field* field = find_static(jni, interface, wanted)) return field;
  }
  return find_static(jni, jni->GetSuperclass(mirror), wanted);
}

bool is_linked(jclass mirror) {
  jint status = 0;
  jvmti->GetClassStatus(mirror, &status);
  return (status & JVMTI_CLASS_STATUS_PREPARED) != 0;
}

}  // namespace

// HotSpot keeps an instance field's offset in the id itself, and a static one's in what the id points at.

std::uint32_t offset_of(jfieldID instance_field) {
  return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(instance_field) >> 2);
}

std::uint32_t static_offset_of(jfieldID static_field) {
  return reinterpret_cast<const std::uint32_t*>(static_field)[4];
}

std::optional<trace::Layout> calibrate(JNIEnv* jni) {
  const AgentFrame frame(jni);
  jclass unsafe = jni->FindClass("jdk/internal/misc/Unsafe");
  jfieldID the_unsafe = jni->GetStaticFieldID(unsafe, "theUnsafe", "Ljdk/internal/misc/Unsafe;");
  if (the_unsafe == nullptr) return {};
  tables.unsafe = jni->NewGlobalRef(jni->GetStaticObjectField(unsafe, the_unsafe));
  tables.array_base = jni->GetMethodID(unsafe, "arrayBaseOffset0", "(Ljava/lang/Class;)I");
  tables.array_scale = jni->GetMethodID(unsafe, "arrayIndexScale0", "(Ljava/lang/Class;)I");
  jmethodID offset = jni->GetMethodID(unsafe, "objectFieldOffset1", "(Ljava/lang/Class;Ljava/lang/String;)J");
  tables.layout_field = jni->GetFieldID(jni->GetObjectClass(unsafe), rewrite::kClassLayoutField, "J");
  if (jni->ExceptionCheck() != 0) return {};

  const auto true_offset = [&](jclass owner, const char* name) {
    const jlong found = jni->CallLongMethod(tables.unsafe, offset, owner, jni->NewStringUTF(name));
    return jni->ExceptionCheck() != 0 ? -1 : found;
  };
  jclass box = jni->FindClass("java/lang/Byte");
  const std::uint32_t header_size = offset_of(jni->GetFieldID(box, "value", "B"));
  if (header_size != true_offset(box, "value") ||
      static_offset_of(the_unsafe) != true_offset(unsafe, "theUnsafe")) {
    return {};
  }
  jclass references = jni->FindClass("[Ljava/lang/Object;");
  shared.element_base = ask_unsafe(jni, tables.array_base, references);
  shared.element_size = ask_unsafe(jni, tables.array_scale, references);

  // The alignment is the first step in the sizes of ever longer arrays.
  const Bytes smallest = size_of(jni->NewByteArray(0), {});
  Bytes next = smallest;
  for (jsize length = 1; next == smallest; ++length) next = size_of(jni->NewByteArray(length), {});
  return trace::Layout{header_size, shared.element_size, static_cast<std::uint32_t>(next - smallest)};
}

const Type& of_class(JNIEnv* jni, jclass mirror) {
  const std::scoped_lock guard(tables.lock);
  return find_or_describe(jni, mirror);
}

const Type& of_object(JNIEnv* jni, jobject object) {
  const std::scoped_lock guard(tables.lock);
  jclass mirror = jni->GetObjectClass(object);
  Type& type = find_or_describe(jni, mirror);
  if (type.description.base_size == 0) {  // Only an instance tells.
    type.description.base_size = static_cast<std::uint32_t>(size_of(object, type));
    publish(jni, mirror, type);
  }
  jni->DeleteLocalRef(mirror);
  return type;
}

Bytes size_of(jobject object, const Type& type) {
  jlong size = 0;
  jvmti->GetObjectSize(object, &size);
  return static_cast<Bytes>(size) - type.added_size;
}

jlong packed_layout(const Type& type) {
  return jlong{type.description.base_size} << 32 | type.description.element_size << 24 | raw(type.id);
}

std::uint32_t match_site(std::uint32_t site, ClassId type) {
  const std::string made = Numbering::instance().made_at(site);
  const std::scoped_lock guard(tables.lock);
  if (tables.types[raw(type)].internal_name != made) return 0;
  return shared.site_classes[site / 2] = raw(type);
}

std::uint32_t resolve_field(JNIEnv* jni, jobject holder, std::uint32_t number) {
  const auto wanted = Numbering::instance().field(number);
  const Type* type = &of_object(jni, holder);
  while (type != nullptr && type->internal_name != wanted.owner) type = type->super;
  for (; type != nullptr; type = type->super) {
    if (const Field* field = find(type->own_fields, wanted)) return shared.numbers[number] = field->offset;
  }
  return 0;
}

std::uint32_t resolve_static(JNIEnv* jni, jclass owner, std::uint32_t number) {
  const auto wanted = Numbering::instance().field(number);
  const AgentFrame frame(jni);
  // The JVM need not link a class through which an inherited field is named.
  while (owner != nullptr && !is_linked(owner)) owner = jni->GetSuperclass(owner);
  const Field* field = find_static(jni, owner, wanted);
  return field == nullptr ? 0 : shared.numbers[number] = field->static_index;
}

jobject static_value(JNIEnv* jni, std::uint32_t index) {
  if (index == 0) return nullptr;
  const std::scoped_lock guard(tables.lock);
  const StaticField& field = tables.statics[index];
  return jni->GetStaticObjectField(static_cast<jclass>(field.mirror), field.id);
}

}  // namespace heapwright::agent::types
