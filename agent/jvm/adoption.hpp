#pragma once

// Brings into the trace the objects whose allocation no hook saw, and the stores that the VM makes itself.

#include "jvm/jvm.hpp"

namespace heapwright::agent {

/// The sites to which adopted objects are put down, if any.
struct Provenance {
  std::uint32_t site = 0;
  std::uint32_t caller = 0;
};

bool is_known(Identity hash);

/// The object's identity. If it was not known, it is logged first, with all that it reaches.
Identity adopt(JNIEnv* jni, jobject object, Provenance provenance = {});

/// Logs what the object's slots hold now.
void rescan(JNIEnv* jni, jobject object, Provenance provenance = {});

/// Logs a linked class's own object, and what its static fields hold.
void adopt_class(JNIEnv* jni, jclass mirror);

/// Whether the VM's own hashes are about to reach those that the hooks give out.
bool hashes_run_out();

}  // namespace heapwright::agent
