#include "heapwright/emit/language.hpp"
#include "heapwright/emit/writing/text.hpp"

namespace heapwright::emit {
namespace {

/// CPython removes no allocation and drops no local early, so nothing here defeats an optimiser.
class Python final : public Language {
 public:
  Python() {
    name = "python";
    syntax = {
        .reserved =
            "False None True and as assert async await break class continue def del elif else except "
            "finally for from global if import in is lambda nonlocal not or pass raise return try while "
            "with yield bytearray range driver mop self statics",
        .indent = "    ",
        .terminator = "",
        .close = "",
        .empty_block = "pass\n",
        .null = "None",
        .truth = "True",
        .falsehood = "False",
        .letter_case = LetterCase::kSnake,
        .integers = Integers::kUnbounded,
        .max_index = INT64_MAX,
        .checked_index = "mop.index($0)",
        .global = "statics.$1 = $2",
        .global_place = "statics.$0",
        .constant = "$0 = $1",
        .table = "$0 = [$1]",
        .procedure = "def $1($2):",
        .function = "def $1($2):",
        .parameter = "$1",
        .variable = "$1 = $2",
        .copy = "mop.copy($0, $1, $2, $3, $4, $5)",
        .drops_roots_early = false,
        .drops_roots_late = true,
        .branch = "if $0:",
        .otherwise = "else:",
        .range_loop = "for $0 in range($1, $2, $3):",
        .spawn = "mop.spawn(lambda self: $0, [$1], [$2])",
        .join = "mop.join()",
        .await = "mop.wait_for($0)",
    };
    support = {"", "driver.py", "mop.py mop_threads.py"};
    hints = {
        .title = "CPython, 3.11 or later",
        .install = "sudo apt install python3",
        .program = "python3",
        .places = "/usr/bin/python3",
        .probe = {"-I", "-c", "import sys; print(f'<{sys.executable}> ({sys.version.split()[0]})')"},
        .oldest = {3, 11},
        .settings = "PYTHON*",
    };
  }

  [[nodiscard]] std::string allocation(const Plan& plan, mop::Type made,
                                       const std::string& length) const override {
    const std::string size = made.is_array() ? std::to_string(slot_size(made.element(), 0)) : "0";
    const std::string text = !made.is_array() ? plan.names.classes[made.base] + "()"
                             : size == "0"    ? fill("[None] * ($0)", {length})
                                              : fill("bytearray($1 * ($0))", {length, size});
    return plan.options.census ? fill("driver.count($0, $1, $2)", {plan.census_label(made), text, size})
                               : text;
  }

  [[nodiscard]] Emitted assemble(const Plan& plan, const Code& code) const override {
    std::string text = fill("# $0\nimport driver\nimport mop\n", {plan.banner()});
    if (plan.is_instantiated[mop::kObject]) text += class_text(plan, mop::kObject);
    for (const std::uint32_t id : plan.ordered_classes()) text += class_text(plan, id);
    text += "\nstatics = mop.Statics()\n";
    for (const Code::Unit& unit : code.units) text += unit.text;
    text += fill("\nmop.start(lambda: $0, _clear)\n$1mop.finish()\n",
                 {code.main_call, plan.options.census ? "_finish()\n" : ""});
    Emitted emitted{.instructions = "python3 main.py\n"};
    emitted.files.push_back({"main.py", std::move(text)});
    return emitted;
  }

  [[nodiscard]] std::optional<Toolchain> recognize(const std::filesystem::path& /*program*/,
                                                   std::string_view output) const override {
    return Toolchain{.program = text_between(output, "<", "> ("),
                     .version = std::string(text_between(output, "> (", ")"))};
  }

  /// Parsing a large program takes more memory than running it.
  [[nodiscard]] std::optional<Invocation> compilation(const Toolchain& toolchain,
                                                      const Emitted& /*emitted*/) const override {
    return Invocation{{toolchain.program, "-c",
                       "import py_compile; py_compile.compile('main.py', 'main.pyc', doraise=True)"}};
  }

  [[nodiscard]] Invocation start(const Build& build, const std::vector<std::string>& flags) const override {
    Invocation python{{build.toolchain.program}};
    python.words.insert(python.words.end(), flags.begin(), flags.end());
    python.words.push_back(build.folder / "main.pyc");
    return python;
  }

  /// Two words for the cycle collector, two of header and one for each field. An array's store is apart.
  [[nodiscard]] SizeRange size_of(const mop::Program& program, mop::Type made, std::uint64_t length,
                                  const Layout& /*layout*/) const override {
    Bytes size = 0;
    if (made.is_array()) {
      const bool has_terminator = length > 0 && !made.element().is_reference();
      size = 56 + length * slot_size(made.element()) + (has_terminator ? 1 : 0);
    } else {
      size = 32 + 8 * program.instance_fields(made.base).size();
    }
    return {size, size};
  }

 private:
  /// Only the slots of strong references are set.
  static std::string class_text(const Plan& plan, std::uint32_t id) {
    const std::uint32_t super = plan.program.classes[id].super;
    std::string slots;
    for (const std::uint32_t field : plan.own_fields(id))
      append_item(slots, fill(R"("$0")", {plan.names.fields[field]}));
    std::string nulls;
    for (const std::uint32_t field : plan.program.instance_fields(id)) {
      const mop::Field& declared = plan.program.fields[field];
      if (declared.type.is_reference() && !declared.is_weak)
        nulls += fill("        self.$0 = None\n", {plan.names.fields[field]});
    }
    return fill(
        "\nclass $0$1:\n    __slots__ = [$2]\n$3$4",
        {plan.names.classes[id], super == mop::kObject ? "" : fill("($0)", {plan.names.classes[super]}),
         slots, nulls.empty() ? "" : "\n    def __init__(self):\n", nulls});
  }
};

}  // namespace

const Language& python_language() {
  static const Python kPython;
  return kPython;
}

}  // namespace heapwright::emit
