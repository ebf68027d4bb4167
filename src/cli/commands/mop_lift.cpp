#include <fmt/core.h>

#include <map>
#include <memory>

#include "commands.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/profile/annotate.hpp"
#include "heapwright/report/lift.hpp"
#include "input.hpp"
#include "profile_flags.hpp"

namespace heapwright::cli {
namespace {

struct MopLiftOptions {
  TraceArgument trace;
  std::string output;
  SourceFlag source;
  lift::Options lift;
  bool json = false;
};

/// Tells the lines that `annotate` has marked.
class MarkedLines {
 public:
  explicit MarkedLines(const profile::SourceTree& tree) : tree_(tree) {}

  bool operator()(const trace::Frame& frame) {
    const auto file = tree_.find(frame);
    if (!file) return false;
    if (!lines_.contains(*file)) lines_[*file] = profile::read_lines(*file);
    const std::vector<std::string>& lines = lines_[*file];
    return frame.line > 0 && frame.line <= lines.size() &&
           lines[frame.line - 1].find(profile::kMark) != std::string::npos;
  }

 private:
  const profile::SourceTree& tree_;
  std::map<std::filesystem::path, std::vector<std::string>> lines_;
};

Bytes parse_clock(const std::string& text) { return text == "0" ? 0 : parse_bytes(text); }

int lift_trace(MopLiftOptions& options) {
  if (options.lift.window.to <= options.lift.window.from) fail("--to must be later than --from");
  if (options.lift.model && options.lift.uses) fail("a model has no uses: give either --model or --uses");
  check_program_name(options.output);
  OutputFile file(options.output);
  const trace::Opener open = open_trace(options.trace);
  if (options.lift.uses && !open(trace::kAllocations)->header().has(trace::kHasUses)) {
    fail("{}: the trace has no uses: record it without --no-uses and --uses-of", options.trace.path);
  }
  if (!options.source.folders.empty()) options.lift.is_marked = MarkedLines(options.source.tree);

  const lift::Lifted lifted =
      lift::lift(open, options.output, options.lift, ProgressBar("Lifting").callback());
  file.write(lifted.text);
  file.commit();
  if (options.lift.most_code == lift::kNoTables && lifted.form == lift::Lifted::Form::kModel) {
    fmt::print(stderr, "Warning: --no-tables is for a replay. This is a model, which has tables.\n");
  }
  if (options.lift.is_marked && lifted.marked_statements == 0) {
    fmt::print(stderr,
               "Warning: nothing is allocated at a marked line. `heapwright annotate` makes the marks.\n");
  }
  fmt::print("{}", options.json ? report::lift_json(lifted, options.output)
                                : report::lift_text(lifted, options.lift, options.output));
  return kDone;
}

}  // namespace

Action mop_lift(Command& command) {
  auto options = std::make_shared<MopLiftOptions>();
  command.describe("Make a MOP program that does to the heap what a trace did",
                   "heapwright mop lift app.hwt -o app.mop");
  command.leads_to("mop run {--output} --runtime go", "to run it on another runtime");
  options->trace.add_to(command);
  command.required("-o,--output", "FILE", options->output, "Where the program goes");
  command.writes("--output");
  command.parsed(
      "--from", "SIZE", [options](const std::string& size) { options->lift.window.from = parse_clock(size); },
      "Start after this much allocation, from the heap as it then stood");
  command.parsed(
      "--to", "SIZE", [options](const std::string& size) { options->lift.window.to = parse_clock(size); },
      "Stop after this much allocation");
  command.flag("--application", options->lift.application,
               "Leave out what the runtime made for itself, such as at start-up");
  command.parsed(
      "--max-size", "SIZE",
      [options](const std::string& size) { options->lift.max_size = parse_bytes(size); },
      "If a replay would be longer, write a model that is not (default: 8m)");
  command.flag("--model", options->lift.model,
               "Write a model of counts and lifetimes, without trying for a replay");
  command.flag("--anonymize", options->lift.anonymize, "Leave out every name");
  command.flag("--uses", options->lift.uses, "Keep each object's first and last use, for drag and liveness");
  command.toggle(
      "--no-tables", [options] { options->lift.most_code = lift::kNoTables; },
      "Write all as statements, which is longer but can be read and analysed");
  options->source.add_to(command);
  command.toggle(
      "--no-check", [options] { options->lift.check = false; },
      "Do not run the program to measure its fidelity");
  command.flag("--json", options->json, "Print one JSON document");
  return [options] { return lift_trace(*options); };
}

}  // namespace heapwright::cli
