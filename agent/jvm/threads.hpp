#pragma once

#include "jvm/jvm.hpp"

namespace heapwright::agent::threads {

void initialize(JNIEnv* jni);

/// The log of this operating-system thread, which is made at need.
ThreadLog& current_log(JNIEnv* jni);

void note_name(JNIEnv* jni, jthread thread);

/// On a platform thread that ends.
void end(JNIEnv* jni, jthread thread);

}  // namespace heapwright::agent::threads
