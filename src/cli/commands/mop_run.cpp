#include "heapwright/report/mop_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "commands.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/emit/language.hpp"
#include "input.hpp"

namespace heapwright::cli {
namespace {

// How long the interpreter looks for a fault before a run. After one that failed, it looks for the place a
// number of times as long as the run took, since it is slower.
constexpr double kFirstLookSeconds = 1;
constexpr double kLongestLookSeconds = 20;
constexpr double kInterpreterSlowdown = 20;
constexpr std::size_t kMostLastWords = 2000;

struct MopRunOptions {
  std::string file;
  std::string runtime;
  std::string toolchain;
  std::vector<std::string> variables;
  std::vector<std::string> flags;
  MopFlags mop;
  emit::Options emitting;
  emit::Supervision supervision;
  bool json = false;
};

/// Interprets the start of the program. A fault there is an `Error` that shows its line, where Go, JavaScript
/// and Python would not even notice a wrong downcast.
void look_for_fault(const mop::Program& program, std::uint64_t seed, double seconds) {
  struct OutOfTime {};
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  try {
    mop::take_census(program, seed, [&](double /*fraction*/) {
      if (std::chrono::steady_clock::now() > deadline) throw OutOfTime();
    });
  } catch (const OutOfTime&) {
    // The rest is left to the runtime.
  }
}

emit::Runtime chosen_runtime(const MopRunOptions& options) {
  emit::Runtime runtime = emit::find_runtime(options.runtime);
  if (!options.flags.empty() && !emit::find_language(runtime.language).takes_flags) {
    fail("{} takes no flags. Give its settings with --env NAME=VALUE", runtime.name);
  }
  for (const std::string& variable : options.variables) {
    const std::size_t equals = variable.find('=');
    if (equals == 0 || equals == std::string::npos)
      fail("--env: '{}' is not NAME=VALUE", printable(variable));
  }
  runtime.flags.insert(runtime.flags.end(), options.flags.begin(), options.flags.end());
  runtime.variables.insert(runtime.variables.end(), options.variables.begin(), options.variables.end());
  return runtime;
}

int run_on_runtime(const MopRunOptions& options) {
  const emit::Runtime runtime = chosen_runtime(options);
  const mop::Program program = options.mop.load(options.file);
  const emit::Toolchain toolchain = emit::find_toolchain(runtime.language, options.toolchain);
  mop::Census expected;
  if (options.emitting.census) {
    expected = mop::take_census(program, options.mop.seed, ProgressBar("Interpreting").callback());
  } else {
    look_for_fault(program, options.mop.seed, kFirstLookSeconds);
  }

  report::MopRun run{runtime.name, emit::build_program(program, toolchain, options.emitting)};
  if (options.emitting.census) {
    emit::CensusRun counted = emit::run_census(program, run.build, runtime, options.supervision);
    run.outcome = std::move(counted.outcome);
    if (counted.census) {
      run.census = {
          expected, *counted.census,
          emit::census_differences(program, expected, *counted.census, options.emitting.escape_analysis)};
    }
  } else {
    run.outcome =
        emit::run_process(emit::invocation_of(run.build, runtime, program.parameters), options.supervision);
  }

  const std::string said = to_utf8(run.outcome.out + run.outcome.err);
  if (!run.outcome.succeeded() && !emit::ran_out_of_memory(run.outcome)) {
    const double patience = std::min(kInterpreterSlowdown * run.outcome.wall_s, kLongestLookSeconds);
    if (!options.emitting.census && !run.outcome.timed_out && patience > kFirstLookSeconds)
      look_for_fault(program, options.mop.seed, patience);
    fail("{}: {} {}{}{}", printable(options.file), runtime.name, run.outcome.ending(),
         said.empty() ? "" : ":\n", to_utf8(said.substr(0, kMostLastWords)));
  }
  fmt::print(stderr, "{}", said);
  fmt::print("{}", options.json ? report::mop_run_json(program, run) : report::mop_run_text(run));
  if (!run.outcome.succeeded()) return kOutOfMemory;
  return run.census && !run.census->differences.empty() ? kCheckFailed : kDone;
}

}  // namespace

Action mop_run(Command& command) {
  auto options = std::make_shared<MopRunOptions>();
  std::vector<std::string_view> names;
  for (const emit::Runtime& runtime : emit::runtimes()) names.push_back(runtime.name);
  command.describe("Build a MOP program for a real runtime, and run it",
                   "heapwright mop run workloads/tree.mop --runtime java-g1 --census -- -Xmx256m");
  command.leads_to("bench {PROGRAM} --runtime {--runtime} -o study",
                   "to measure it in heaps of several sizes");
  command.required("PROGRAM", "FILE", options->file, "The MOP program");
  command.required("--runtime", "NAME", options->runtime, fmt::format("One of {}", fmt::join(names, ", ")));
  command.flag("--census", options->emitting.census,
               "Compare its objects, survivors and heap shapes with the interpreter's");
  options->mop.add_to(command, "Choose how the interpreter interleaves threads");
  command.flag("--escape-analysis", options->emitting.escape_analysis,
               "Let the compiler keep objects off the heap");
  command.optional("--toolchain", "PATH", options->toolchain,
                   "The JDK, Go, .NET, Node, Python or g++ to use: its folder or its program");
  command.list("--env", "NAME=VALUE", options->variables,
               "A variable for the runtime, such as GOGC=50; may be repeated");
  command.parsed(
      "--timeout", "TIME",
      [options](const std::string& text) {
        const std::chrono::milliseconds deadline = parse_duration(text);
        if (deadline.count() == 0) fail("it must be at least 1ms. Leave it out for no limit");
        options->supervision.deadline = deadline;
      },
      "Stop a run that takes longer, such as 30s");
  command.flag("--json", options->json, "Print one JSON document");
  command.rest("FLAGS", options->flags, "Flags for java, node, python3 or a native runtime");
  return [options] { return run_on_runtime(*options); };
}

}  // namespace heapwright::cli
