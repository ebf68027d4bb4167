#include "heapwright/bench/runner.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "heapwright/base/error.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/bench/figures.hpp"

namespace heapwright::bench {
namespace {

constexpr Bytes kMostOutput = 256 * kMiB;
constexpr Bytes kLastWords = 64 * kKiB;

/// Thrown at a running process, which is then killed.
struct Halt {
  Outcome outcome;
  std::string reason;
};

bool has_events(const mop::Program& program) {
  bool found = false;
  for (const mop::Method& method : program.methods) {
    mop::for_each_statement(method.body,
                            [&](const mop::Stmt& each) { found |= each.kind == mop::Stmt::Kind::kEvent; });
  }
  return found;
}

/// For each iteration, how many of its events are timed. Reading the clock twice can cost a short event a
/// fifth of its time, so latency has an iteration of its own, before the timed one. The warm-up times a few,
/// so that a JIT compiler has seen both paths. With no warm-up, one iteration gives everything.
std::vector<std::size_t> iterations_of(unsigned warmup, bool with_latency) {
  constexpr std::size_t kFew = 2048;
  if (!with_latency) return std::vector<std::size_t>(warmup + 1);
  std::vector<std::size_t> iterations(warmup, kFew);
  iterations.push_back(kMostEvents);
  if (warmup > 0) iterations.push_back(0);
  return iterations;
}

/// The first lines that are no part of a GC log.
std::string complaint_in(std::string_view output) {
  constexpr std::size_t kEnough = 300;
  std::string complaint;
  while (!output.empty() && complaint.size() < kEnough) {
    std::string_view line = output.substr(0, output.find('\n'));
    output.remove_prefix(std::min(line.size() + 1, output.size()));
    line.remove_prefix(std::min(line.find_first_not_of(" \t#"), line.size()));
    if (line.empty() || line.starts_with('[') || line.starts_with("gc ") || line.starts_with("<---"))
      continue;
    complaint.append(complaint.empty() ? "" : " ").append(line.substr(0, kEnough));
  }
  return to_utf8(complaint.substr(0, kEnough));
}

/// `ended.err` has the end of its output.
bool lacked_memory(const emit::Outcome& ended) {
  // A heap may also be too small for the runtime to start in.
  constexpr std::array kSigns{
      "Too small maximum heap", "Too small initial heap",        "GC triggered before VM initialization",
      "Java heap too small",    "GC heap initialization failed", "HRESULT: 0x8007000E"};
  return emit::ran_out_of_memory(ended) || std::ranges::any_of(kSigns, [&](const char* sign) {
           return ended.err.find(sign) != std::string::npos;
         });
}

std::optional<Halt> failure_of(emit::Outcome ended, const Observation& seen, Bytes heap,
                               std::string_view output) {
  if (ended.timed_out) return Halt{Outcome::kTimeout, fmt::format("killed after {:.3g} s", ended.wall_s)};
  if (!ended.succeeded() || !seen.done) {
    ended.err = output.substr(output.size() - std::min<std::size_t>(output.size(), kLastWords));
    if (lacked_memory(ended)) return Halt{Outcome::kOutOfMemory, complaint_in(output)};
    return Halt{Outcome::kCrash, fmt::format("it {}: {}", ended.ending(), complaint_in(output))};
  }
  const auto wanted = static_cast<double>(heap);
  const double limit = seen.figures[kLimit].value_or(wanted);
  // Runtimes round to their regions or pages.
  if (std::abs(limit - wanted) <= std::max(0.05 * wanted, 2.0 * kMiB)) return std::nullopt;
  return Halt{Outcome::kWrongLimit, fmt::format("its limit was {}, not {}",
                                                format_bytes(static_cast<Bytes>(limit)), format_bytes(heap))};
}

std::vector<Event> events_in(const File& file, double count) {
  std::vector<Event> events(static_cast<std::size_t>(std::clamp<double>(count, 0, kMostEvents)));
  events.resize(file.read_at(0, {reinterpret_cast<char*>(events.data()), events.size() * sizeof(Event)}) /
                sizeof(Event));
  return events;
}

}  // namespace

const emit::Build& Runner::build(const Setup& setup) {
  const Configuration& runtime = preparation_.plan.runtime(setup.runtime);
  const Harness& harness = *find_harness(runtime.base);
  const std::tuple key(setup.workload, harness.probe, setup.escape_analysis);
  if (!builds_.contains(key)) {
    const emit::Options options{
        .escape_analysis = setup.escape_analysis,
        .extra_files = {{std::string(harness.driver), std::string(probe_file(harness.probe))}}};
    builds_[key] = emit::build_program(preparation_.programs.at(setup.workload),
                                       preparation_.toolchains.at(setup.runtime), options);
  }
  return builds_[key];
}

emit::Invocation Runner::command_of(const Setup& setup) {
  const Configuration& own = preparation_.plan.runtime(setup.runtime);
  const Harness& harness = *find_harness(own.base);
  emit::Runtime runtime = emit::find_runtime(own.base);
  std::ranges::copy(harness.flags, std::back_inserter(runtime.flags));
  std::ranges::copy(harness.variables, std::back_inserter(runtime.variables));
  if (harness.set_limit != nullptr) harness.set_limit(runtime, setup.heap);
  if (harness.can_compress) {
    runtime.flags.push_back(fmt::format("-XX:{}UseCompressedOops", setup.compressed_references ? '+' : '-'));
  }
  if (!own.bare && !harness.log_flag.empty()) runtime.flags.push_back(harness.log_flag);
  if (!own.bare && !harness.log_variable.empty()) runtime.variables.push_back(harness.log_variable);
  // The user's come last, and so win.
  runtime.flags.insert(runtime.flags.end(), own.flags.begin(), own.flags.end());
  for (const auto& [name, value] : own.environment) {
    runtime.variables.push_back(name + '=' + (name == "GODEBUG" && !own.bare ? "gctrace=1," : "") + value);
  }

  const mop::Program& program = preparation_.programs.at(setup.workload);
  std::vector<mop::Parameter> parameters = program.parameters;
  for (const auto& [axis, value] : {std::pair("size", setup.size), {"threads", setup.threads}}) {
    if (!value) continue;
    std::ranges::find(parameters, parameter_of_axis(program, axis)->name, &mop::Parameter::name)->value =
        *value;
  }
  emit::Build built = build(setup);
  built.toolchain = preparation_.toolchains.at(setup.runtime);
  return emit::invocation_of(built, runtime, parameters);
}

Invocation Runner::invoke(const Setup& setup, double timeout_s, bool with_latency) {
  const Configuration& runtime = preparation_.plan.runtime(setup.runtime);
  const Harness& harness = *find_harness(runtime.base);
  emit::Invocation command = command_of(setup);
  Invocation invocation{setup};
  std::ranges::copy_if(command.variables, std::back_inserter(invocation.command),
                       [](const std::string& variable) { return variable.find('=') != std::string::npos; });
  invocation.command.insert(invocation.command.end(), command.words.begin(), command.words.end());

  const File output = memory_file();
  const File events = memory_file();
  Watcher watcher(harness, setup.heap, output, events, !runtime.bare);
  std::ranges::copy(watcher.variables(), std::back_inserter(command.variables));
  with_latency &= has_events(preparation_.programs.at(setup.workload));
  std::vector<std::size_t> iterations = iterations_of(preparation_.plan.method.warmup, with_latency);
  if (runtime.bare) std::ranges::fill(iterations, 0);
  command.variables.push_back(fmt::format("HEAPWRIGHT_ITERATIONS={}", fmt::join(iterations, ",")));
  command.variables.emplace_back(runtime.bare ? "HEAPWRIGHT_BARE=1" : "HEAPWRIGHT_BARE");
  command.variables.emplace_back("HEAPWRIGHT_EVENTS");
  if (with_latency && !runtime.bare) {
    if (ftruncate(events.descriptor(), kMostEvents * sizeof(Event)) != 0) {
      fail("cannot make room for events: {}", last_system_error());
    }
    command.variables.back() += '=' + shared_name(events);
  }
  // A file, since a pipe would wake this process for each word of the log.
  command.words.insert(command.words.begin(),
                       {"/bin/sh", "-c", R"(exec "$@" >>"$0" 2>&1)", shared_name(output)});

  const auto check = [&](int /*pid*/) {
    if (watcher.saw_excess()) throw Halt{Outcome::kOutOfMemory, "it grew by more than the limit"};
    if (output.size() > kMostOutput) throw Halt{Outcome::kCrash, "it printed more than 256 MB"};
  };
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed_s = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  std::optional<double> process_s;
  std::optional<Halt> failure;
  try {
    const emit::Outcome ended = emit::run_process(
        command, {.deadline = std::chrono::milliseconds(std::llround(1000 * timeout_s)), .tick = check});
    process_s = elapsed_s();
    Observation seen = watcher.finish();
    check(0);
    std::string text(output.size(), '\0');
    text.resize(output.read_at(0, text));
    failure = failure_of(ended, seen, setup.heap, text);
    invocation.figures[kLimit] = seen.figures[kLimit];
    if (!failure && runtime.bare) {
      for (const Measure time : {kWall, kCpu, kOtherCpu}) invocation.figures[time] = seen.figures[time];
    } else if (!failure) {
      std::vector<Event> timed = events_in(events, seen.figures[kEvents].value_or(0));
      add_figures(invocation, harness, std::move(seen), text, std::move(timed));
      if (invocation.outcome != Outcome::kOk) failure = {invocation.outcome, invocation.failure};
    }
  } catch (const Halt& halt) {
    failure = halt;
  }
  if (failure) {
    const std::optional<double> limit = invocation.figures[kLimit];
    invocation = {.setup = setup,
                  .command = invocation.command,
                  .outcome = failure->outcome,
                  .failure = failure->reason};
    invocation.figures[kLimit] = limit;
  }
  invocation.figures[kProcessTime] = process_s.value_or(elapsed_s());
  return invocation;
}

}  // namespace heapwright::bench
