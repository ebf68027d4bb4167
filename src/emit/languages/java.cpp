#include <fmt/format.h>

#include "heapwright/emit/language.hpp"
#include "heapwright/emit/writing/text.hpp"

namespace heapwright::emit {
namespace {

class Java final : public Language {
 public:
  Java() {
    name = "java";
    syntax = {
        .reserved =
            "abstract assert boolean break byte case catch char class const continue default do double else "
            "enum extends false final finally float for goto if implements import instanceof int interface "
            "long native new null package permits private protected public record return sealed short "
            "static strictfp super switch synchronized this throw throws transient true try var void "
            "volatile while yield clone equals finalize getClass hashCode notify notifyAll toString wait "
            "java mop Mop Main Program Object call take integer",
        .has_units = true,
        .support = "Mop.",
        .driver = "mop.Driver.",
        .wide_literal = "$0L",
        .narrowed_index = "(int) $0",
        .checked_index = "Mop.index($0)",
        .global = "static $0 $1",
        .constant = "static final long $0 = $1",
        .table = "static final long[] $0 = {$1}",
        .procedure = "static $0 $1($2) {",
        .function = "static $0 $1($2) {",
        .frame_type = "Object[]",
        .integers_type = "long[]",
        .cast = "($0) $1",
        .copy = "Mop.copy($0, $1, $2, $3, $4)",
        .discard = "Mop.keep($0)",
        .loop = "for (long $0 = $1; $2; $3) {",
        .spawn =
            "Mop.spawn(new mop.Task(new Object[] {$1}, new long[] {$2}) {\n"
            "  protected void call() { $0; }\n})",
        .take_reference = "take($0)",
        .take_integer = "integer($0)",
        .join = "Mop.join()",
        .await = "Mop.await($0)",
    };
    support = {"mop/", "Driver.java", "Mop.java Task.java Threads.java Workload.java"};
    hints = {
        .title = "a JDK, 17 or later",
        .install = "sudo apt install openjdk-17-jdk-headless",
        .program = "java",
        .home_variable = "JAVA_HOME",
        .places = "/usr/lib/jvm/*/bin/java jdk-*/lib/jvm/bin/java",
        .probe = {"-Xmx16m", "-Xint", "-XshowSettings:properties", "-version"},
        .oldest = {17, 0},
        .settings = "JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS JDK_JAVAC_OPTIONS CLASSPATH",
    };
  }

  [[nodiscard]] std::string type(const Plan& plan, mop::Type type) const override {
    std::string text = type.base == mop::kBool          ? "boolean"
                       : type.base < mop::kBuiltinCount ? plan.program.classes[type.base].name
                                                        : plan.names.classes[type.base];
    for (std::uint32_t count = 0; count < type.dimensions; ++count) text += "[]";
    return text;
  }

  [[nodiscard]] std::string allocation(const Plan& plan, mop::Type made,
                                       const std::string& length) const override {
    std::string text = "new " + type(plan, made);
    text.insert(made.is_array() ? text.find(']') : text.size(), made.is_array() ? length : "()");
    // The program's own classes escape in their constructors.
    const bool has_constructor = !made.is_array() && made.base != mop::kObject;
    if (!has_constructor && !plan.options.escape_analysis) text = fill("Mop.onHeap($0)", {text});
    return plan.options.census ? fill("mop.Driver.count($0, $1)", {plan.census_label(made), text}) : text;
  }

  [[nodiscard]] Emitted assemble(const Plan& plan, const Code& code) const override {
    std::string text = fill("// $0\nimport mop.Mop;\n", {plan.banner()});
    for (const std::uint32_t id : plan.ordered_classes()) text += class_text(plan, id);
    for (const Code::Unit& unit : code.units) {
      text += fill("\nfinal class $0 {\n", {unit.name});
      append_indented(text, unit.text, syntax.indent);
      text += "}\n";
    }
    text += fill(R"(
public final class Main {
  public static void main(java.lang.String[] _arguments) {
    Mop.start(_arguments, $0L << 20, new mop.Workload() {
      protected void main() { $1; }
      protected void clearStatics() { Program._clear(); }
    });$2
  }
}
)",
                 {std::to_string(plan.stack / kMiB), code.main_call,
                  plan.options.census ? "\n    Program._finish();" : ""});

