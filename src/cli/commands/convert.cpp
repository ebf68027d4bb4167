#include <memory>

#include "commands.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/trace/text/class_file.hpp"
#include "input.hpp"
#include "output.hpp"

namespace heapwright::cli {
namespace {

using trace::text::class_file_beside;
using trace::text::Dialect;

struct ConvertOptions {
  TraceArgument trace;
  std::string output;
  bool for_garcosim = false;
};

void refuse_same(const std::filesystem::path& input, const std::filesystem::path& output) {
  if (std::error_code ignored; equivalent(input, output, ignored) ||
                               weakly_canonical(absolute(input)) == weakly_canonical(absolute(output))) {
    fail("{}: that name belongs to the input: choose another name or folder", output.string());
  }
}

void tell_about(const trace::Ending& ending) {
  if (!ending.complete) fmt::print(stderr, "The trace is incomplete: {}.\n", printable(ending.stop_reason));
  if (ending.zombies > 0) {
    fmt::print(stderr, "Zombies, which added roots now hold to their last mention: {}.\n",
               format_count(ending.zombies));
  }
  for (const std::string& warning : ending.warnings) fmt::print(stderr, "{}\n", printable(warning));
}

int convert_trace(const ConvertOptions& options) {
  const TraceOutput output(options.output);
  if (options.for_garcosim && !output.is_text()) fail("--for-garcosim: the output must be a text trace");
  refuse_same(options.trace.path, options.output);
  if (output.is_text() && is_text_trace(options.trace.path)) {
    refuse_same(class_file_beside(options.trace.path), class_file_beside(options.output));
  }
  const trace::Opener open = open_trace(options.trace);
  const auto source = open(trace::kEverything);
  output.write(*source, options.for_garcosim ? Dialect::kGarcosim : Dialect::kFull);
  tell_about(source->ending());
  if (output.is_text() && !source->ending().complete)
    fmt::print(stderr, "A text trace cannot say so: this one will pass for whole.\n");
  return kDone;
}

}  // namespace

Action convert(Command& command) {
  auto options = std::make_shared<ConvertOptions>();
  command.describe("Convert a trace between the native format and GarCoSim's text",
                   "heapwright convert app.hwt app.trace --for-garcosim");
  command.leads_to("info {OUT}", "to see what it holds");
  options->trace.add_to(command);
  command.required("OUT", "FILE", options->output,
                   "The trace to write: .hwt, .trace, .trace.gz or .trace.zst");
  command.flag("--for-garcosim", options->for_garcosim,
               "Write what GarCoSim can run: sizes of at least 16 + 8 bytes a slot, and at most 50 threads");
  return [options] { return convert_trace(*options); };
}

}  // namespace heapwright::cli
