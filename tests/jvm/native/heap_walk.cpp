// An agent that shares no code with the recorder. When the JVM dies, it writes out the heap as a JVMTI heap
// walk sees it, to the file named in its options. Objects go by their identity hashes, and each line is one
// of:
//
//   class OBJECT SIGNATURE     object OBJECT CLASS SIZE     root OBJECT     weak HOLDER REFERENT
//   field|static|vm HOLDER TARGET 0     element HOLDER TARGET INDEX

#include <jvmti.h>

#include <fstream>
#include <span>
#include <string>
#include <thread>
#include <unordered_set>

namespace {

constexpr jlong kReached = -1;
constexpr jlong kSurvivor = -2;

jvmtiEnv* jvmti = nullptr;
std::ofstream out;
std::unordered_set<jlong> written;

jint hash_of(jobject object) {
  jint hash = 0;
  jvmti->GetObjectHashCode(object, &hash);
  return hash;
}

void walk(jvmtiHeapReferenceCallback callback) {
  const jvmtiHeapCallbacks callbacks{.heap_reference_callback = callback};
  jvmti->FollowReferences(0, nullptr, nullptr, &callbacks, nullptr);
}

/// A walk leaves out some loaded classes, and the instance fields of all. This makes roots of both.
void expose_fields_of_classes(JNIEnv* jni) {
  jclass mirror = jni->FindClass("java/lang/Class");
  jint field_count = 0;
  jfieldID* fields = nullptr;
  jvmti->GetClassFields(mirror, &field_count, &fields);
  jint class_count = 0;
  jclass* classes = nullptr;
  jvmti->GetLoadedClasses(&class_count, &classes);
  for (jclass loaded : std::span(classes, class_count)) jni->NewGlobalRef(loaded);
  for (jfieldID field : std::span(fields, field_count)) {
    jint modifiers = 0;
    char* type = nullptr;
    jvmti->GetFieldModifiers(mirror, field, &modifiers);
    jvmti->GetFieldName(mirror, field, nullptr, &type, nullptr);
    constexpr jint kStatic = 8;
    if ((modifiers & kStatic) != 0 || (type[0] != 'L' && type[0] != '[')) continue;
    for (jclass holder : std::span(classes, class_count)) {
      if (jobject value = jni->GetObjectField(holder, field)) {
        out << "field " << hash_of(holder) << ' ' << hash_of(value) << " 0\n";
        jni->NewGlobalRef(value);
      }
    }
  }
}

void tag_reached() {
  walk([](jvmtiHeapReferenceKind, const jvmtiHeapReferenceInfo*, jlong, jlong, jlong, jlong* tag, jlong*,
          jint, void*) -> jint {
    *tag = kReached;
    return JVMTI_VISIT_OBJECTS;
  });
}

std::span<jobject> tagged(jlong tag) {
  jint count = 0;
  jobject* objects = nullptr;
  jvmti->GetObjectsWithTags(1, &tag, &count, &objects, nullptr);
  return {objects, static_cast<std::size_t>(count)};
}

/// Collects, lets the cleaners run, and collects again. The arrays that are left are alive.
void JNICALL on_thread_end(jvmtiEnv* /*jvmti*/, JNIEnv* jni, jthread thread) {
  jvmtiThreadInfo info{};
  jvmti->GetThreadInfo(thread, &info);
  if (info.name != std::string("main")) return;
  for (int round = 0; round < 3; ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    jvmti->ForceGarbageCollection();
  }
  const jvmtiHeapCallbacks callbacks{
      .heap_iteration_callback = [](jlong, jlong, jlong* tag, jint, void*) -> jint {
        *tag = kSurvivor;
        return 0;
      }};
  jvmti->IterateThroughHeap(0, jni->FindClass("[Ljava/lang/Object;"), &callbacks, nullptr);
}

/// Nor does a walk see the arrays in which the VM keeps the constants and call sites of most classes: they
/// are the survivors that it does not reach. This makes roots of their elements.
void expose_constants(JNIEnv* jni) {
  tag_reached();
  for (jobject survivor : tagged(kSurvivor)) {
    auto* table = static_cast<jobjectArray>(survivor);
    for (jsize index = 0; index < jni->GetArrayLength(table); ++index) {
      jni->NewGlobalRef(jni->GetObjectArrayElement(table, index));
    }
  }
}

void tag_with_hashes(JNIEnv* jni) {
  tag_reached();
  jclass mirror = jni->FindClass("java/lang/Class");
  jclass weak = jni->FindClass("java/lang/ref/WeakReference");
  jclass phantom = jni->FindClass("java/lang/ref/PhantomReference");
  jfieldID referent = jni->GetFieldID(weak, "referent", "Ljava/lang/Object;");
  for (jobject object : tagged(kReached)) {
    jvmti->SetTag(object, hash_of(object));
    if (jni->IsInstanceOf(object, mirror) != 0) {
      char* signature = nullptr;
      jvmti->GetClassSignature(static_cast<jclass>(object), &signature, nullptr);
      out << "class " << hash_of(object) << ' ' << signature << '\n';
    } else if (jni->IsInstanceOf(object, weak) != 0 || jni->IsInstanceOf(object, phantom) != 0) {
      if (jobject target = jni->GetObjectField(object, referent)) {
        out << "weak " << hash_of(object) << ' ' << hash_of(target) << '\n';
      }
    }
  }
}

jint JNICALL write_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo* info, jlong type,
                             jlong /*holder_type*/, jlong size, jlong* tag, jlong* holder, jint /*length*/,
                             void* /*data*/) {
  if (written.insert(*tag).second) out << "object " << *tag << ' ' << type << ' ' << size << '\n';
  if (holder == nullptr) {
    out << "root " << *tag << '\n';
  } else if (kind == JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT) {
    out << "element " << *holder << ' ' << *tag << ' ' << info->array.index << '\n';
  } else {
    const bool is_field = kind == JVMTI_HEAP_REFERENCE_FIELD;
    const char* other = kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD ? "static " : "vm ";
    out << (is_field ? "field " : other) << *holder << ' ' << *tag << " 0\n";
  }
  return JVMTI_VISIT_OBJECTS;
}

void JNICALL on_death(jvmtiEnv* /*jvmti*/, JNIEnv* jni) {
  for (const auto step : {expose_fields_of_classes, expose_constants, tag_with_hashes}) {
    jni->PushLocalFrame(1);
    step(jni);
    jni->PopLocalFrame(nullptr);
  }
  walk(write_reference);
  out.close();
}

}  // namespace

extern "C" JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* /*reserved*/) {
  out.open(options);
  vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_1_2);
  jvmtiCapabilities capabilities{};
  capabilities.can_tag_objects = 1;
  jvmti->AddCapabilities(&capabilities);
  jvmtiEventCallbacks callbacks{};
  callbacks.ThreadEnd = on_thread_end;
  callbacks.VMDeath = on_death;
  jvmti->SetEventCallbacks(&callbacks, sizeof callbacks);
  jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, nullptr);
  jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_THREAD_END, nullptr);
  return JNI_OK;
}
