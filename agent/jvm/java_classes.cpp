#include "jvm/java_classes.hpp"

#include <algorithm>
#include <string_view>

#define EMBED_CLASS(name)                                                                  \
  asm(".pushsection .rodata\n" #name "_start: .incbin \"" HOOKS_FOLDER "/Heapwright" #name \
      ".class\"\n" #name                                                                   \
      "_end:\n"                                                                            \
      ".popsection");                                                                      \
  extern "C" [[gnu::visibility("hidden")]] const char name##_start[], name##_end[]

EMBED_CLASS(Agent);
EMBED_CLASS(Log);
EMBED_CLASS(Objects);
EMBED_CLASS(Calls);
EMBED_CLASS(Accesses);
EMBED_CLASS(Hooks);

namespace heapwright::agent::java_classes {
namespace {

struct Embedded {
  const char* name;
  const char* start;
  const char* end;
};

constexpr std::array<Embedded, 6> kClasses{{
    {"java/lang/HeapwrightAgent", Agent_start, Agent_end},
    {"java/lang/HeapwrightLog", Log_start, Log_end},
    {"java/lang/HeapwrightObjects", Objects_start, Objects_end},
    {"java/lang/HeapwrightCalls", Calls_start, Calls_end},
    {"java/lang/HeapwrightAccesses", Accesses_start, Accesses_end},
    {"java/lang/HeapwrightHooks", Hooks_start, Hooks_end},
}};

jclass hooks_class = nullptr;

}  // namespace

void define(JNIEnv* jni) {
  jclass last = nullptr;
  for (const auto& [name, start, end] : kClasses) {
    last = jni->DefineClass(name, nullptr, reinterpret_cast<const jbyte*>(start),
                            static_cast<jsize>(end - start));
  }
  hooks_class = static_cast<jclass>(jni->NewGlobalRef(last));
}

bool initialize(JNIEnv* jni) {
  return std::ranges::all_of(kClasses,
                             [&](const Embedded& it) { return jni->FindClass(it.name) != nullptr; });
}

jclass hooks() { return hooks_class; }

void turn_hooks(JNIEnv* jni, bool on) {
  recording = on;
  jni->SetStaticBooleanField(hooks_class, jni->GetStaticFieldID(hooks_class, "on", "Z"),
                             on ? JNI_TRUE : JNI_FALSE);
}

}  // namespace heapwright::agent::java_classes
