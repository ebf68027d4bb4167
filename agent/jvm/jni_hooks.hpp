#pragma once

#include "jvm/jvm.hpp"

namespace heapwright::agent {

/// Has the JNI functions that allocate, store, use arrays or make roots log what native code does with them.
void hook_jni(JNIEnv* jni);

}  // namespace heapwright::agent
