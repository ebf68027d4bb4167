#include <fmt/core.h>

#include <algorithm>

#include "heapwright/emit/language.hpp"
#include "heapwright/emit/writing/text.hpp"

namespace heapwright::emit {
namespace {

// Tiered compilation is off because its first tier leaves stale references in a frame, which would be roots.
constexpr std::string_view kProject = R"(<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
    <UseAppHost>false</UseAppHost>
    <AllowUnsafeBlocks>true</AllowUnsafeBlocks>
    <WarningLevel>0</WarningLevel>
    <InvariantGlobalization>true</InvariantGlobalization>
    <TieredCompilation>false</TieredCompilation>
  </PropertyGroup>
  <ItemGroup>
    <None Update="tables.bin" CopyToOutputDirectory="PreserveNewest" />
  </ItemGroup>
</Project>
)";

constexpr std::string_view kRuntimeConfig = R"({
  "runtimeOptions": {
    "rollForward": "LatestMajor",
    "framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"},
    "configProperties": {"System.Globalization.Invariant": true, "System.Runtime.TieredCompilation": false}
  }
}
)";

/// The subfolder with the highest version for its name, or nothing.
std::filesystem::path newest_in(const std::filesystem::path& folder) {
  std::filesystem::path newest;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
    if (std::isdigit(entry.path().filename().c_str()[0]) == 0) continue;
    if (strverscmp(entry.path().c_str(), newest.c_str()) > 0) newest = entry;
  }
  return newest;
}

class CSharp final : public Language {
 public:
  CSharp() {
    name = "csharp";
    takes_flags = false;
    syntax = {
        .reserved =
            "abstract as base bool break byte case catch char checked class const continue decimal default "
            "delegate do double else enum event explicit extern false finally fixed float for foreach goto "
            "if implicit in int interface internal is lock long namespace new null object operator out "
            "override params private protected public readonly ref return sbyte sealed short sizeof "
            "stackalloc static string struct switch this throw true try typeof uint ulong unchecked unsafe "
            "ushort using virtual void volatile while allows and async await dynamic extension file from "
            "global managed nameof nint not notnull nuint or partial record required scoped union unmanaged "
            "var when where with yield Equals Finalize GetHashCode GetType MemberwiseClone ReferenceEquals "
            "ToString System MethodImpl MethodImplAttribute MethodImplOptions Mop Driver Main Program self",
        .indent = "    ",
        .has_units = true,
        .support = "Mop.",
        .driver = "Driver.",
        .letter_case = LetterCase::kPascal,
        .wide_literal = "$0L",
        .narrowed_index = "(int) $0",
        .checked_index = "Mop.Index($0)",
        .global = "public static $0 $1",
        .constant = "public static readonly long $0 = $1",
        .table = "public static readonly long[] $0 = {$1}",
        .procedure = "public static $0 $1($2) {",
        .function = "public static $0 $1($2) {",
        .frame_type = "object[]",
        .integers_type = "long[]",
        .cast = "($0) $1",
        .copy = "System.Array.Copy($0, $1, $2, $3, $4)",
        .discard = "_ = $0",
        .loop = "for (long $0 = $1; $2; $3) {",
        .spawn = "Mop.Spawn(static self => $0, new object[] {$1}, new long[] {$2})",
        .take_reference = "self.Take($0)",
        .take_integer = "self.Integers[$0]",
        .join = "Mop.Join()",
        .await = "Mop.Await($0)",
    };
    support = {"", "Driver.cs", "Mop.cs Threads.cs"};
    hints = {
        .title = "the .NET SDK, 8 or later",
        .install = "micromamba create --prefix ~/.cache/heapwright/dotnet --channel conda-forge dotnet-sdk",
        .program = "dotnet",
        .home_variable = "DOTNET_ROOT",
        .places = "dotnet/lib/dotnet/dotnet /usr/lib/dotnet/dotnet /usr/share/dotnet/dotnet ~/.dotnet/dotnet",
        .probe = {"--list-sdks"},
        .oldest = {8, 0},
        .settings = "DOTNET_* COMPlus_*",
    };
  }

  [[nodiscard]] std::string type(const Plan& plan, mop::Type type) const override {
    std::string text = type.base == mop::kObject        ? "object"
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
    if (!has_constructor && !plan.options.escape_analysis) text = fill("Mop.OnHeap($0)", {text});
    return plan.options.census ? fill("Driver.Count($0, $1)", {plan.census_label(made), text}) : text;
  }

