#include "recorder.hpp"

#include <fmt/core.h>

#include <csignal>
#include <cstdio>

#include "heapwright/base/error.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/record/event_methods.hpp"
#include "heapwright/record/recording.hpp"
#include "profile_flags.hpp"

namespace heapwright::cli {
namespace {

constexpr Bytes kLeastMaxSize = kMiB;
constexpr Bytes kDefaultStackSpan = 128 * kKiB;

Bytes parse_span(const std::string& text) {
  const Bytes span = parse_bytes(text);
  if (span < kKiB || span > kGiB) fail("'{}' is not from 1k to 1g", text);
  return span;
}

std::uint64_t parse_milliseconds(const std::string& text) { return parse_duration(text).count(); }

std::vector<std::string> split_lists(const std::vector<std::string>& lists) {
  std::vector<std::string> items;
  for (const std::string& list : lists) {
    for (std::string& item : parse_list(to_utf8(list), ',')) items.push_back(std::move(item));
  }
  return items;
}

void say(const std::string& line) { std::fprintf(stderr, "heapwright: %s\n", line.c_str()); }

void finish(record::Recording& recording, const std::filesystem::path& trace) {
  const record::Finished finished = [&] {
    ProgressBar bar("Finishing the trace");
    return recording.finish(bar.callback());
  }();
  const trace::Ending& ending = finished.ending;
  if (recording.jvm_count() > 1) {
    say(fmt::format("{} JVMs were started, and the trace is of one. Choose another with --match.",
                    recording.jvm_count()));
  }
  for (const std::string& warning : ending.warnings) say("warning: " + printable(warning));
  if (!ending.complete) {
    say(fmt::format("the trace is incomplete, since {}", ending.stop_reason));
  } else if (!ending.stop_reason.empty()) {
    say(fmt::format("recording stopped early, since {}", ending.stop_reason));
  }
  say(fmt::format("recorded {} objects in {} ({})", format_count(finished.objects), trace.string(),
                  format_bytes(finished.size)));
}

}  // namespace

void Recorder::add_options(Command& command) {
  command.flag("--no-uses", no_uses_,
               "Record only allocations and stores: faster, but with no loads or uses");
  command.flag("--unmerged", unmerged_, "Record every access, with its offset: slower, for cache simulation");
  command.flag("--calls", settings_.calls, "Record the calls that touch references, for 'mop lift': slower");
  command.list("--event-method", "METHOD", event_methods_,
               "Mark each call of this, such as com.acme.Handler.handle, as a request, for 'events'. It may "
               "be repeated");
  command.parsed(
      "--uses-of", "A,B",
      [&](const std::string& list) { settings_.classes_with_uses = parse_list(to_utf8(list), ','); },
      "Record uses only for classes with one of these in their name, such as com.acme: faster");
  command.parsed(
      "--merge-span", "SIZE", [&](const std::string& text) { settings_.merge_span = parse_span(text); },
      "Merge an object's repeated uses within this much allocation: more is faster (default: 32k)");
  command.parsed(
      "--stacks", "SIZE",
      [&](const std::string& text) { stack_span_ = text == "none" ? 0 : parse_span(text); },
      "Sample the whole stack about once in this much allocation, or none (default: 128k)");
  command.parsed(
      "--delay", "TIME", [&](const std::string& text) { settings_.delay_ms = parse_milliseconds(text); },
      "Start this long after the JVM, such as 30s, from a snapshot of the heap");
  command.parsed(
      "--duration", "TIME",
      [&](const std::string& text) {
        settings_.duration_ms = parse_milliseconds(text);
        if (settings_.duration_ms == 0) fail("it must be at least 1ms");
      },
      "Stop recording after this long, such as 2m; the program runs on");
  command.parsed(
      "--max-size", "SIZE",
      [&](const std::string& text) {
        settings_.max_size = parse_bytes(text);
        if (settings_.max_size < kLeastMaxSize) fail("'{}' is too small: the least is 1m", text);
      },
      "Stop recording before the trace is larger than this, such as 500m");
  command.parsed(
      "--max-objects", "N", [&](const std::string& text) { settings_.max_objects = parse_count(text, 1); },
      "Stop recording after this many objects (the most is 1.9 billion)");
  command.optional(
      "--match", "TEXT", settings_.match,
      "Of the JVMs that a script starts, record one whose main class, jar or arguments have this");
  command.rest("COMMAND...", command_, "java and its arguments, or a script that starts a JVM");
}

void Recorder::check() const {
  if (command_.empty()) fail("there is no program to record. Put it after --, as in: -- java -jar app.jar");
  for (const std::string& name : split_lists(event_methods_)) record::check_event_method(name);
  if (no_uses_ && unmerged_) fail("--no-uses and --unmerged exclude each other");
  if (!settings_.classes_with_uses.empty() && (no_uses_ || unmerged_)) {
    fail("--uses-of and {} exclude each other", no_uses_ ? "--no-uses" : "--unmerged");
  }
}

int Recorder::record(const std::filesystem::path& trace, const std::function<void()>& then) const {
  record::Request request{command_, settings_, record::installed_agent(), trace};
  request.settings.event_methods = split_lists(event_methods_);
  request.settings.stack_span = stack_span_.value_or(no_uses_ ? 0 : kDefaultStackSpan);
  if (no_uses_ || !settings_.classes_with_uses.empty()) request.settings.detail = record::Detail::kStores;
  if (unmerged_) request.settings.detail = record::Detail::kUnmerged;
  record::Recording recording(std::move(request));
  std::signal(SIGPIPE, SIG_IGN);  // The files matter more than the messages.
  bool failed = false;
  try {
    recording.wait_for_events();
    finish(recording, trace);
    then();
  } catch (const std::exception& error) {
    say(error.what());  // At once, since the program may run for long.
    failed = true;
  }
  const record::Exit exit = recording.program().wait();
  return failed && exit.status() == 0 ? kBadInput : exit.pass_on();
}

}  // namespace heapwright::cli
