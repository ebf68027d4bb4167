#include "heapwright/emit/emitter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <thread>

#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/base/jobs.hpp"
#include "heapwright/emit/writing/arithmetic.hpp"
#include "heapwright/emit/writing/expressions.hpp"
#include "heapwright/emit/writing/methods.hpp"
#include "heapwright/emit/writing/text.hpp"

namespace heapwright::emit {
namespace {

class CodeWriter {
 public:
  CodeWriter(const Language& language, const Plan& plan)
      : language_(language), plan_(plan), syntax_(plan.syntax), arithmetic_(plan.syntax) {}

  Code write() {
    Code code;
    Parts parts(language_, plan_);
    for (const UnitPlan& unit : plan_.units) code.units.push_back({unit.name});
    // Split methods number their parts in order, so their units share a job with the first.
    std::vector<std::size_t> in_order;
    std::vector<Job> jobs{[&](const Progress&) {
      for (const std::size_t index : in_order) write_unit(index, parts, code);
    }};
    for (std::size_t index = 0; index < plan_.units.size(); ++index) {
      const auto is_split = [&](std::uint32_t id) { return plan_.methods[id].is_split; };
      if (index == 0 || std::ranges::any_of(plan_.units[index].methods, is_split)) {
        in_order.push_back(index);
      } else {
        jobs.emplace_back([&, index](const Progress&) { write_unit(index, parts, code); });
      }
    }
    run_jobs(jobs, std::thread::hardware_concurrency(), no_progress);
    write_clearing(code);
    if (plan_.options.census) write_census(code);
    std::ranges::move(parts.units, std::back_inserter(code.units));
    return code;
  }

 private:
  [[nodiscard]] Piece line(std::string statement) const { return line_piece(syntax_, std::move(statement)); }

  void write_unit(std::size_t index, Parts& parts, Code& code) const {
    const UnitPlan& unit = plan_.units[index];
    std::string& text = code.units[index].text;
    write_globals(unit, text);
    for (const std::uint32_t id : unit.methods) {
      write_method(language_, plan_, id, parts, text);
      if (id == plan_.program.main) {
        code.main_call =
            call_text(plan_, plan_.methods[id], plan_.qualified(unit.name, plan_.names.methods[id]), {});
      }
    }
  }

  void write_globals(const UnitPlan& unit, std::string& text) const {
    const mop::Program& program = plan_.program;
    for (const std::uint32_t id : unit.parameters) {
      const mop::Parameter& parameter = program.parameters[id];
      const Integer usual = arithmetic_.literal(plan_.options.parameter_defaults ? parameter.value : 0);
      const std::string value =
          syntax_.call_support("parameter", fill(R"("$0", $1)", {parameter_key(parameter.name), usual.text}));
      text += line(fill(syntax_.constant, {plan_.names.parameters[id], value})).text;
    }
    for (const std::uint32_t id : unit.tables) {
      std::string entries;
      for (const std::int64_t value : program.tables[id].values)
        append_item(entries, arithmetic_.literal(value).text);
      text += line(fill(syntax_.table, {plan_.names.tables[id], entries})).text;
    }
    for (const std::uint32_t id : unit.statics) {
      const std::string type = language_.static_type(plan_, program.fields[id].type);
      text += line(fill(syntax_.global, {type, plan_.names.fields[id], syntax_.null})).text;
    }
  }

  void write_procedure(Code::Unit& unit, std::string_view name, const Pieces& body) const {
    append_function(syntax_, unit.text, function_head(language_, plan_, {}, {}, name, {}), body);
  }

  /// Writes a procedure of the first unit that does `first`, and then what `visit` adds for each static. Each
  /// other unit deals with its own statics.
  void write_over_statics(Code& code, std::string_view name, Pieces first,
                          const std::function<void(std::uint32_t, Pieces&)>& visit) const {
    for (const std::uint32_t id : plan_.units[0].statics) visit(id, first);
    for (std::size_t index = 1; index < plan_.units.size(); ++index) {
      Pieces body;
      for (const std::uint32_t id : plan_.units[index].statics) visit(id, body);
      const std::string own_name = fmt::format("{}{}", name, index);
      write_procedure(code.units[index], own_name, body);
      first.push_back(line(plan_.qualified(code.units[index].name, own_name + "()")));
    }
    write_procedure(code.units[0], name, first);
  }

  void write_clearing(Code& code) const {
    write_over_statics(code, "_clear", {}, [&](std::uint32_t id, Pieces& body) {
      body.push_back(line(fill("$0 = $1", {plan_.field_references[id], syntax_.null})));
    });
  }

  void write_census(Code& code) const {
    write_over_statics(code, "_beginShape", {line(syntax_.call_driver("shapeBegin"))},
                       [&](std::uint32_t id, Pieces& body) {
                         body.push_back(line(syntax_.call_driver("shapeRoot", plan_.field_references[id])));
                       });
    write_procedure(code.units[0], "_finish",
                    {line("_beginShape()"), line(syntax_.call_driver("shapeEnd", "0")),
                     line(syntax_.call_driver("report"))});
  }

  const Language& language_;
  const Plan& plan_;
  const Syntax& syntax_;
  Arithmetic arithmetic_;
};

/// The entries of all tables, as 64-bit little-endian integers.
std::string table_file(const mop::Program& program) {
  static_assert(std::endian::native == std::endian::little);
  std::string bytes;
  for (const mop::Table& table : program.tables) {
    bytes.append(reinterpret_cast<const char*>(table.values.data()),
                 table.values.size() * sizeof(std::int64_t));
  }
  return bytes;
}

}  // namespace

Emitted emit_program(const mop::Program& program, std::string_view language_name, const Options& options) {
  const Language& language = find_language(language_name);
  const Plan plan(program, language.syntax, options);
  Emitted emitted = language.assemble(plan, CodeWriter(language, plan).write());
  std::vector<SourceFile>& files = emitted.files;
  if (plan.has_table_file) files.push_back({"tables.bin", table_file(program)});

  const auto add_support = [&](std::string_view name, std::string_view under = "") {
    files.push_back({fill("$0$1", {language.support.folder, name}),
                     std::string(support_file(fill("$0/$1$2", {language.name, under, name})))});
  };
  for_each_part(language.support.others, ' ', add_support);
  add_support(language.support.driver, options.census ? "census/" : "");
  for (const SourceFile& extra : options.extra_files) {
    std::erase_if(files, [&](const SourceFile& file) { return file.path == extra.path; });
    files.push_back(extra);
  }
  return emitted;
}

void write_files(const Emitted& emitted, const std::filesystem::path& folder) {
  std::deque<OutputFile> outputs;
  for (const SourceFile& file : emitted.files) {
    const std::filesystem::path path = folder / file.path;
    std::error_code error;
    std::filesystem::create_directories(path.parent_path(), error);
    if (error) fail("{}: cannot make the folder: {}", path.parent_path().string(), error.message());
    outputs.emplace_back(path).write(file.text);
  }
  for (OutputFile& output : outputs) output.commit();
}

}  // namespace heapwright::emit
