#include "jvm/class_loading.hpp"

#include <algorithm>

#include "classfile/descriptor.hpp"
#include "jvm/numbering.hpp"

namespace heapwright::agent::class_loading {
namespace {

record::Settings& settings = *new record::Settings;

record::Detail detail_for(const char* name) {
  if (settings.classes_with_uses.empty() || name == nullptr) return settings.detail;
  const std::string dotted = classfile::binary_name(name);
  const auto in_name = [&](const std::string& text) { return dotted.find(text) != std::string::npos; };
  return std::ranges::any_of(settings.classes_with_uses, in_name) ? record::Detail::kUses : settings.detail;
}

std::optional<std::string> rewritten(std::string_view bytes, const char* name, rewrite::Origin origin) {
  try {
    return rewrite::rewrite_class(bytes, origin, detail_for(name), Numbering::instance(),
                                  {settings.calls, settings.event_methods});
  } catch (const std::exception& cause) {
    Numbering::instance().report(name == nullptr ? "A class" : classfile::binary_name(name),
                                 std::string("could not be rewritten: ") + cause.what());
    return std::nullopt;
  }
}

void JNICALL on_class_file(jvmtiEnv* /*jvmti*/, JNIEnv* jni, jclass /*redefined*/, jobject loader,
                           const char* name, jobject /*domain*/, jint size, const unsigned char* data,
                           jint* new_size, unsigned char** new_data) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const auto result = rewritten(bytes, name, {.from_jdk = is_jdk_loader(jni, loader)});
  if (!result || jvmti->Allocate(static_cast<jlong>(result->size()), new_data) != JVMTI_ERROR_NONE) return;
  std::ranges::copy(*result, *new_data);
  *new_size = static_cast<jint>(result->size());
}

// A hidden class, such as a lambda's, gets no event. It is rewritten on its way into
// ClassLoader.defineClass0.

jclass(JNICALL* define_class)(JNIEnv*, jclass, jobject, jclass, jstring, jbyteArray, jint, jint, jobject,
                              jboolean, jint, jobject) = nullptr;

jclass JNICALL define_rewritten_class(JNIEnv* jni, jclass self, jobject loader, jclass lookup, jstring name,
                                      jbyteArray data, jint offset, jint size, jobject domain,
                                      jboolean initialize, jint flags, jobject class_data) {
  constexpr jint kHidden = 2;
  if ((flags & kHidden) != 0 && data != nullptr && size > 0) {
    std::string bytes(size, '\0');
    jni->GetByteArrayRegion(data, offset, size, reinterpret_cast<jbyte*>(bytes.data()));
    if (jni->ExceptionCheck() != 0) return nullptr;
    const rewrite::Origin origin{is_jdk_loader(jni, loader), true};
    if (const auto result = rewritten(bytes, text_of(jni, name).c_str(), origin)) {
      const Unrecorded unrecorded;
      offset = 0;
      size = static_cast<jint>(result->size());
      data = jni->NewByteArray(size);
      if (data == nullptr) return nullptr;
      jni->SetByteArrayRegion(data, 0, size, reinterpret_cast<const jbyte*>(result->data()));
    }
  }
  return define_class(jni, self, loader, lookup, name, data, offset, size, domain, initialize, flags,
                      class_data);
}

void JNICALL on_bind(jvmtiEnv* /*jvmti*/, JNIEnv* jni, jthread /*thread*/, jmethodID method, void* address,
                     void** new_address) {
  JvmtiString name;
  jclass owner = nullptr;
  if (jni == nullptr || jvmti->GetMethodName(method, &name.items, nullptr, nullptr) != JVMTI_ERROR_NONE)
    return;
  if (name.text() != "defineClass0") return;
  jvmti->GetMethodDeclaringClass(method, &owner);
  if (signature_of(owner) != "Ljava/lang/ClassLoader;") return;
  define_class = reinterpret_cast<decltype(define_class)>(address);
  *new_address = reinterpret_cast<void*>(define_rewritten_class);
}

}  // namespace

void set_up(const record::Settings& wanted, jvmtiEventCallbacks& callbacks) {
  settings = wanted;
  callbacks.ClassFileLoadHook = on_class_file;
  callbacks.NativeMethodBind = on_bind;
}

}  // namespace heapwright::agent::class_loading
