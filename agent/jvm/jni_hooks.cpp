#include "jvm/jni_hooks.hpp"

#include <type_traits>

#include "jvm/adoption.hpp"
#include "jvm/java_classes.hpp"
#include "jvm/roots.hpp"
#include "jvm/types.hpp"

namespace heapwright::agent {
namespace {

using Table = JNINativeInterface_;

Table original;
jmethodID returned_hook = nullptr;
jmethodID used_hook = nullptr;
jmethodID stored_at_hook = nullptr;
jmethodID stored_element_hook = nullptr;

bool is_recorded(JNIEnv* jni) { return recording && !Unrecorded::now() && jni->ExceptionCheck() == 0; }

template <typename... Arguments>
void call(JNIEnv* jni, jmethodID hook, Arguments... arguments) {
  const Unrecorded unrecorded;
  jni->CallStaticVoidMethod(java_classes::hooks(), hook, arguments...);
  jni->ExceptionClear();  // The stack may have overflowed, which is not the caller's to handle.
}

// What to log after a call, given its result, if it has one, and then its arguments.

constexpr auto kReturns = [](JNIEnv* jni, jobject result, auto...) { call(jni, returned_hook, result, 0); };
constexpr auto kUses = [](JNIEnv* jni, jobject array, auto...) { call(jni, used_hook, array); };
constexpr auto kExposes = [](JNIEnv* jni, const void*, jobject array, auto...) { kUses(jni, array); };

constexpr auto kSetsField = [](JNIEnv* jni, jobject holder, jfieldID field, jobject) {
  call(jni, stored_at_hook, JNI_TRUE, holder, jlong{types::offset_of(field)});
};
constexpr auto kSetsStatic = [](JNIEnv* jni, jclass owner, jfieldID field, jobject) {
  jvmti->GetFieldDeclaringClass(owner, field, &owner);
  call(jni, stored_at_hook, JNI_TRUE, owner, jlong{types::static_offset_of(field)});
  jni->DeleteLocalRef(owner);
};
constexpr auto kSetsElement = [](JNIEnv* jni, jobject array, jsize index, jobject) {
  call(jni, stored_element_hook, array, index);
};
constexpr auto kAddsRoot = [](JNIEnv* jni, jobject result, jobject) {
  if (result != nullptr) roots::add(jni, result, trace::RootKind::kJni);
};

template <auto kEntry, const auto& kLog, typename Result, typename... Arguments>
Result JNICALL logged(JNIEnv* jni, Arguments... arguments) {
  if constexpr (std::is_void_v<Result>) {
    (original.*kEntry)(jni, arguments...);
    if (is_recorded(jni)) kLog(jni, arguments...);
  } else {
    Result result = (original.*kEntry)(jni, arguments...);
    if (is_recorded(jni)) kLog(jni, result, arguments...);
    return result;
  }
}

template <const auto& kLog, auto... kEntries>
void hook(Table& table) {
  ((table.*kEntries = logged<kEntries, kLog>), ...);
}

void JNICALL delete_global_ref(JNIEnv* jni, jobject reference) {
  if (reference != nullptr && is_recorded(jni)) roots::drop(jni, reference, trace::RootKind::kJni);
  original.DeleteGlobalRef(jni, reference);
}

}  // namespace

void hook_jni(JNIEnv* jni) {
  const auto find = [&](const char* name, const char* descriptor) {
    return jni->GetStaticMethodID(java_classes::hooks(), name, descriptor);
  };
  returned_hook = find("returned", "(Ljava/lang/Object;I)V");
  used_hook = find("used", "(Ljava/lang/Object;)V");
  stored_at_hook = find("storedAt", "(ZLjava/lang/Object;J)V");
  stored_element_hook = find("storedElement", "(Ljava/lang/Object;I)V");

  JvmtiArray<Table> current;
  jvmti->GetJNIFunctionTable(&current.items);
  original = *current.items;
  // A later JDK has a longer table than this file knows, so it is changed in the JVM's own copy.
  Table& table = *current.items;
  hook<kReturns, &Table::AllocObject, &Table::NewString, &Table::NewStringUTF, &Table::NewObjectArray,
       &Table::NewBooleanArray, &Table::NewByteArray, &Table::NewCharArray, &Table::NewShortArray,
       &Table::NewIntArray, &Table::NewLongArray, &Table::NewFloatArray, &Table::NewDoubleArray>(table);
  hook<kUses, &Table::GetBooleanArrayRegion, &Table::GetByteArrayRegion, &Table::GetCharArrayRegion,
       &Table::GetShortArrayRegion, &Table::GetIntArrayRegion, &Table::GetLongArrayRegion,
       &Table::GetFloatArrayRegion, &Table::GetDoubleArrayRegion, &Table::SetBooleanArrayRegion,
       &Table::SetByteArrayRegion, &Table::SetCharArrayRegion, &Table::SetShortArrayRegion,
       &Table::SetIntArrayRegion, &Table::SetLongArrayRegion, &Table::SetFloatArrayRegion,
       &Table::SetDoubleArrayRegion>(table);
  hook<kExposes, &Table::GetBooleanArrayElements, &Table::GetByteArrayElements, &Table::GetCharArrayElements,
       &Table::GetShortArrayElements, &Table::GetIntArrayElements, &Table::GetLongArrayElements,
       &Table::GetFloatArrayElements, &Table::GetDoubleArrayElements>(table);
  hook<kSetsField, &Table::SetObjectField>(table);
  hook<kSetsStatic, &Table::SetStaticObjectField>(table);
  hook<kSetsElement, &Table::SetObjectArrayElement>(table);
  hook<kAddsRoot, &Table::NewGlobalRef>(table);
  table.DeleteGlobalRef = delete_global_ref;
  jvmti->SetJNIFunctionTable(&table);
}

}  // namespace heapwright::agent
