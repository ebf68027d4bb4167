// The library's entry point: java -agentpath:libheapwright_agent.so=SPOOL_FOLDER

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>

#include "heapwright/record/jvm_support.hpp"
#include "jvm/class_loading.hpp"
#include "jvm/java_classes.hpp"
#include "jvm/jni_hooks.hpp"
#include "jvm/recorder.hpp"
#include "jvm/resources.hpp"
#include "jvm/roots.hpp"
#include "jvm/spool.hpp"
#include "jvm/threads.hpp"
#include "jvm/types.hpp"

namespace heapwright::agent {
namespace {

record::Settings& settings = *new record::Settings;

/// Ends the JVM before the program has begun. The command that started it tells the user why.
[[noreturn]] void refuse(const std::string& cause) {
  spool::note({.refusal = cause});
  spool::close("");
  std::_Exit(2);
}

/// A table that takes memory only where it is written.
template <typename Entry>
Entry* reserve(std::size_t count) {
  void* memory = resources::map_own(count * sizeof(Entry));
  if (memory == nullptr) refuse("the recorder cannot reserve the address space for its tables");
  return static_cast<Entry*>(memory);
}

std::vector<std::string> jvm_arguments(JNIEnv* jni) {
  const AgentFrame frame(jni);
  jclass vm = jni->FindClass("jdk/internal/misc/VM");
  jmethodID get = jni->GetStaticMethodID(vm, "getRuntimeArguments", "()[Ljava/lang/String;");
  auto* array = static_cast<jobjectArray>(jni->CallStaticObjectMethod(vm, get));
  std::vector<std::string> arguments;
  for (jsize index = 0; jni->ExceptionCheck() == 0 && index < jni->GetArrayLength(array); ++index) {
    const std::string argument = text_of(jni, jni->GetObjectArrayElement(array, index));
    arguments.push_back(argument.starts_with('+') ? "-XX:" + argument : argument);  // As from -XX:Flags=FILE.
  }
  return arguments;
}

void JNICALL on_start(jvmtiEnv* /*jvmti*/, JNIEnv* jni) { java_classes::define(jni); }

void JNICALL on_init(jvmtiEnv* /*jvmti*/, JNIEnv* jni, jthread /*thread*/) {
  const std::vector<std::string> arguments = jvm_arguments(jni);
  if (const auto cause = record::unsupported_flag(arguments)) refuse(*cause);
  const auto layout = types::calibrate(jni);
  if (!layout || !java_classes::initialize(jni)) {
    refuse(system_property("java.vm.name") + " " + system_property("java.vm.version") +
           " lays out its objects in a way that the recorder does not know");
  }
  spool::note({.jvm = {{*layout,
                        {{"jvm", system_property("java.vm.name")},
                         {"jvm_version", system_property("java.vm.version")},
                         {"jvm_flags", record::users_flags(arguments)},
                         {"processors", std::to_string(resources::processors())},
                         {"memory_bytes", std::to_string(resources::memory(arguments))}}}}});
  threads::initialize(jni);
  hook_jni(jni);
  recorder::begin(jni, settings);
}

void JNICALL on_prepare(jvmtiEnv* /*jvmti*/, JNIEnv* jni, jthread /*thread*/, jclass mirror) {
  if (recording) roots::add_class(jni, mirror);
}

void JNICALL on_thread_end(jvmtiEnv* /*jvmti*/, JNIEnv* jni, jthread thread) {
  if (recording) roots::drop(jni, thread, trace::RootKind::kVm);
  threads::end(jni, thread);
}

void JNICALL on_death(jvmtiEnv* /*jvmti*/, JNIEnv* jni) { recorder::end(jni); }

void listen() {
  jvmtiCapabilities capabilities{};
  capabilities.can_tag_objects = 1;
  capabilities.can_get_line_numbers = 1;
  capabilities.can_get_source_file_name = 1;
  capabilities.can_generate_all_class_hook_events = 1;
  capabilities.can_generate_early_class_hook_events = 1;
  capabilities.can_generate_early_vmstart = 1;
  capabilities.can_generate_native_method_bind_events = 1;
  // This puts the rewriter after agents that cannot retransform, so their code gets hooks too.
  capabilities.can_retransform_classes = 1;
  if (jvmti->AddCapabilities(&capabilities) != JVMTI_ERROR_NONE) {
    refuse(system_property("java.vm.name") + " lacks JVMTI capabilities that the recorder needs");
  }
  jvmtiEventCallbacks callbacks{};
  callbacks.VMStart = on_start;
  callbacks.VMInit = on_init;
  callbacks.ClassPrepare = on_prepare;
  callbacks.ThreadEnd = on_thread_end;
  callbacks.VMDeath = on_death;
  class_loading::set_up(settings, callbacks);
  jvmti->SetEventCallbacks(&callbacks, sizeof callbacks);
  for (const jvmtiEvent event :
       {JVMTI_EVENT_VM_START, JVMTI_EVENT_VM_INIT, JVMTI_EVENT_CLASS_PREPARE, JVMTI_EVENT_THREAD_END,
        JVMTI_EVENT_VM_DEATH, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, JVMTI_EVENT_NATIVE_METHOD_BIND}) {
    jvmti->SetEventNotificationMode(JVMTI_ENABLE, event, nullptr);
  }
}

void load(JavaVM* vm, const std::filesystem::path& folder) {
  // A JVM that starts once the folder is gone, as a child of the recorded one may, simply runs.
  std::ifstream file(folder / record::kSettingsFile, std::ios::binary);
  if (!file || jvmti != nullptr) return;
  settings = message::decode<record::Settings>(std::string(std::istreambuf_iterator(file), {}));
  const bool has_jvmti = vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_1_2) == JNI_OK;
  if (has_jvmti && system_property("sun.java.command").find(settings.match) == std::string::npos) return;
  if (!spool::open(folder, settings)) return std::perror("heapwright: this JVM is not recorded");
  if (!has_jvmti) refuse("this JVM has no JVMTI");
  if (const auto cause = record::unsupported_jvm(system_property("java.vm.name"),
                                                 system_property("java.vm.specification.version"))) {
    refuse(*cause);
  }
  shared.known = reserve<std::atomic<Acquaintance>>(kFirstIdentity);
  shared.numbers = reserve<std::uint32_t>(kMaxNumbers);
  shared.site_classes = reserve<std::uint32_t>(kMaxNumbers);
  shared.uses = settings.detail != record::Detail::kStores || !settings.classes_with_uses.empty();
  shared.merges = settings.detail != record::Detail::kUnmerged;
  shared.calls = settings.calls;
  shared.requests = !settings.event_methods.empty();
  listen();
}

}  // namespace
}  // namespace heapwright::agent

extern "C" JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* /*reserved*/) {
  heapwright::agent::load(vm, options == nullptr ? "" : options);
  return JNI_OK;
}
