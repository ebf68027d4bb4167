#pragma once

// Passes every class through the rewriter as it is defined.

#include "jvm/jvm.hpp"

namespace heapwright::agent::class_loading {

void set_up(const record::Settings& wanted, jvmtiEventCallbacks& callbacks);

}  // namespace heapwright::agent::class_loading
