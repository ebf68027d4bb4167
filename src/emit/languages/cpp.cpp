#include <fmt/core.h>

#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/base/shell.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/emit/language.hpp"
#include "heapwright/emit/writing/text.hpp"

namespace heapwright::emit {
namespace {

constexpr std::string_view kCppKeywords =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t char8_t "
    "class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue "
    "decltype default delete do double dynamic_cast else enum explicit export extern false final float for "
    "friend goto if import inline int long module mutable namespace new noexcept not not_eq nullptr operator "
    "or or_eq override private protected public register reinterpret_cast requires return short signed "
    "sizeof "
    "static static_assert static_cast struct switch template this thread_local throw true try typedef typeid "
    "typename typeof union unsigned using virtual void volatile wchar_t while xor xor_eq "
    "Global Int Program Ref Root Type heapwright make mop safepoint self";

constexpr std::string_view kCppProgram = R"(// $0
#include "heapwright/runtime/mop/mop.hpp"

namespace workload {

namespace mop = heapwright::runtime::mop;
using heapwright::runtime::Global;
using heapwright::runtime::make;
using heapwright::runtime::Ref;
using heapwright::runtime::Root;
using heapwright::runtime::safepoint;
using heapwright::runtime::Type;
using mop::Int;

namespace {
$1
struct Program {
$2
  static mop::Workload _workload() { return {[] { $3; }, _clear, $4}; }
};

}  // namespace
}  // namespace workload

int main(int argc, char** argv) { return workload::mop::start(argc, argv, workload::Program::_workload()); }
)";

/// With the macros of <cstddef> and <cstdint>, which the runtime's headers include.
std::string cpp_reserved_words() {
  std::string words = fill("$0 NULL offsetof", {kCppKeywords});
  const auto add_macros = [&](std::string_view type) {
    words += fill(" $0_MIN $0_MAX $0_WIDTH $0_C", {type});
  };
  for_each_part("INTMAX UINTMAX INTPTR UINTPTR PTRDIFF SIG_ATOMIC SIZE WCHAR WINT", ' ', add_macros);
  for_each_part("INT UINT INT_FAST UINT_FAST INT_LEAST UINT_LEAST", ' ', [&](std::string_view family) {
    for (const int bits : {8, 16, 32, 64}) add_macros(fmt::format("{}{}", family, bits));
  });
  return words;
}

/// The native runtime lies beside heapwright, in a built tree as in an installed one.
struct NativeRuntime {
  std::filesystem::path prefix = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  std::filesystem::path headers = prefix / "include";
  std::filesystem::path library = prefix / "lib/libheapwright_runtime.a";

