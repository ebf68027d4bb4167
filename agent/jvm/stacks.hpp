#pragma once

#include "jvm/jvm.hpp"

namespace heapwright::agent::stacks {

/// A site that stands for `site` as reached by this thread's stack. It is `site` itself if there is no room
/// for another stack.
std::uint32_t sample(JNIEnv* jni, std::uint32_t site);

}  // namespace heapwright::agent::stacks
