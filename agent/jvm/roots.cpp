#include "jvm/roots.hpp"

#include <mutex>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "jvm/adoption.hpp"
#include "jvm/spool.hpp"
#include "jvm/threads.hpp"
#include "jvm/types.hpp"

namespace heapwright::agent::roots {
namespace {

using trace::RootKind;
using Root = std::pair<Identity, RootKind>;

struct Tables {
  std::mutex snapshot_lock;
  std::mutex lock;  // Of all below.
  std::unordered_set<Identity> pinned;
  std::set<Root> held;
  std::unordered_map<Identity, std::pair<jweak, const Type*>> classes;
};

Tables& tables = *new Tables;

void log(JNIEnv* jni, Kind kind, Root root, Identity thread = 0) {
  spool::append(threads::current_log(jni), {kind, raw(root.second), 0, root.first, thread});
}

/// What a walk has found an object to be. Above these bits, a tag has the number of a thread, from 1: for a
/// thread its own, and otherwise that of one whose stack holds the object.
enum Mark : jlong { kVm = 1, kJni = 2, kStack = 4, kConstant = 8, kThreadUnit = 16 };

/// Finds objects by tagging them, since a heap walk gives no references. The JVM compares every tagged object
/// with every tag that is asked for, so the tags are few.
class Walk {
 public:
  void tag(jobject object, jlong tag) { jvmti->SetTag(object, *tags_.insert(tag).first); }

  void from_roots() { follow(nullptr, on_root); }
  void from_classes(jobjectArray classes) { follow(classes, on_class); }

  /// Visits each object with its tag, which it loses.
  template <typename Visit>
  void collect(Visit visit) {
    if (tags_.empty()) return;
    const std::vector<jlong> wanted(tags_.begin(), tags_.end());
    JvmtiArray<jobject> objects;
    JvmtiArray<jlong> tags;
    jvmti->GetObjectsWithTags(static_cast<jint>(wanted.size()), wanted.data(), &objects.count, &objects.items,
                              &tags.items);
    for (jint index = 0; index < objects.count; ++index) {
      jvmti->SetTag(objects.items[index], 0);
      visit(objects.items[index], tags.items[index]);
    }
  }

 private:
  void follow(jobject start, jvmtiHeapReferenceCallback callback) {
    const jvmtiHeapCallbacks callbacks{.heap_reference_callback = callback};
    jvmti->FollowReferences(0, nullptr, start, &callbacks, this);
  }

  static void mark(void* walk, jlong* tag, jlong bits) {
    static_cast<Walk*>(walk)->tags_.insert(*tag |= bits);
  }

  static jint JNICALL on_root(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo* info, jlong, jlong,
                              jlong, jlong* tag, jlong*, jint, void* walk) {
    if (kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL || kind == JVMTI_HEAP_REFERENCE_JNI_LOCAL) {
      const jlong thread = info->stack_local.thread_tag;  // A JNI local has it in the same place.
      mark(walk, tag, *tag < kThreadUnit ? kStack | (thread & -kThreadUnit) : kStack);
    } else {
      mark(walk, tag, kind == JVMTI_HEAP_REFERENCE_JNI_GLOBAL ? kJni : kVm);
    }
    return 0;
  }

  static jint JNICALL on_class(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo*, jlong, jlong,
                               jlong, jlong* tag, jlong*, jint, void* walk) {
    if (kind == JVMTI_HEAP_REFERENCE_CONSTANT_POOL || kind == JVMTI_HEAP_REFERENCE_PROTECTION_DOMAIN ||
        kind == JVMTI_HEAP_REFERENCE_SIGNERS) {
      mark(walk, tag, kConstant);
    }
    return kind == JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT ? JVMTI_VISIT_OBJECTS : 0;
  }

