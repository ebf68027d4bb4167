#pragma once

// The classes under agent/java, which are built into this library.

#include "jvm/jvm.hpp"

namespace heapwright::agent::java_classes {

/// Adds them to java.base, before the JVM runs any Java code.
void define(JNIEnv* jni);

/// Returns false if they cannot find their way in this JVM's objects.
bool initialize(JNIEnv* jni);

jclass hooks();
void turn_hooks(JNIEnv* jni, bool on);

}  // namespace heapwright::agent::java_classes
