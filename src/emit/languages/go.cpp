#include <algorithm>
#include <array>
#include <cstdlib>

#include "heapwright/emit/language.hpp"
#include "heapwright/emit/writing/text.hpp"

namespace heapwright::emit {
namespace {

/// From `kBool` to `kDouble`.
constexpr std::array kGoPrimitives{"bool", "int8", "uint16", "int16", "int32", "float32", "int64", "float64"};

/// The allocator's, from the runtime's sizeclasses.go. Larger objects take whole pages.
constexpr auto kGoSizeClasses = std::to_array<Bytes>(
    {8,     16,    24,    32,    48,    64,    80,    96,    112,   128,   144,  160,   176,   192,
     208,   224,   240,   256,   288,   320,   352,   384,   416,   448,   480,  512,   576,   640,
     704,   768,   896,   1024,  1152,  1280,  1408,  1536,  1792,  2048,  2304, 2688,  3072,  3200,
     3456,  4096,  4864,  5376,  6144,  6528,  6784,  6912,  8192,  9472,  9728, 10240, 10880, 12288,
     13568, 14336, 16384, 18432, 19072, 20480, 21760, 24576, 27264, 28672, 32768});

constexpr std::string_view kGoTables = R"(import _ "embed"

//go:embed tables.bin
var _tables string

func init() { mop.Tables = _tables }
)";

/// Every reference is an untyped pointer, and a struct starts with the fields of its superclass. So any
/// upcast or downcast is free, and the collector goes by the type that was allocated.
class Go final : public Language {
 public:
  Go() {
    name = "go";
    takes_flags = false;
    syntax = {
        .reserved =
            "break case chan const continue default defer else fallthrough for func go goto if import "
            "interface map package range return select struct switch type var bool false float32 float64 "
            "int16 int32 int64 int8 nil string true uint16 uintptr init main mop ref self",
        .indent = "\t",
        .terminator = "",
        .null = "nil",
        .driver = "mop.",
        .letter_case = LetterCase::kPascal,
        .global = "var $1 $0",
        .constant = "var $0 = $1",
        .table = "var $0 = []int64{$1}",
        .entry = "mop.Entry($0, $1)",
        .procedure = "func $1($2) {",
        .function = "func $1($2) $0 {",
        .self = "self *mop.Thread",
        .parameter = "$1 $0",
        .variable = "var $1 $0 = $2",
        .unused = "_ = $0",
        .frame_type = "[]ref",
        .integers_type = "[]int64",
        .field = "(*$2)($0).$1",
        .element = "*mop.At($0, $1)",
        .set_element = "*mop.At($0, $1) = $2",
        .copy = "mop.Copy($0, $1, $2, $3, $4, $5)",
        .discard = "_ = $0",
        .branch = "if $0 {",
        .loop = "for $0 := int64($1); $2; $3 {",
        .spawn = "self.Spawn(func(self *mop.Thread) { $0 }, []ref{$1}, []int64{$2})",
        .take_reference = "self.Take($0)",
        .take_integer = "self.Integers[$0]",
        .join = "self.Join()",
        .await = "mop.Await($0)",
    };
    support = {"mop/", "driver.go", "mop.go threads.go"};
    hints = {
        .title = "Go, 1.19 or later",
        .install =
            "sudo apt install golang-go, or for a newer one\n"
            "  micromamba create --prefix ~/.cache/heapwright/go --channel conda-forge go-nocgo",
        .program = "go",
        .home_variable = "GOROOT",
        .places = "go/bin/go /usr/local/go/bin/go /usr/lib/go-*/bin/go",
        .prefers_newest = true,
        .probe = {"version"},
        .oldest = {1, 19},
        .settings =
            "GOGC GOMEMLIMIT GOMAXPROCS GODEBUG GOTRACEBACK GOROOT GOFLAGS GOOS GOARCH GOEXPERIMENT "
            "GO111MODULE GOTOOLCHAIN=local",
    };
  }

  [[nodiscard]] std::string type(const Plan& /*plan*/, mop::Type type) const override {
    return type.is_reference()       ? "ref"
           : type.base == mop::kVoid ? ""
                                     : kGoPrimitives.at(type.base - mop::kBool);
  }

  [[nodiscard]] std::string allocation(const Plan& plan, mop::Type made,
                                       const std::string& length) const override {
    if (!made.is_array()) return fill("_new$0()", {plan.names.classes[made.base]});
    const std::string size = std::to_string(slot_size(made.element(), 0));
    if (plan.options.census)
      return fill("mop.CountArray($0, $1, $2)", {plan.census_label(made), length, size});
    return made.element().is_reference() ? fill("mop.NewArray($0)", {length})
                                         : fill("mop.NewPrimitives($0, $1)", {length, size});
  }

