#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "commands.hpp"
#include "each_file.hpp"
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

int format_program(const MopFormatOptions& options, const std::string& file) {
  const mop::Program program = mop::parse_file(file);
  const std::string text = mop::print(program);
  if (!options.write && !options.check) {
    fmt::print("{}", text);
  } else if (text != program.text && options.check) {
    fmt::print(stderr, "{}: not in the standard format\n", program.file);
    return kCheckFailed;
  } else if (text != program.text) {
    mop::parse(text, file + ", once formatted");  // It may have grown past the limit.
    OutputFile output(file);
    output.write(text);
    output.commit();
  }
  return kDone;
}

int format_programs(const MopFormatOptions& options) {
  if (options.write && options.check) fail("--write and --check exclude each other");
  if (options.write && std::ranges::count(options.files, "-") > 0)
    fail("--write cannot replace standard input");
  if (options.files.size() > 1 && !options.write && !options.check)
    fail("several programs need --write or --check");
  return for_each_file(options.files, [&](const std::string& file) { return format_program(options, file); });
}

}  // namespace

Action mop_fmt(Command& command) {
  auto options = std::make_shared<MopFormatOptions>();
  command.describe("Print a MOP program in the standard format",
                   "heapwright mop fmt --write workloads/*.mop");
  command.leads_to("mop check {PROGRAM} --run", "to find its mistakes");
  command.list("PROGRAM", "FILE", options->files, "The MOP programs, or - for standard input");
  command.flag("-w,--write", options->write, "Replace each file instead");
  command.flag("--check", options->check, "Change nothing, and exit with 1 if any file would change");
  return [options] { return format_programs(*options); };
}

}  // namespace heapwright::cli