  std::set<jlong> tags_;
};

/// The compilers resolve constants that no code has yet loaded, and so did the code before recording began.
void take_in_classes(JNIEnv* jni, Occasion occasion) {
  const AgentFrame frame(jni);
  JvmtiArray<jclass> classes;
  jvmti->GetLoadedClasses(&classes.count, &classes.items);
  for (jclass mirror : classes) {
    jint status = 0;
    jvmti->GetClassStatus(mirror, &status);
    rescan(jni, mirror);  // JDK 17 keeps a lock in one of its fields, until the class is initialized.
    if (occasion == Occasion::kStart && (status & JVMTI_CLASS_STATUS_PREPARED) != 0) add_class(jni, mirror);
  }
  jobjectArray all = jni->NewObjectArray(classes.count, jni->GetObjectClass(*classes.begin()), nullptr);
  if (all == nullptr) return jni->ExceptionClear();  // The heap is full.
  for (jint index = 0; index < classes.count; ++index)
    jni->SetObjectArrayElement(all, index, classes.items[index]);
  Walk walk;
  walk.from_classes(all);
  walk.collect([&](jobject constant, jlong /*tag*/) {
    if (!types::of_object(jni, constant).is_mirror) pin(jni, constant);
  });
}

/// Tags each thread with its number, and returns their identities by number.
std::vector<Identity> number_threads(JNIEnv* jni, Walk& walk, Occasion occasion) {
  const AgentFrame frame(jni);  // Or these references would count as roots.
  std::vector<Identity> identities{0};
  JvmtiArray<jthread> all;
  jvmti->GetAllThreads(&all.count, &all.items);
  for (jthread thread : all) {
    walk.tag(thread, static_cast<jlong>(identities.size()) * kThreadUnit);
    identities.push_back(hash_of(thread));
    if (occasion != Occasion::kMidway) threads::note_name(jni, thread);
  }
  return identities;
}

void drop_unloaded_classes(JNIEnv* jni) {
  const std::scoped_lock guard(tables.lock);
  std::erase_if(tables.classes, [&](const auto& entry) {
    const auto [mirror, type] = entry.second;
    if (jni->IsSameObject(mirror, nullptr) == 0) return false;
    jni->DeleteWeakGlobalRef(mirror);
    for (const Field& field : type->own_statics) {
      spool::append(threads::current_log(jni), {Kind::kStoreStatic, 0, 0, 0, field.static_index});
    }
    log(jni, Kind::kRootDrop, {entry.first, RootKind::kVm});
    return true;
  });
}

void replace_held(JNIEnv* jni, std::set<Root> now) {
  const std::scoped_lock guard(tables.lock);
  for (const Root& root : now) {
    if (tables.held.erase(root) == 0) log(jni, Kind::kRootAdd, root);
  }
  for (const Root& root : tables.held) log(jni, Kind::kRootDrop, root);
  tables.held = std::move(now);
}

}  // namespace

void pin(JNIEnv* jni, jobject object) {
  const Identity identity = adopt(jni, object);
  const std::scoped_lock guard(tables.lock);
  if (tables.pinned.insert(identity).second) log(jni, Kind::kRootAdd, {identity, RootKind::kVm});
}

void add_class(JNIEnv* jni, jclass mirror) {
  adopt_class(jni, mirror);
  const Type& type = types::of_class(jni, mirror);
  const std::scoped_lock guard(tables.lock);
  tables.classes.try_emplace(hash_of(mirror), jni->NewWeakGlobalRef(mirror), &type);
}

void add(JNIEnv* jni, jobject object, RootKind kind) {
  const Root root{adopt(jni, object), kind};
  const std::scoped_lock guard(tables.lock);
  if (tables.held.insert(root).second) log(jni, Kind::kRootAdd, root);
}

void drop(JNIEnv* jni, jobject object, RootKind kind) {
  const Root root{hash_of(object), kind};
  const std::scoped_lock guard(tables.lock);
  if (tables.held.erase(root) != 0) log(jni, Kind::kRootDrop, root);
}

void take_snapshot(JNIEnv* jni, Occasion occasion) {
  std::unique_lock guard(tables.snapshot_lock, std::defer_lock);
  if (occasion != Occasion::kMidway) {
    guard.lock();
    take_in_classes(jni, occasion);
  } else if (!guard.try_lock()) {
    return;
  }
  const AgentFrame frame(jni);
  Walk walk;
  const std::vector<Identity> threads = number_threads(jni, walk, occasion);
  walk.from_roots();
  std::set<Root> now;
  walk.collect([&](jobject object, jlong tag) {
    // An unknown object on a stack is most likely new, and its own hook is about to log it with its site.
    if ((tag & (kVm | kJni)) == 0 && occasion == Occasion::kMidway && !is_known(hash_of(object))) return;
    const Identity identity = adopt(jni, object);
    if (types::of_object(jni, object).is_mirror) return;  // Held since its adoption.
    // The tables of the boot classes' constants are among these, and the VM fills them unseen.
    if ((tag & kVm) != 0 && occasion == Occasion::kEnd) rescan(jni, object);
    if ((tag & (kVm | kJni)) != 0) {
      now.insert({identity, (tag & kVm) != 0 ? RootKind::kVm : RootKind::kJni});
    } else if ((tag & kStack) != 0) {
      const Identity thread = threads[tag / kThreadUnit];
      // Other threads have run on since the walk. One may have ended a request, whose objects would now seem
      // to have outlived it.
      if (shared.requests && occasion == Occasion::kMidway && thread != threads::current_log(jni).thread)
        return;
      log(jni, occasion == Occasion::kEnd ? Kind::kRootAdd : Kind::kOnStack, {identity, RootKind::kStack},
          thread);
    }
  });
  replace_held(jni, std::move(now));
  drop_unloaded_classes(jni);
}

}  // namespace heapwright::agent::roots