  [[nodiscard]] Emitted assemble(const Plan& plan, const Code& code) const override {
    std::string text = fill("// $0\npackage main\n\nimport \"workload/mop\"\n", {plan.banner()});
    if (plan.has_table_file) text += kGoTables;
    text += "\ntype ref = mop.Ref\n";
    if (plan.is_instantiated[mop::kObject]) text += class_text(plan, mop::kObject);
    for (const std::uint32_t id : plan.ordered_classes()) text += class_text(plan, id);
    for (const Code::Unit& unit : code.units) text.append("\n").append(unit.text);
    text += fill("\nfunc main() {\n\tmop.Start(func(self *mop.Thread) { $0 }, _clear)\n$1}\n",
                 {code.main_call, plan.options.census ? "\t_finish()\n" : ""});
    Emitted emitted{.instructions = "go run .\n"};
    emitted.files.push_back({"main.go", std::move(text)});
    emitted.files.push_back({"go.mod", "module workload\n\ngo 1.19\n"});
    return emitted;
  }

  /// The output is "go version go1.19.8 linux/amd64".
  [[nodiscard]] std::optional<Toolchain> recognize(const std::filesystem::path& program,
                                                   std::string_view output) const override {
    return Toolchain{.program = program, .version = std::string(text_between(output, "go version go", " "))};
  }

  [[nodiscard]] std::optional<Invocation> compilation(const Toolchain& toolchain,
                                                      const Emitted& /*emitted*/) const override {
    return Invocation{{toolchain.program, "build", "-buildvcs=false", "-gcflags=-dwarf=false", "-ldflags=-w",
                       "-o", "workload", "."},
                      {"CGO_ENABLED=0", "GOPROXY=off", "GOWORK=off", "GOTMPDIR=."}};
  }

  [[nodiscard]] Invocation start(const Build& build, const std::vector<std::string>& flags) const override {
    Invocation workload{{build.folder / "workload"}};
    workload.words.insert(workload.words.end(), flags.begin(), flags.end());
    return workload;
  }

  /// An array has a word for its length. From Go 1.22, a middle-sized object with pointers has a header.
  [[nodiscard]] SizeRange size_of(const mop::Program& program, mop::Type made, std::uint64_t length,
                                  const Layout& layout) const override {
    Bytes size = 0;
    bool has_pointers = false;
    if (made.is_array()) {
      size = aligned(8 + length * slot_size(made.element()));
      has_pointers = made.element().is_reference();
    } else {
      for (const std::uint32_t id : program.instance_fields(made.base)) {
        const mop::Field& field = program.fields[id];
        size = aligned(size, slot_size(field.type)) + slot_size(field.type);
        has_pointers |= field.type.is_reference() && !field.is_weak;
      }
    }
    if (!has_pointers && size < 16) return {std::max<Bytes>(size, 1), 16};  // They share blocks.
    if (has_pointers && size > 512 && size + layout.header <= kGoSizeClasses.back()) size += layout.header;
    size =
        size > kGoSizeClasses.back() ? aligned(size, 8192) : *std::ranges::lower_bound(kGoSizeClasses, size);
    return {size, size};
  }

 private:
  [[nodiscard]] std::string class_text(const Plan& plan, std::uint32_t id) const {
    const std::string& own_name = plan.names.classes[id];
    const std::vector<std::uint32_t> fields = plan.program.instance_fields(id);
    std::string text = fill("\ntype $0 struct {\n", {own_name});
    for (const std::uint32_t field : fields) {
      const mop::Field& declared = plan.program.fields[field];
      text += fill("\t$0 $1\n",
                   {plan.names.fields[field], declared.is_weak ? "uintptr" : type(plan, declared.type)});
    }
    text += fields.empty() ? "\t_ int8 // An empty struct is never allocated.\n}\n" : "}\n";
    if (!plan.is_instantiated[id]) return text;
    const std::string counting = fill("\tif mop.Counting {\n\t\treturn mop.Count($0, (*$1)(nil))\n\t}\n",
                                      {plan.census_label({id}), own_name});
    return text + fill("\n$0func _new$1() ref {\n$2\treturn ref(&$1{})\n}\n",
                       {plan.options.escape_analysis ? "" : "//go:noinline\n", own_name,
                        plan.options.census ? counting : ""});
  }
};

}  // namespace

const Language& go_language() {
  static const Go kGo;
  return kGo;
}

}  // namespace heapwright::emit
