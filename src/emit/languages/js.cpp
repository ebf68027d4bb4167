#include <fmt/core.h>

#include "heapwright/emit/language.hpp"
#include "heapwright/emit/writing/text.hpp"

namespace heapwright::emit {
namespace {

/// A thread is a coroutine, and a method that may wait is a generator.
class JavaScript final : public Language {
 public:
  JavaScript() {
    name = "js";
    syntax = {
        .reserved =
            "arguments async await break case catch class const constructor continue debugger default "
            "delete do else enum eval export extends false finally for function get if implements import in "
            "instanceof interface let new null of package private protected public return set static super "
            "switch this throw true try typeof undefined var void while with yield driver mop self",
        .integers = Integers::kDoubles,
        .wide_literal = "$0n",
        .global = "let $1 = $2",
        .constant = "const $0 = $1",
        .table = "const $0 = [$1]",
        .entry = "mop.entry($0, $1)",
        .procedure = "function $1($2) {",
        .function = "function $1($2) {",
        .coroutine = "function* $1($2) {",
        .coroutine_call = "yield* $0",
        .parameter = "$1",
        .variable = "let $1 = $2",
        .element = "mop.at($0, $1)",
        .set_element = "mop.put($0, $1, $2)",
        .copy = "mop.copy($0, $1, $2, $3, $4, $5)",
        .drops_roots_late = true,
        .loop = "for (let $0 = $1; $2; $3) {",
        .spawn = "mop.spawn(function* (self) { $0; }, [$1], [$2])",
        .join = "if (mop.waitsForChildren()) yield",
        .await = "if (mop.waitsFor($0)) yield",
    };
    support = {"", "driver.js", "mop.js integers.js threads.js"};
    hints = {
        .title = "Node.js, 18.15 or later",
        .install = "sudo apt install nodejs",
        .program = "node",
        .probe = {"--print", "`<${process.execPath}> (${process.versions.node})`"},
        .oldest = {18, 15},
        .settings = "NODE_OPTIONS",
    };
    has_noisy_heap = true;
  }

  [[nodiscard]] std::string allocation(const Plan& plan, mop::Type made,
                                       const std::string& length) const override {
    std::string text =
        !made.is_array() ? fill("new $0()", {plan.names.classes[made.base]})
        : made.element().is_reference()
            ? fill("mop.newArray($0)", {length})
            : fill("mop.newPrimitives($0, $1)", {length, std::to_string(slot_size(made.element()))});
    if (!plan.options.escape_analysis) text = fill("mop.onHeap($0)", {text});
    return plan.options.census ? fill("driver.count($0, $1)", {plan.census_label(made), text}) : text;
  }

  [[nodiscard]] Emitted assemble(const Plan& plan, const Code& code) const override {
    std::string text =
        fill("// $0\nimport * as driver from \"./driver.js\";\nimport * as mop from \"./mop.js\";\n",
             {plan.banner()});
    if (plan.is_instantiated[mop::kObject]) text += class_text(plan, mop::kObject);
    for (const std::uint32_t id : plan.ordered_classes()) text += class_text(plan, id);
    for (const Code::Unit& unit : code.units) text.append("\n").append(unit.text);
    text += fill("\nawait mop.start(function* () { $0; }, _clear);\n$1",
                 {code.main_call, plan.options.census ? "_finish();\n" : ""});

    Emitted emitted{.runtime_flags = {fmt::format("--stack-size={}", plan.stack / kKiB)},
                    .stack = plan.stack + kMiB};
    if (emitted.stack > 8 * kMiB) emitted.instructions = fmt::format("ulimit -s {}\n", emitted.stack / kKiB);
    emitted.instructions += fmt::format("node {} main.js\n", emitted.runtime_flags.front());
    emitted.files.push_back({"main.js", std::move(text)});
    emitted.files.push_back({"package.json", "{\"type\": \"module\"}\n"});
    return emitted;
  }

  [[nodiscard]] std::optional<Toolchain> recognize(const std::filesystem::path& /*program*/,
                                                   std::string_view output) const override {
    return Toolchain{.program = text_between(output, "<", "> ("),
                     .version = std::string(text_between(output, "> (", ")"))};
  }

  [[nodiscard]] std::optional<Invocation> compilation(const Toolchain& /*toolchain*/,
                                                      const Emitted& /*emitted*/) const override {
    return std::nullopt;
  }

  [[nodiscard]] Invocation start(const Build& build, const std::vector<std::string>& flags) const override {
    Invocation node{{build.toolchain.program}};
    node.words.insert(node.words.end(), flags.begin(), flags.end());
    node.words.push_back(build.folder / "main.js");
    return node;
  }

  /// Three words and one for each field. An array has four, and a store with two and the elements.
  [[nodiscard]] SizeRange size_of(const mop::Program& program, mop::Type made, std::uint64_t length,
                                  const Layout& /*layout*/) const override {
    Bytes size = 0;
    if (made.is_array()) {
      const Bytes store =
          made.element().is_reference() ? 8 * length : aligned(8 + length * slot_size(made.element()));
      size = 32 + (store == 0 ? 0 : 16 + store);
    } else {
      size = 24 + 8 * program.instance_fields(made.base).size();
    }
    return {size, size};
  }

 private:
  static std::string class_text(const Plan& plan, std::uint32_t id) {
    const std::uint32_t super = plan.program.classes[id].super;
    std::string text = super == mop::kObject ? fill("\nclass $0 {\n", {plan.names.classes[id]})
                                             : fill("\nclass $0 extends $1 {\n",
                                                    {plan.names.classes[id], plan.names.classes[super]});
    for (const std::uint32_t field : plan.own_fields(id)) {
      const mop::Field& declared = plan.program.fields[field];
      text += fill("  $0 = $1;\n", {plan.names.fields[field],
                                    declared.type.is_reference() && !declared.is_weak ? "null" : "0"});
    }
    return text + "}\n";
  }
};

}  // namespace

const Language& js_language() {
  static const JavaScript kJavaScript;
  return kJavaScript;
}

}  // namespace heapwright::emit
