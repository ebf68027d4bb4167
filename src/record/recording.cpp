#include "heapwright/record/recording.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <thread>

#include "heapwright/base/error.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/record/event_methods.hpp"
#include "heapwright/record/jvm_support.hpp"
#include "heapwright/record/record_file.hpp"

namespace heapwright::record {
namespace {

namespace fs = std::filesystem;

/// The spool is many times the size of the trace, so it goes on the disk that the user chose: the system's
/// temporary folder may be in memory.
fs::path spool_parent(const fs::path& output) {
  return fs::exists(output) && !fs::is_regular_file(output) ? fs::temp_directory_path()
                                                            : fs::absolute(output).parent_path();
}

/// For JAVA_TOOL_OPTIONS, where either kind of quote may enclose any part of a word, and nothing escapes.
std::string quoted(const std::string& option) {
  if (option.find_first_of(" \t\r\n\v\f'\"") == std::string::npos) return option;
  std::string text = "\"";
  for (const char letter : option) text += letter == '"' ? R"("'"'")" : std::string(1, letter);
  return text + '"';
}

bool is_java(const std::vector<std::string>& command) { return fs::path(command.at(0)).filename() == "java"; }

Program launch(const Request& request, const fs::path& folder) {
  if (!fs::exists(request.agent)) fail("{}: the recorder's agent is missing", request.agent.string());
  if (request.agent.string().find('=') != std::string::npos) {
    fail("{}: a JVM cannot load an agent whose path has '=' in it", request.agent.string());
  }
  std::vector<std::string> options = required_flags();
  options.push_back(fmt::format("-agentpath:{}={}", request.agent.string(), folder.string()));
  std::vector<std::string> command = request.command;
  if (is_java(command)) {
    command.insert(command.begin() + 1, options.begin(), options.end());
    return {command, {}};
  }
  // This reaches any JVM below a script, at the price of a line on its standard error.
  std::string variable = "JAVA_TOOL_OPTIONS=";
  for (const std::string& option : options) variable += quoted(option) + ' ';
  if (const char* users = std::getenv("JAVA_TOOL_OPTIONS")) variable += users;
  return {command, {variable}};
}

}  // namespace

Recording::Recording(Request request)
    : request_(std::move(request)),
      output_(request_.output),
      folder_(spool_parent(request_.output), request_.settings),
      program_(launch(request_, folder_.path())) {}

void Recording::wait_for_events() {
  using namespace std::chrono_literals;
  const auto wait_while = [&](std::chrono::milliseconds patience, const auto& condition) {
    for (auto waited = 0ms; waited < patience && folder_.files(kStoppedExtension).empty() && condition();
         waited += 10ms) {
      std::this_thread::sleep_for(10ms);
    }
  };
  wait_while(std::chrono::milliseconds::max(), [&] { return !program_.poll(); });
  const std::optional<Exit> exit = program_.poll();
  if (!exit || is_java(request_.command)) return;

  // A script may have left a JVM behind, which is starting, shutting down, or there to stay.
  const Settings& settings = request_.settings;
  const auto runs = [&] { return folder_.has_running_agent(); };
  wait_while(1s, [&] { return folder_.files(kEventsExtension).empty(); });
  const bool is_timed = settings.duration_ms != 0 && exit->status() == 0;
  wait_while(2s + std::chrono::milliseconds(is_timed ? settings.delay_ms + settings.duration_ms : 0), runs);
  if (!runs()) return;
  folder_.ask_agents_to_stop();
  wait_while(10s, runs);
}

Spooled Recording::take_spooled() {
  const std::vector<fs::path> stopped = folder_.files(kStoppedExtension);
  const std::vector<fs::path> all = folder_.files(kEventsExtension);
  jvm_count_ = all.size();
  const auto read_notes = [](fs::path path) {
    return Notes::parse(read_file(path.replace_extension(kNotesExtension)));
  };
  const std::optional<Exit> exit = program_.poll();
  std::optional<std::string> refusal;
  for (const fs::path& path : all) {
    if (!refusal && fs::file_size(path) == 0) refusal = read_notes(path).refusal;
  }
  // A script may have asked one JVM for its version, before it failed to run the program in another.
  if (refusal && (fs::file_size(all[0]) == 0 || (exit && exit->status() != 0)))
    fail("{}", printable(*refusal));
  const std::string name = printable(request_.command[0]);
  if (all.empty()) {
    const std::string& match = request_.settings.match;
    fail("{} started no JVM{}, so there is no trace", name,
         match.empty() ? "" : fmt::format(" whose main class, jar or arguments have '{}'", printable(match)));
  }
  fs::path chosen = stopped.empty() ? all[0] : stopped[0];
  File events = File::open(chosen.replace_extension(kEventsExtension));
  Notes notes = read_notes(chosen);
  folder_.remove();
  if (!notes.jvm && !stopped.empty())
    fail("{}: the disk took no more, so there is no trace", folder_.path().string());
  if (!notes.jvm) fail("the JVM ended before it had started the program, so there is no trace");
  if (RecordFile(events).block_count() == 0) {
    fail("the program ended before {}, so there is no trace",
         request_.settings.delay_ms != 0 ? "--delay had passed" : "anything was recorded");
  }
  check_matches(request_.settings.event_methods, notes.methods);
  if (refusal) notes.warnings.push_back("Another JVM was refused: " + *refusal + ".");
  if (!request_.settings.match.empty() && all.size() > 1) {
    notes.warnings.push_back(fmt::format("{} JVMs fit --match, and the trace is of only one.", all.size()));
  }
  if (!notes.stop && !stopped.empty()) notes.stop = "the disk took no more";
  std::error_code ignored;
  return {std::move(events), std::move(notes),          request_.settings,
          request_.command,  fs::current_path(ignored), exit ? std::optional(exit->status()) : std::nullopt};
}

Finished Recording::finish(const Progress& progress, const BirthObserver& observer) {
  const Spooled spooled = take_spooled();
  Finished finished =
      record::finish(spooled, File::scratch(folder_.path().parent_path()), output_, progress, observer);
  output_.commit();
  return finished;
}

fs::path installed_agent() {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() /
         "lib/heapwright/libheapwright_agent.so";
}

}  // namespace heapwright::record
