#include "input.hpp"

#include <atomic>

#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/heap/lifetimes.hpp"
#include "heapwright/mop/interpreter.hpp"
#include "heapwright/mop/parser.hpp"
#include "heapwright/mop/warnings.hpp"
#include "heapwright/trace/native/framing.hpp"
#include "heapwright/trace/native/reader.hpp"
#include "heapwright/trace/text/reader.hpp"

namespace heapwright::cli {
namespace {

namespace fs = std::filesystem;

trace::Opener open_pipe(const fs::path& path) {
  return [path, opened = std::make_shared<std::atomic_flag>()](trace::Parts parts) {
    if (opened->test_and_set() || path.extension() == ".trace") {
      fail("{}: this job reads the trace more than once, which a pipe does not allow: save it to a file",
           path.string());
    }
    return trace::native::open(path, parts);
  };
}

}  // namespace

void MopFlags::add_settings_to(Command& command) {
  command.list("--set", "NAME=VALUE", settings, "Set a param of a MOP program; may be repeated");
}

void MopFlags::add_to(Command& command, const std::string& seed_help) {
  add_settings_to(command);
  command.parsed(
      "--seed", "N", [this](const std::string& text) { seed = parse_count(text); },
      seed_help + " (default: 1)");
}

mop::Program MopFlags::load(const fs::path& path) const {
  mop::Program program = mop::parse_file(path);
  set_parameters(program, settings);
  for (const std::string& warning : find_warnings(program)) fmt::print(stderr, "{}\n", warning);
  return program;
}

void TraceArgument::add_to(Command& command) {
  command.required("TRACE", "FILE", path, "The trace: .hwt, .trace, or a .mop program");
  mop.add_to(command);
}

bool is_mop_program(const fs::path& path) { return has_extension(path, ".mop"); }

void check_program_name(const std::string& output) {
  if (!is_mop_program(output)) fail("{}: the name of a MOP program ends in .mop", output);
}

bool is_text_trace(const fs::path& path) {
  if (path.extension() == ".hwt" || is_mop_program(path) || is_pipe(path)) return false;
  std::string start(trace::native::kMagic.size(), '\0');
  File::open(path).read(start);
  return start != trace::native::kMagic;
}

trace::Opener open_trace(const TraceArgument& trace) {
  const fs::path path = trace.path;
  if (is_mop_program(path))
    return mop::interpret(std::make_shared<mop::Program>(trace.mop.load(path)), trace.mop.seed);
  if (!trace.mop.settings.empty()) fail("--set: {} is not a .mop program, so it has no params", trace.path);
  if (is_pipe(path)) return open_pipe(path);
  trace::Opener open = [path](trace::Parts parts) { return trace::native::open(path, parts); };
  if (is_text_trace(path)) {
    open = [path](trace::Parts /*parts*/) { return trace::text::open(path); };
  } else if (open(trace::kAllocations)->header().has(trace::kHasLifetimes)) {
    return open;
  }
  try {
    return heap::keep_zombies(open, ProgressBar("Finding lifetimes").callback());
  } catch (const Error& error) {
    if (!is_mop_program(path.stem()) || path.extension() == ".trace" || !is_text_trace(path)) throw;
    fail("{}\nIt was read as a text trace. A MOP program is not compressed, and its name ends in .mop.",
         error.what());
  }
}

}  // namespace heapwright::cli
