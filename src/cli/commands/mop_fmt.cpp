#include <fmt/core.h>

#include <memory>

#include "commands.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/mop/parser.hpp"
#include "heapwright/mop/printer.hpp"

namespace heapwright::cli {
namespace {

struct MopFormatOptions {
  std::vector<std::string> files;
  bool write = false;
  bool check = false;
};

int format_programs(const MopFormatOptions& options) {
  if (options.write && options.check) fail("--write and --check exclude each other");
  if (options.files.size() > 1 && !options.write && !options.check)
    fail("several programs need --write or --check");
  int status = kDone;
  for (const std::string& file : options.files) {
    const mop::Program program = mop::parse_file(file);
    const std::string text = mop::print(program);
    if (!options.write && !options.check) {
      fmt::print("{}", text);
    } else if (text != program.text && options.check) {
      fmt::print(stderr, "{}: not in the standard format\n", file);
      status = kCheckFailed;
    } else if (text != program.text) {
      OutputFile output(file);
      output.write(text);
      output.commit();
    }
  }
  return status;
}

}  // namespace

Action mop_fmt(Command& command) {
  auto options = std::make_shared<MopFormatOptions>();
  command.describe("Print a MOP program in the standard format",
                   "heapwright mop fmt --write workloads/*.mop");
  command.list("PROGRAM", "FILE", options->files, "The MOP programs");
  command.flag("-w,--write", options->write, "Replace each file instead");
  command.flag("--check", options->check, "Change nothing, and exit with 1 if any file would change");
  return [options] { return format_programs(*options); };
}

}  // namespace heapwright::cli
