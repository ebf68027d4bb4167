#pragma once

// Thin help with JNI and JVMTI.

#include <jvmti.h>

#include <mutex>
#include <string>

#include "jvm/shared.hpp"

namespace heapwright::agent {

inline jvmtiEnv* jvmti = nullptr;
/// Whether the hooks are on.
inline std::atomic<bool> recording;

/// An array that JVMTI allocates: pass it `&count` and `&items`.
template <typename T>
struct JvmtiArray {
  JvmtiArray() = default;
  JvmtiArray(const JvmtiArray&) = delete;
  JvmtiArray& operator=(const JvmtiArray&) = delete;
  ~JvmtiArray() { jvmti->Deallocate(reinterpret_cast<unsigned char*>(items)); }

  [[nodiscard]] T* begin() const { return items; }
  [[nodiscard]] T* end() const { return items + count; }

  jint count = 0;
  T* items = nullptr;
};

struct JvmtiString : JvmtiArray<char> {
  [[nodiscard]] std::string text() const { return items == nullptr ? "" : items; }
};

/// Keeps this thread's JNI calls out of the trace while it lives.
class Unrecorded {
 public:
  Unrecorded() { ++depth; }
  Unrecorded(const Unrecorded&) = delete;
  Unrecorded& operator=(const Unrecorded&) = delete;
  ~Unrecorded() { --depth; }

  static bool now() { return depth > 0; }

 private:
  static inline thread_local int depth = 0;
};

/// The same, and it frees the local references made meanwhile.
class AgentFrame : Unrecorded {
 public:
  explicit AgentFrame(JNIEnv* jni) : jni_(jni) {
    constexpr jint kRoom = 1 << 15;  // Only -Xcheck:jni counts.
    jni->PushLocalFrame(kRoom);
  }
  AgentFrame(const AgentFrame&) = delete;
  AgentFrame& operator=(const AgentFrame&) = delete;
  ~AgentFrame() { jni_->PopLocalFrame(nullptr); }

 private:
  JNIEnv* jni_;
};

/// The VM gives the object a hash if it has none, from a counter that is not atomic: hence the lock.
inline Identity hash_of(jobject object) {
  static constinit std::mutex lock;
  const std::scoped_lock guard(lock);
  jint hash = 0;
  jvmti->GetObjectHashCode(object, &hash);
  return static_cast<Identity>(hash);
}

/// Such as "Ljava/lang/String;".
inline std::string signature_of(jclass type) {
  JvmtiString signature;
  jvmti->GetClassSignature(type, &signature.items, nullptr);
  return signature.text();
}

inline std::string system_property(const char* name) {
  JvmtiString value;
  jvmti->GetSystemProperty(name, &value.items);
  return value.text();
}

/// In modified UTF-8. Empty for null.
inline std::string text_of(JNIEnv* jni, jobject string) {
  if (string == nullptr) return {};
  const char* characters = jni->GetStringUTFChars(static_cast<jstring>(string), nullptr);
  std::string text = characters;
  jni->ReleaseStringUTFChars(static_cast<jstring>(string), characters);
  return text;
}

/// Whether this is the boot or the platform loader.
inline bool is_jdk_loader(JNIEnv* jni, jobject loader) {
  return loader == nullptr || signature_of(jni->GetObjectClass(loader)) ==
                                  "Ljdk/internal/loader/ClassLoaders$PlatformClassLoader;";
}

}  // namespace heapwright::agent
