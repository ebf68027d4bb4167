#include <fmt/core.h>

#include "commands.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/report/access_graphs.hpp"
#include "liveness.hpp"

namespace heapwright::cli {
namespace {

struct MopNullifyOptions {
  std::string file;
  std::string output;
  MopFlags mop;
  bool json = false;
};

int write_nullified(const MopNullifyOptions& options) {
  check_program_name(options.output);
  OutputFile file(options.output);
  const mop::liveness::Nullified nullified = mop::liveness::nullify(options.mop.load(options.file));
  file.write(nullified.text);
  file.commit();
  fmt::print("{}", options.json ? report::nullified_json(nullified) : report::nullified_text(nullified));
  print_fallbacks(nullified.warnings);
  return kDone;
}

}  // namespace

Action mop_nullify(Command& command) {
  auto options = std::make_shared<MopNullifyOptions>();
  command.describe("Rewrite a MOP program to clear its links and locals once they are dead",
                   "heapwright mop nullify examples/liveness/compiler.mop -o cleared.mop");
  command.leads_to("bench {PROGRAM} {--output} --runtime java-serial,go,dotnet --min-heap own",
                   "to compare their minimum heaps");
  command.required("PROGRAM", "FILE", options->file, "The MOP program");
  command.required("-o,--output", "FILE", options->output, "Where the new program goes");
  command.writes("--output");
  options->mop.add_settings_to(command);
  command.flag("--json", options->json, "Print one JSON document");
  return [options] { return write_nullified(*options); };
}

}  // namespace heapwright::cli
