#pragma once

// The roots that the VM and native code hold, and snapshots of the stacks.

#include "jvm/jvm.hpp"

namespace heapwright::agent::roots {

/// The VM holds the object for good.
void pin(JNIEnv* jni, jobject object);

/// A class has been linked. It and its static fields are roots until a snapshot finds it unloaded.
void add_class(JNIEnv* jni, jclass mirror);

/// A root that has been seen to come or go. The next snapshot corrects any mistake.
void add(JNIEnv* jni, jobject object, trace::RootKind kind);
void drop(JNIEnv* jni, jobject object, trace::RootKind kind);

enum class Occasion : std::uint8_t {
  kStart,   ///< It also takes in the loaded classes, with their static fields and constants.
  kMidway,  ///< Skipped if another is under way.
  kEnd,     ///< It also takes in constants, and what the stacks hold stays held.
};

/// Asks the JVM for its roots. This waits for virtual threads that are being mounted, so a carrier may call
/// it only from application code.
void take_snapshot(JNIEnv* jni, Occasion occasion);

}  // namespace heapwright::agent::roots
