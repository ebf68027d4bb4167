#pragma once

#include <optional>
#include <span>

#include "heapwright/emit/build.hpp"
#include "heapwright/emit/syntax.hpp"
#include "heapwright/emit/writing/plan.hpp"

// docs/add-a-language.md explains how these fit together.
namespace heapwright::emit {

/// The bytes of a file under support/, such as "java/Mop.java".
std::string_view support_file(std::string_view path);

/// The functions and globals of a program, already in the language.
struct Code {
  struct Unit {
    std::string name;
    std::string text;
  };
  /// The first is `Program`. It has `_clear()`, which sets all statics to null, and for a census `_finish()`.
  std::vector<Unit> units;
  std::string main_call;
};

/// The language's files under support/, and where they go in the output.
struct SupportFiles {
  std::string_view folder;  ///< With its slash.
  std::string_view driver;  ///< The census has its own, of this name under census/.
  std::string_view others;  ///< With spaces between.
};

/// Where to look for a toolchain. Lists have spaces between their items.
struct ToolchainHints {
  std::string_view title;    ///< "a JDK, 17 or later"
  std::string_view install;  ///< How.
  std::string_view program;
  std::string_view home_variable;
  /// Patterns for the shell, of paths of the program. Relative ones are in the cache folder.
  std::string_view places;
  /// Whether to take the newest rather than the one on PATH.
  bool prefers_newest = false;
  /// The arguments that make the program describe itself.
  std::vector<std::string> probe;
  /// The least version, as two numbers.
  std::pair<unsigned, unsigned> oldest;
  /// As `Invocation::variables`: it undoes the user's settings that would change a build or a run.
  std::string_view settings;
};

/// What the census's driver says of the runtime's object layout, where flags or versions change it.
struct Layout {
  Bytes header = 0;
  Bytes array_header = 0;
  Bytes reference = 0;
};

/// The size of an object, which a model may know only within bounds.
struct SizeRange {
  Bytes least = 0;
  Bytes most = 0;
};

constexpr Bytes aligned(Bytes size, Bytes alignment = 8) {
  return (size + alignment - 1) / alignment * alignment;
}

/// The bytes of a field or an element.
inline Bytes slot_size(mop::Type type, Bytes reference = 8) {
  return type.is_reference() ? reference : mop::primitive_size(type.base);
}

class Language {
 public:
  virtual ~Language() = default;

  std::string_view name;
  Syntax syntax;
  SupportFiles support;
  ToolchainHints hints;
  /// Whether the runtime's heap holds things of its own in no fixed amount, such as compiled code.
  bool has_noisy_heap = false;
  /// False if the runtime is set up by variables alone.
  bool takes_flags = true;

  /// Of a variable. A language with no types needs none.
  [[nodiscard]] virtual std::string type(const Plan& /*plan*/, mop::Type /*type*/) const { return {}; }
  /// Where they differ from a local's.
  [[nodiscard]] virtual std::string result_type(const Plan& plan, mop::Type of) const {
    return type(plan, of);
  }
  [[nodiscard]] virtual std::string static_type(const Plan& plan, mop::Type of) const {
    return type(plan, of);
  }
  /// An expression that makes the object on the heap, and reports it if `plan.options.census`.
  [[nodiscard]] virtual std::string allocation(const Plan& plan, mop::Type type,
                                               const std::string& length) const = 0;
  /// Puts the classes, the code and an entry point into files.
  [[nodiscard]] virtual Emitted assemble(const Plan& plan, const Code& code) const = 0;

  /// From what `program` printed when it was given `hints.probe`.
  [[nodiscard]] virtual std::optional<Toolchain> recognize(const std::filesystem::path& program,
                                                           std::string_view output) const = 0;
  /// The command that builds the files, if they need one. It runs in their folder, which is then moved.
  [[nodiscard]] virtual std::optional<Invocation> compilation(const Toolchain& toolchain,
                                                              const Emitted& emitted) const = 0;
  /// The command that runs a build, before its parameters. `flags` are the runtime's.
  [[nodiscard]] virtual Invocation start(const Build& build, const std::vector<std::string>& flags) const = 0;

  /// The layout model.
  [[nodiscard]] virtual SizeRange size_of(const mop::Program& program, mop::Type type, std::uint64_t length,
                                          const Layout& layout) const = 0;
};

// Each is in the file of its name under languages/, and in the list in language.cpp.
const Language& java_language();
const Language& go_language();
const Language& csharp_language();
const Language& js_language();
const Language& python_language();
const Language& cpp_language();

std::span<const Language* const> languages();

/// For `Invocation::variables`: the C locale, and none of the user's settings for the language.
std::vector<std::string> clean_variables(const Language& language);

/// The `Error` lists the names.
const Language& find_language(std::string_view name);

}  // namespace heapwright::emit
