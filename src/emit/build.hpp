#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "heapwright/emit/emitter.hpp"
#include "heapwright/emit/process.hpp"
#include "heapwright/emit/runtimes.hpp"
#include "heapwright/emit/toolchain.hpp"

namespace heapwright::emit {

/// A program that is ready to run.
struct Build {
  Toolchain toolchain;  ///< That runs it. A Java build runs on any JDK from 17, so this may be replaced.
  std::filesystem::path folder;
  std::vector<std::string> runtime_flags;
  Bytes stack = 0;
  bool was_cached = false;
};

/// Emits and compiles, unless the cache has the result. The values of parameters make no difference to a
/// build. Processes and threads may call this at once. The `Error` of a failed build holds the compiler's
/// messages.
Build build_program(const mop::Program& program, const Toolchain& toolchain, Options options = {});

/// How to run it with these values, which are the program's `parameters`, all of them. The locale is C, and
/// the user's settings of the runtime (JAVA_TOOL_OPTIONS, GOGC, DOTNET_*, NODE_OPTIONS...) are removed.
Invocation invocation_of(const Build& build, const Runtime& runtime,
                         std::span<const mop::Parameter> parameters);

/// Whether the runtime's last words say that its heap ran out.
bool ran_out_of_memory(const Outcome& outcome);

}  // namespace heapwright::emit
