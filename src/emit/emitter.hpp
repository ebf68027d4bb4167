#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "heapwright/base/units.hpp"
#include "heapwright/mop/program.hpp"

namespace heapwright::emit {

struct SourceFile {
  std::string path;  ///< Relative, such as "mop/Mop.java".
  std::string text;
};

struct Options {
  /// Lets the compiler keep objects off the heap.
  bool escape_analysis = false;
  /// Reports allocations and checkpoints to the census's driver. See census.hpp.
  bool census = false;
  /// Written as well, each in place of any file with its path. This is how the driver is replaced: the code
  /// that starts the program and is told of its events. See support/LANGUAGE/.
  std::vector<SourceFile> extra_files;
  /// Whether a `param` that the command line leaves out has the program's value, rather than 0.
  bool parameter_defaults = true;
};

/// A program in another language.
struct Emitted {
  std::vector<SourceFile> files;
  std::vector<std::string> runtime_flags;  ///< What the JVM or Node must be started with.
  Bytes stack = 0;                         ///< What the first thread needs, where the program cannot ask.
  std::string instructions;                ///< Shell commands that build and run it, in its folder.
};

/// Such as "java" and "csharp".
std::vector<std::string_view> language_names();

/// It is an `Error` if no language has that name.
Emitted emit_program(const mop::Program& program, std::string_view language, const Options& options = {});

/// Makes the folder if need be.
void write_files(const Emitted& emitted, const std::filesystem::path& folder);

}  // namespace heapwright::emit