  [[nodiscard]] Emitted assemble(const Plan& plan, const Code& code) const override {
    std::string text =
        fill("// $0\nusing System.Runtime.CompilerServices;\nusing MopSupport;\n\nnamespace Emitted;\n",
             {plan.banner()});
    for (const std::uint32_t id : plan.ordered_classes()) text += class_text(plan, id);
    for (const Code::Unit& unit : code.units) {
      // With a constructor, the params are read at the first call, and are then constants to the JIT.
      text += fill("\nstatic class $0 {\n    static $0() { }\n", {unit.name});
      append_indented(text, unit.text, syntax.indent);
      text += "}\n";
    }
    text += fill(R"(
static class _Entry {
    static void Main() {
        Mop.Start($0 << 20, static () => $1, Program._clear);$2
    }
}
)",
                 {std::to_string(plan.stack / kMiB), code.main_call,
                  plan.options.census ? "\n        Program._finish();" : ""});
    Emitted emitted{.instructions = "dotnet run --configuration Release\n"};
    emitted.files.push_back({"Main.cs", std::move(text)});
    emitted.files.push_back({"Main.csproj", std::string(kProject)});
    emitted.files.push_back({"Main.runtimeconfig.json", std::string(kRuntimeConfig)});
    emitted.files.push_back(
        {"nuget.config", "<configuration><packageSources><clear /></packageSources></configuration>\n"});
    return emitted;
  }

  /// A line is "10.0.401 [/usr/lib/dotnet/sdk]".
  [[nodiscard]] std::optional<Toolchain> recognize(const std::filesystem::path& /*program*/,
                                                   std::string_view output) const override {
    const auto root = std::filesystem::path(text_between(output, " [", "]\n")).parent_path();
    if (root.empty()) return std::nullopt;
    return Toolchain{.program = root / "dotnet", .version = newest_in(root / kFrameworks).filename()};
  }

  /// It calls the compiler itself, which takes a fifth of the time of `dotnet build`.
  [[nodiscard]] std::optional<Invocation> compilation(const Toolchain& toolchain,
                                                      const Emitted& emitted) const override {
    const std::filesystem::path root = toolchain.program.parent_path();
    Invocation csc{{toolchain.program, newest_in(root / "sdk") / "Roslyn/bincore/csc.dll", "-nologo",
                    "-noconfig", "-optimize+", "-unsafe", "-warn:0", "-out:Main.dll"},
                   {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "DOTNET_gcServer=0", "DOTNET_TieredPGO=0"}};
    for (const auto& entry : std::filesystem::directory_iterator(root / kFrameworks / toolchain.version)) {
      if (entry.path().extension() == ".dll") csc.words.push_back("-r:" + entry.path().string());
    }
    for (const SourceFile& file : emitted.files) {
      if (file.path.ends_with(".cs")) csc.words.push_back(file.path);
    }
    return csc;
  }

  [[nodiscard]] Invocation start(const Build& build, const std::vector<std::string>& flags) const override {
    Invocation dotnet{{build.toolchain.program}};
    dotnet.words.insert(dotnet.words.end(), flags.begin(), flags.end());
    dotnet.words.push_back(build.folder / "Main.dll");
    return dotnet;
  }

  /// A header and a type, then the fields. A subclass may or may not fill the gap after its superclass's.
  [[nodiscard]] SizeRange size_of(const mop::Program& program, mop::Type made, std::uint64_t length,
                                  const Layout& /*layout*/) const override {
    constexpr Bytes kLeast = 24;
    if (made.is_array()) {
      const Bytes size = aligned(kLeast + length * slot_size(made.element()));
      return {size, size};
    }
    SizeRange size{16, 16};
    std::uint32_t owner = mop::kObject;
    for (const std::uint32_t id : program.instance_fields(made.base)) {
      const mop::Field& field = program.fields[id];
      if (std::exchange(owner, field.owner) != field.owner) size.most = aligned(size.most);
      size.least += slot_size(field.type);
      size.most += slot_size(field.type);
    }
    return {std::max(aligned(size.least), kLeast), std::max(aligned(size.most), kLeast)};
  }

 private:
  static constexpr const char* kFrameworks = "shared/Microsoft.NETCore.App";

  [[nodiscard]] std::string class_text(const Plan& plan, std::uint32_t id) const {
    const std::string& own_name = plan.names.classes[id];
    const std::uint32_t super = plan.program.classes[id].super;
    std::string text = super == mop::kObject
                           ? fill("\nclass $0 {\n", {own_name})
                           : fill("\nclass $0 : $1 {\n", {own_name, plan.names.classes[super]});
    for (const std::uint32_t field : plan.own_fields(id)) {
      const mop::Field& declared = plan.program.fields[field];
      text += fill(
          "    public $0 $1;\n",
          {declared.is_weak ? "System.WeakReference" : type(plan, declared.type), plan.names.fields[field]});
    }
    if (super == mop::kObject && !plan.options.escape_analysis) {
      text += fill("    [MethodImpl(MethodImplOptions.NoInlining)] public $0() { }\n", {own_name});
    }
    return text + "}\n";
  }
};

}  // namespace

const Language& csharp_language() {
  static const CSharp kCSharp;
  return kCSharp;
}

}  // namespace heapwright::emit
