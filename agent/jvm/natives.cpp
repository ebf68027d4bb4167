// The native methods of HeapwrightAgent.java.

#include <array>

#include "jvm/adoption.hpp"
#include "jvm/recorder.hpp"
#include "jvm/roots.hpp"
#include "jvm/spool.hpp"
#include "jvm/threads.hpp"
#include "jvm/types.hpp"

namespace heapwright::agent {
namespace {

jlong attach(JNIEnv* jni, jclass /*agent*/) {
  ThreadLog& log = threads::current_log(jni);
  jthread thread = nullptr;
  jvmti->GetCurrentThread(&thread);
  if (log.is_virtual == 0) roots::add(jni, thread, trace::RootKind::kVm);
  return reinterpret_cast<jlong>(&log);
}

void collected(JNIEnv* jni, jclass /*agent*/) {
  roots::take_snapshot(jni, roots::Occasion::kMidway);
  spool::append(threads::current_log(jni), {Kind::kCollection});
}

/// Java's `int` and this side's numbers are passed alike.
using Number = std::uint32_t;

template <typename Function>
JNINativeMethod method(const char* name, const char* descriptor, Function function) {
  return {const_cast<char*>(name), const_cast<char*>(descriptor), reinterpret_cast<void*>(+function)};
}

void register_natives(JNIEnv* env, jclass agent) {
  const std::array methods{
      method("attach", "()J", attach),
      method("flush", "()V", [](JNIEnv* jni, jclass) { spool::flush(&threads::current_log(jni)); }),
      method("takeIdentities", "()V", [](JNIEnv* jni, jclass) { recorder::take_identities(jni); }),
      method("endWindow", "(I)V", [](JNIEnv* jni, jclass, Number site) { recorder::end_window(jni, site); }),
      method("sample", "(I)I", [](JNIEnv* jni, jclass, Number site) { return recorder::sample(jni, site); }),
      method("describe", "(Ljava/lang/Object;)J",
             [](JNIEnv* jni, jclass, jobject it) { return types::packed_layout(types::of_object(jni, it)); }),
      method("matchSite", "(II)I",
             [](JNIEnv*, jclass, Number site, ClassId type) { return types::match_site(site, type); }),
      method(
          "resolveField", "(Ljava/lang/Object;I)I",
          [](JNIEnv* jni, jclass, jobject it, Number field) { return types::resolve_field(jni, it, field); }),
      method(
          "resolveStatic", "(Ljava/lang/Object;I)I",
          [](JNIEnv* jni, jclass, jclass it, Number field) { return types::resolve_static(jni, it, field); }),
      method("staticValue", "(I)Ljava/lang/Object;",
             [](JNIEnv* jni, jclass, Number index) { return types::static_value(jni, index); }),
      method("adopt", "(Ljava/lang/Object;II)I",
             [](JNIEnv* jni, jclass, jobject it, Number site, Number caller) {
               return adopt(jni, it, {site, caller});
             }),
      method("rescan", "(Ljava/lang/Object;II)V",
             [](JNIEnv* jni, jclass, jobject it, Number site, Number caller) {
               rescan(jni, it, {site, caller});
             }),
      method("pin", "(Ljava/lang/Object;)V", [](JNIEnv* jni, jclass, jobject it) { roots::pin(jni, it); }),
      method("collected", "()V", collected),
  };
  env->RegisterNatives(agent, methods.data(), methods.size());
}

}  // namespace
}  // namespace heapwright::agent

// The JVM looks a native method up with Java code, which has hooks. So only this one is looked up, before
// they are on. NOLINTNEXTLINE(readability-identifier-naming)
extern "C" JNIEXPORT jlong JNICALL Java_java_lang_HeapwrightAgent_registerNatives(JNIEnv* jni, jclass agent) {
  heapwright::agent::register_natives(jni, agent);
  return reinterpret_cast<jlong>(&heapwright::agent::shared);
}