    Emitted emitted{.runtime_flags = {"-XX:-DontCompileHugeMethods"},
                    .instructions = "javac Main.java\njava @jvm.options Main\n"};
    // The default is the size of the heap, which the tables may pass.
    if (plan.has_table_file) emitted.runtime_flags.emplace_back("-XX:MaxDirectMemorySize=2g");
    if (!plan.options.escape_analysis) {
      // A blackhole costs no instruction, where a factory that is never inlined costs a call.
      emitted.runtime_flags.insert(
          emitted.runtime_flags.end(),
          {"-XX:-DoEscapeAnalysis", "-XX:+UnlockExperimentalVMOptions", "-XX:CompileCommand=quiet",
           "-XX:CompileCommand=blackhole,mop.Mop::escape"});
    }
    emitted.files.push_back({"Main.java", std::move(text)});
    emitted.files.push_back({"jvm.options", fmt::format("{}\n", fmt::join(emitted.runtime_flags, "\n"))});
    return emitted;
  }

  [[nodiscard]] std::optional<Toolchain> recognize(const std::filesystem::path& /*program*/,
                                                   std::string_view output) const override {
    const std::filesystem::path home = text_between(output, " java.home = ", "\n");
    if (!std::filesystem::exists(home / "bin/javac")) return std::nullopt;
    return Toolchain{.program = home / "bin/java",
                     .version = std::string(text_between(output, " java.version = ", "\n"))};
  }

  [[nodiscard]] std::optional<Invocation> compilation(const Toolchain& toolchain,
                                                      const Emitted& emitted) const override {
    const Bytes heap = 256 * kMiB + 96 * emitted.files.front().text.size();
    Invocation javac{{toolchain.program.parent_path() / "javac", fmt::format("-J-Xmx{}m", heap / kMiB),
                      "-J-Xss64m", "-J-XX:+UseSerialGC", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-nowarn",
                      "-encoding", "UTF-8"}};
    if (toolchain.version_part(0) > 17) javac.words.insert(javac.words.end(), {"--release", "17"});
    for (const SourceFile& file : emitted.files) {
      if (file.path.ends_with(".java")) javac.words.push_back(file.path);
    }
    return javac;
  }

  [[nodiscard]] Invocation start(const Build& build, const std::vector<std::string>& flags) const override {
    Invocation java{{build.toolchain.program}};
    java.words.insert(java.words.end(), flags.begin(), flags.end());
    java.words.insert(java.words.end(), {"-cp", build.folder, "Main"});
    return java;
  }

  /// HotSpot fills the gaps between fields, those of a superclass included.
  [[nodiscard]] SizeRange size_of(const mop::Program& program, mop::Type made, std::uint64_t length,
                                  const Layout& layout) const override {
    Bytes size = layout.header;
    if (made.is_array()) {
      size = layout.array_header + length * slot_size(made.element(), layout.reference);
    } else {
      for (const std::uint32_t id : program.instance_fields(made.base))
        size += slot_size(program.fields[id].type, layout.reference);
    }
    return {aligned(size), aligned(size)};
  }

 private:
  [[nodiscard]] std::string class_text(const Plan& plan, std::uint32_t id) const {
    const std::string& own_name = plan.names.classes[id];
    const std::uint32_t super = plan.program.classes[id].super;
    std::string text = super == mop::kObject
                           ? fill("\nclass $0 {\n", {own_name})
                           : fill("\nclass $0 extends $1 {\n", {own_name, plan.names.classes[super]});
    for (const std::uint32_t field : plan.own_fields(id)) {
      const mop::Field& declared = plan.program.fields[field];
      text += fill("  $0 $1;\n", {declared.is_weak ? "java.lang.ref.Reference<?>" : type(plan, declared.type),
                                  plan.names.fields[field]});
    }
    if (super == mop::kObject && !plan.options.escape_analysis)
      text += fill("  $0() { Mop.escape(this); }\n", {own_name});
    return text + "}\n";
  }
};

}  // namespace

const Language& java_language() {
  static const Java kJava;
  return kJava;
}

}  // namespace heapwright::emit
