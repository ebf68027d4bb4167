#include <fmt/format.h>

#include <memory>

#include "commands.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/emit/language.hpp"
#include "heapwright/emit/writing/text.hpp"
#include "input.hpp"

namespace heapwright::cli {
namespace {

struct MopEmitOptions {
  std::string file;
  std::string language;
  std::string folder;
  MopFlags mop;
  emit::Options emitting;
};

/// Names such as main.py and package.json are common, so `-o .` could destroy someone's work.
void refuse_to_replace_foreign_files(const emit::Emitted& emitted, const std::filesystem::path& folder) {
  const auto text_there = [&](const emit::SourceFile& file) -> std::optional<std::string> {
    std::error_code missing;
    if (!std::filesystem::is_regular_file(folder / file.path, missing)) return std::nullopt;
    return read_file(folder / file.path);
  };
  // Every `Plan::banner` is the same up to its comma.
  const emit::SourceFile& main = emitted.files.front();
  if (text_there(main).value_or("").starts_with(main.text.substr(0, main.text.find(',')))) return;
  for (const emit::SourceFile& file : emitted.files) {
    if (text_there(file).value_or(file.text) == file.text) continue;
    fail("{}: this file would be replaced, and mop emit did not write it. Choose another folder",
         printable((folder / file.path).string()));
  }
}

int emit_files(const MopEmitOptions& options) {
  const emit::Language& language = emit::find_language(options.language);
  // It is left to the end of the process: freeing a large program's nodes takes a tenth of the command's
  // time.
  static const mop::Program& program = *new mop::Program(options.mop.load(options.file));
  const emit::Emitted emitted = emit::emit_program(program, language.name, options.emitting);
  refuse_to_replace_foreign_files(emitted, options.folder);
  emit::write_files(emitted, options.folder);
  std::string instructions;
  emit::append_indented(instructions, emitted.instructions, "  ");
  fmt::print(stderr, "heapwright: wrote {} files to {}. To run the program there:\n{}", emitted.files.size(),
             printable(options.folder), instructions);
  return kDone;
}

}  // namespace

Action mop_emit(Command& command) {
  auto options = std::make_shared<MopEmitOptions>();
  command.describe("Write a MOP program in another language",
                   "heapwright mop emit workloads/tree.mop --lang go -o tree");
  command.required("PROGRAM", "FILE", options->file, "The MOP program");
  command.required("--lang", "NAME", options->language,
                   fmt::format("One of {}", fmt::join(emit::language_names(), ", ")));
  command.required("-o,--output", "DIR", options->folder, "Where to write it");
  options->mop.add_settings_to(command);
  command.flag("--escape-analysis", options->emitting.escape_analysis,
               "Let the compiler keep objects off the heap");
  return [options] { return emit_files(*options); };
}

}  // namespace heapwright::cli
