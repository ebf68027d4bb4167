#include "jvm/threads.hpp"

#include <pthread.h>

#include <algorithm>
#include <utility>

#include "jvm/spool.hpp"
#include "rewrite/hooks.hpp"

namespace heapwright::agent::threads {
namespace {

jfieldID name_field = nullptr;
jfieldID log_field = nullptr;
thread_local ThreadLog* own_log = nullptr;

void find_stack(ThreadLog& log) {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &log.stack_start, &size);
  pthread_attr_destroy(&attributes);
  log.stack_size = static_cast<std::int32_t>(std::min(size, kGiB));
}

}  // namespace

void initialize(JNIEnv* jni) {
  jclass thread = jni->FindClass("java/lang/Thread");
  name_field = jni->GetFieldID(thread, "name", "Ljava/lang/String;");
  log_field = jni->GetFieldID(thread, rewrite::kThreadLogField, "J");
}

ThreadLog& current_log(JNIEnv* jni) {
  if (own_log != nullptr) return *own_log;
  const AgentFrame frame(jni);
  jthread thread = nullptr;
  jvmti->GetCurrentThread(&thread);
  const std::string type = signature_of(jni->GetObjectClass(thread));
  own_log = spool::add_log();
  find_stack(*own_log);
  own_log->thread = hash_of(thread);
  own_log->is_virtual = type == "Ljava/lang/VirtualThread;" ? 1 : 0;
  own_log->is_carrier = own_log->is_virtual == 1 || type == "Ljdk/internal/misc/CarrierThread;";
  note_name(jni, thread);
  return *own_log;
}

void note_name(JNIEnv* jni, jthread thread) {
  const AgentFrame frame(jni);
  spool::note({.thread = {{hash_of(thread), text_of(jni, jni->GetObjectField(thread, name_field))}}});
}

void end(JNIEnv* jni, jthread thread) {
  if (own_log == nullptr) return;
  note_name(jni, thread);
  spool::append(*own_log, {Kind::kThreadEnd, 0, 0, 0, hash_of(thread)});
  jni->SetLongField(thread, log_field, 0);
  spool::remove_log(std::exchange(own_log, nullptr));
}

}  // namespace heapwright::agent::threads
