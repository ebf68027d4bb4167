#include <fmt/core.h>

#include <memory>
#include <optional>

#include "commands.hpp"
#include "exports.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/report/marks.hpp"
#include "heapwright/report/words.hpp"
#include "input.hpp"
#include "profile_flags.hpp"

namespace heapwright::cli {
namespace {

struct AnnotateOptions {
  TraceArgument trace;
  std::string output;
  SourceFlag source;
  profile::Options profile;
  std::size_t top = 0;
};

std::string outcome(const report::SourcePatch& patch, const std::string& output) {
  if (patch.text.empty()) {
    return patch.marks == 0 ? "No line is marked, so the patch is empty."
                            : "The sources have these marks already, so the patch is empty.";
  }
  const bool is_here = patch.folder == std::filesystem::current_path();
  const std::string file = output.empty() ? "FILE"
                           : is_here      ? output
                                          : std::filesystem::absolute(output).string();
  return fmt::format("The patch changes {} and leaves {}. Apply it{} with: git apply {}",
                     report::counted(patch.files, "file"), report::counted(patch.marks, "mark"),
                     is_here ? "" : " in " + patch.folder.string(), file);
}

int write_patch(const AnnotateOptions& options) {
  const auto& [folders, tree] = options.source;
  if (folders.empty()) fail("--source is required: give the folder with the program's source files");
  if (tree.files().empty()) fail("{}: the folder has no source files", folders[0].string());
  std::optional<OutputFile> file;
  if (!options.output.empty()) {
    check_output_name(options.output);
    file.emplace(options.output);
  }
  const profile::Profile profile = profile_file(options.trace, options.profile);
  const report::SourcePatch patch = report::source_patch(profile, tree, folders, options.top);
  if (file) {
    file->write(patch.text);
    file->commit();
  } else {
    fmt::print("{}", patch.text);
  }
  for (const std::string& warning : patch.warnings) fmt::print(stderr, "Warning: {}\n", printable(warning));
  fmt::print(stderr, "{}\n", printable(outcome(patch, options.output)));
  return kDone;
}

}  // namespace

Action annotate(Command& command) {
  auto options = std::make_shared<AnnotateOptions>();
  command.describe("Write a patch that marks the wasteful lines of Java sources with comments",
                   "heapwright annotate app.hwt --source src/main/java -o waste.patch");
  command.leads_to("diff {TRACE} AFTER.hwt", "once you have mended the code and recorded it again");
  options->trace.add_to(command);
  options->source.add_to(command);
  command.optional("-o,--output", "FILE", options->output, "Where the patch goes (default: standard output)");
  command.writes("--output");
  command.parsed(
      "--top", "N", [options](const std::string& count) { options->top = parse_count(count); },
      "Besides the findings, mark the N lines with the most drag and void (default: 0)");
  add_profile_flags(command, options->profile);
  return [options] { return write_patch(*options); };
}

}  // namespace heapwright::cli
