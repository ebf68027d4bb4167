#pragma once

// When recording starts and stops, and when the roots are looked at.

#include "jvm/jvm.hpp"

namespace heapwright::agent::recorder {

/// Starts recording, now or after the delay, and watches its limits.
void begin(JNIEnv* jni, const record::Settings& settings);

/// The program has ended.
void end(JNIEnv* jni);

/// Gives the thread its next block of identities.
void take_identities(JNIEnv* jni);

/// The site to log an object with that is about to end a window. Now and then it has the stack too.
std::uint32_t sample(JNIEnv* jni, std::uint32_t site);

/// The thread has allocated its share of a window, the last of it at `site`.
void end_window(JNIEnv* jni, std::uint32_t site);

}  // namespace heapwright::agent::recorder
