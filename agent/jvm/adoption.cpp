#include "jvm/adoption.hpp"

#include <deque>
#include <mutex>
#include <vector>

#include "jvm/spool.hpp"
#include "jvm/threads.hpp"
#include "jvm/types.hpp"

namespace heapwright::agent {
namespace {

/// A thread that meets an object while another adopts it waits here, so that its own records come later.
std::mutex& adoption_lock = *new std::mutex;
std::atomic<Identity> highest_hash;

class Adoption {
 public:
  Adoption(JNIEnv* jni, Provenance provenance)
      : jni_(jni), log_(threads::current_log(jni)), provenance_(provenance), frame_(jni) {}

  /// Logs the object's birth, if that has not been done. Its slots wait for `complete`.
  Identity announce(jobject object) {
    if (object == nullptr) return 0;
    const Identity hash = hash_of(object);
    if (hash >= kFirstIdentity || shared.known[hash] != Acquaintance::kUnknown) return hash;
    shared.known[hash] = Acquaintance::kBeingAdopted;
    announced_.push_back(hash);
    highest_hash = std::max(highest_hash.load(), hash);

    const Type& type = types::of_object(jni_, object);
    const auto kind = type.description.kind;
    const auto extent = static_cast<std::uint32_t>(kind == trace::ClassKind::kInstance
                                                       ? types::size_of(object, type)
                                                       : jni_->GetArrayLength(static_cast<jarray>(object)));
    spool::append(log_, {Kind::kAdopted, raw(type.id), hash, provenance_.site, extent},
                  Record{Kind::kOperands, 0, provenance_.caller});
    if (type.is_mirror) spool::append(log_, {Kind::kRootAdd, raw(trace::RootKind::kVm), 0, hash});
    if (kind != trace::ClassKind::kPrimitiveArray) unscanned_.push_back(jni_->NewGlobalRef(object));
    return hash;
  }

  enum class Nulls : std::uint8_t { kSkip, kLog };

  void scan(jobject object, Nulls nulls) {
    const Identity holder = announce(object);
    const auto found = [&](jobject value, std::uint32_t is_element, std::uint32_t slot) {
      if (value == nullptr && nulls == Nulls::kSkip) return;
      spool::append(log_, {Kind::kFound, is_element, holder, announce(value), slot});
      jni_->DeleteLocalRef(value);
    };
    const Type& type = types::of_object(jni_, object);
    for (jfieldID slot : type.slots) found(jni_->GetObjectField(object, slot), 0, types::offset_of(slot));
    if (type.description.kind == trace::ClassKind::kReferenceArray) {
      for_each_element(object, [&](jobject value, jsize index) { found(value, 1, index); });
    }
  }

  /// The VM fills in such an array's elements, not the array.
  void scan_stack_trace(jobject array) {
    if (types::of_object(jni_, array).internal_name != "[Ljava/lang/StackTraceElement;") return;
    for_each_element(array, [&](jobject value, jsize /*index*/) {
      if (value != nullptr) scan(value, Nulls::kLog);
      jni_->DeleteLocalRef(value);
    });
  }

  void scan_statics(jclass mirror) {
    const Identity holder = announce(mirror);
    for (const Field& field : types::of_class(jni_, mirror).own_statics) {
      jobject value = jni_->GetStaticObjectField(mirror, field.id);
      if (value != nullptr) spool::append(log_, {Kind::kFound, 0, holder, announce(value), field.offset});
      jni_->DeleteLocalRef(value);
    }
  }

  void complete() {
    for (; !unscanned_.empty(); unscanned_.pop_front()) {
      scan(unscanned_.front(), Nulls::kSkip);
      jni_->DeleteGlobalRef(unscanned_.front());
    }
    for (const Identity hash : announced_) shared.known[hash] = Acquaintance::kKnown;
  }

 private:
  template <typename Visit>
  void for_each_element(jobject object, Visit visit) {
    auto* array = static_cast<jobjectArray>(object);
    const jsize length = jni_->GetArrayLength(array);
    for (jsize index = 0; index < length; ++index) visit(jni_->GetObjectArrayElement(array, index), index);
  }

  JNIEnv* jni_;
  ThreadLog& log_;
  Provenance provenance_;
  AgentFrame frame_;
  std::scoped_lock<std::mutex> guard_{adoption_lock};
  std::deque<jobject> unscanned_;
  std::vector<Identity> announced_;
};

}  // namespace

bool is_known(Identity hash) { return hash >= kFirstIdentity || shared.known[hash] == Acquaintance::kKnown; }

Identity adopt(JNIEnv* jni, jobject object, Provenance provenance) {
  const Identity hash = hash_of(object);
  if (is_known(hash)) return hash;
  Adoption adoption(jni, provenance);
  adoption.announce(object);
  adoption.complete();
  return hash;
}

void rescan(JNIEnv* jni, jobject object, Provenance provenance) {
  Adoption adoption(jni, provenance);
  adoption.scan(object, Adoption::Nulls::kLog);
  adoption.scan_stack_trace(object);
  adoption.complete();
}

void adopt_class(JNIEnv* jni, jclass mirror) {
  Adoption adoption(jni, {});
  adoption.scan_statics(mirror);
  adoption.complete();
}

bool hashes_run_out() { return highest_hash > kFirstIdentity - kFirstIdentity / 16; }

}  // namespace heapwright::agent