  /// The arguments of g++. The runtime catches all exceptions, so emitted code need not unwind its roots.
  [[nodiscard]] std::vector<std::string> arguments() const {
    std::vector<std::string> words{"-std=c++20", "-O2",     "-fwrapv",   "-fno-exceptions", "-I",
                                   headers,      "main.cc", "driver.cc", library,           "-lgc",
                                   "-pthread",   "-o",      "workload"};
#ifdef __SANITIZE_ADDRESS__
    // As the library was built.
    words.insert(words.end(), {"-Og", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"});
#endif
    return words;
  }

  [[nodiscard]] std::size_t digest() const {
    std::string bytes = read_file(library);
    for (const char* header : {"object.hpp", "heap.hpp", "mop/mop.hpp"})
      bytes += read_file(headers / "heapwright/runtime" / header);
    return std::hash<std::string>()(bytes);
  }
};

/// An instance has its strong references, then its weak ones, then its primitives with no gap between them.
struct NativeLayout {
  NativeLayout(const mop::Program& program, std::uint32_t type) {
    for (const std::uint32_t id : program.instance_fields(type)) {
      const mop::Field& field = program.fields[id];
      if (field.type.is_reference()) (field.is_weak ? weak : strong).push_back(id);
      if (field.is_weak || !field.type.is_reference()) data_bytes += slot_size(field.type);
    }
  }

  std::vector<std::uint32_t> strong;
  std::vector<std::uint32_t> weak;
  Bytes data_bytes = 0;
};

/// For the native runtime. A class is only a list of its fields' indexes, so any cast is free. The functions
/// are members of one struct, and so need no prototypes.
class Cpp final : public Language {
 public:
  Cpp() {
    name = "cpp";
    syntax = {
        .reserved = reserved_,
        .null = "nullptr",
        .support = "mop::",
        .driver = "mop::",
        .letter_case = LetterCase::kSnake,
        .wide_literal = "Int($0ULL)",
        .global = "static inline $0 $1",
        .constant = "static inline mop::Parameter $0 = $1",
        .table = "static inline const mop::Table $0 = {$1}",
        .entry = "mop::entry($0, $1)",
        .procedure = "static $0 $1($2) {",
        .function = "static $0 $1($2) {",
        .frame_type = "const mop::Frame&",
        .integers_type = "const mop::Integers&",
        .field = "mop::field($0, $2::$1)",
        .element = "mop::element($0, $1)",
        .set_element = "mop::element($0, $1) = $2",
        .copy = "mop::copy($0, $1, $2, $3, $4, $5)",
        .drops_roots_early = false,
        .drops_roots_late = true,
        .has_bare_references = true,
        .loop = "for (Int $0 = $1; $2; $3, safepoint()) {",
        .spawn = "mop::spawn([](mop::Task& self) { $0; }, {$1}, {$2})",
        .take_integer = "self.integer($0)",
        .join = "mop::join()",
        .await = "mop::await($0)",
    };
    support = {"", "driver.cc", ""};
    hints = {
        .title = "g++ 12 or later with libgc",
        .install = "sudo apt install g++ libgc-dev",
        .program = "g++",
        .probe = {"-dumpfullversion"},
        .oldest = {12, 0},
        .settings = "GC_*",
    };
  }

  [[nodiscard]] std::string type(const Plan& /*plan*/, mop::Type type) const override {
    return type.is_reference()       ? "Root"
           : type.base == mop::kVoid ? "void"
           : type.base == mop::kBool ? "bool"
                                     : "Int";
  }

  [[nodiscard]] std::string result_type(const Plan& plan, mop::Type result) const override {
    return result.is_reference() ? "Ref" : type(plan, result);
  }

  [[nodiscard]] std::string static_type(const Plan& /*plan*/, mop::Type /*type*/) const override {
    return "Global";
  }

  [[nodiscard]] std::string allocation(const Plan& plan, mop::Type made,
                                       const std::string& length) const override {
    const std::string object =
        !made.is_array() ? fill("make($0::_type)", {plan.names.classes[made.base]})
        : made.element().is_reference()
            ? fmt::format("mop::make_references({}, {})", length, tag_of(made))
            : fmt::format("mop::make_values({}, {}, {})", length, slot_size(made.element()), tag_of(made));
    return plan.options.census ? fill("mop::count($0, $1)", {plan.census_label(made), object}) : object;
  }

  [[nodiscard]] Emitted assemble(const Plan& plan, const Code& code) const override {
    std::string classes;
    if (plan.is_instantiated[mop::kObject]) classes += class_text(plan, mop::kObject);
    for (const std::uint32_t id : plan.ordered_classes()) classes += class_text(plan, id);
    std::string members;
    for (const Code::Unit& unit : code.units) append_indented(members, unit.text, syntax.indent);
    const std::string rest = fmt::format("{}{}", plan.stack, plan.options.census ? ", _finish" : "");

    Emitted emitted{.instructions = "g++"};
    for (const std::string& word : NativeRuntime().arguments())
      emitted.instructions += ' ' + shell_word(word);
    emitted.instructions += "\n./workload --gc=sogc --heap=1g\n";
    emitted.files.push_back(
        {"main.cc", fill(kCppProgram, {plan.banner(), classes, members, code.main_call, rest})});
    return emitted;
  }

  /// The output is "12.2.0".
  [[nodiscard]] std::optional<Toolchain> recognize(const std::filesystem::path& program,
                                                   std::string_view output) const override {
    // g++ gives the bare name of a library that it does not find.
    const Outcome search =
        run_process({{program, "-print-file-name=libgc.so"}}, {.deadline = std::chrono::seconds(30)});
    if (!search.out.starts_with('/')) fail("{} does not find libgc", printable(program.string()));
    return Toolchain{.program = program, .version = std::string(output.substr(0, output.find('\n')))};
  }

  [[nodiscard]] std::optional<Invocation> compilation(const Toolchain& toolchain,
                                                      const Emitted& /*emitted*/) const override {
    const NativeRuntime runtime;
    Invocation compiler{runtime.arguments(), {"TMPDIR=."}};
    // The macro is unused. It keeps a build for another runtime from being taken out of the cache.
    compiler.words.insert(compiler.words.begin(),
                          {toolchain.program, fmt::format("-D_RUNTIME_DIGEST={}", runtime.digest())});
    return compiler;
  }

  [[nodiscard]] Invocation start(const Build& build, const std::vector<std::string>& flags) const override {
    Invocation workload{{build.folder / "workload"}};
    workload.words.insert(workload.words.end(), flags.begin(), flags.end());
    return workload;
  }

  /// The header is one word, which has an array's length too.
  [[nodiscard]] SizeRange size_of(const mop::Program& program, mop::Type made, std::uint64_t length,
                                  const Layout& /*layout*/) const override {
    Bytes size = 8;
    if (made.is_array()) {
      size += length * slot_size(made.element());
    } else {
      for (const std::uint32_t id : program.instance_fields(made.base))
        size += slot_size(program.fields[id].type);
    }
    return {aligned(size), aligned(size)};
  }

 private:
  /// What an object's header has for its type. The frame of a split method has 0.
  static std::uint32_t tag_of(mop::Type type) { return type_number(type) + 1; }

  static std::string class_text(const Plan& plan, std::uint32_t id) {
    const NativeLayout layout(plan.program, id);
    std::string text = fill("\nstruct $0 {\n", {plan.names.classes[id]});
    const auto add_indexes = [&](std::string_view type, const std::vector<std::uint32_t>& fields) {
      for (std::size_t index = 0; index < fields.size(); ++index) {
        if (plan.program.fields[fields[index]].owner == id)
          text +=
              fmt::format("  static constexpr {} {}{{{}}};\n", type, plan.names.fields[fields[index]], index);
      }
    };
    add_indexes("int", layout.strong);
    add_indexes("mop::WeakField", layout.weak);
    return text + fmt::format("  static constexpr Type _type = Type::instance({}, {}, {});\n}};\n",
                              layout.strong.size(), layout.data_bytes, tag_of({id}));
  }

  std::string reserved_ = cpp_reserved_words();
};

}  // namespace

const Language& cpp_language() {
  static const Cpp kCpp;
  return kCpp;
}

}  // namespace heapwright::emit
