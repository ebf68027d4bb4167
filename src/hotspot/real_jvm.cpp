#include "heapwright/hotspot/real_jvm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <csignal>

#include "heapwright/base/error.hpp"
#include "heapwright/base/temporary_folder.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/gclog/figures.hpp"
#include "heapwright/hotspot/flags.hpp"
#include "heapwright/record/program.hpp"

namespace heapwright::hotspot {
namespace {

constexpr int kCannotRun = 127;

bool sizes_the_heap(std::string_view flag) {
  if (flag.starts_with("-Xmx") || flag.starts_with("-Xms") || flag.starts_with("-Xmn")) return true;
  if (!flag.starts_with("-XX:")) return false;
  const std::string_view name = flag.substr(0, flag.find('='));
  if (name.starts_with("-XX:+Use") || name.starts_with("-XX:-Use")) {
    if (name.ends_with("GC") || name.ends_with("AdaptiveSizePolicy")) return true;
  }
  return std::ranges::any_of(std::array{"HeapSize", "NewSize", "NewRatio", "Survivor", "Tenur", "RAM", "G1",
                                        "GCPause", "GCTimeRatio", "InitiatingHeap"},
                             [&](const char* part) { return name.find(part) != std::string_view::npos; });
}

}  // namespace

int run_aside(const std::vector<std::string>& command, const std::string& directory,
              const std::vector<std::string>& variables) {
  std::vector<std::string> words{
      "/bin/sh", "-c", R"(cd -- "$1" || exit 127; shift; exec "$@" </dev/null >&2)", "heapwright", directory};
  words.insert(words.end(), command.begin(), command.end());
  const int status = record::Program(std::move(words), variables).wait().status();
  if (status == kCannotRun) fail("{}: cannot run it", printable(command.front()));
  if (status == 128 + SIGINT || status == 128 + SIGTERM)
    fail("{} was interrupted", printable(command.front()));
  return status;
}

std::vector<std::string> with_flags(const std::vector<std::string>& command,
                                    std::span<const std::string> flags) {
  if (!is_java(command.front())) return command;
  const auto program =
      command.begin() + 1 + static_cast<std::ptrdiff_t>(count_jvm_options(std::span(command).subspan(1)));
  std::vector<std::string> words;
  std::remove_copy_if(command.begin(), program, std::back_inserter(words), sizes_the_heap);
  words.insert(words.end(), flags.begin(), flags.end());
  words.insert(words.end(), program, command.end());
  return words;
}

Measurement measure(const std::vector<std::string>& command, const std::string& directory,
                    std::vector<std::string> flags) {
  const TemporaryFolder folder;
  flags.push_back(fmt::format("-Xlog:gc*:file={}/%p.log::filecount=0", folder.path().string()));
  std::vector<std::string> variables;
  if (!is_java(command.front())) {
    // This variable overrides the command line that a script builds.
    variables.push_back(
        fmt::format("_JAVA_OPTIONS=-XX:-UseSerialGC -XX:-UseParallelGC -XX:-UseG1GC -XX:-UseZGC {}",
                    fmt::join(flags, " ")));
  }
  const auto start = std::chrono::steady_clock::now();
  Measurement measured{.status = run_aside(with_flags(command, flags), directory, variables)};
  measured.wall_ms =
      std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();

  const std::vector<std::filesystem::path> logs(std::filesystem::directory_iterator(folder.path()), {});
  if (logs.empty())
    fail("{} ended with status {}, and started no JVM", printable(command.front()), measured.status);
  const auto largest =
      std::ranges::max_element(logs, {}, [](const auto& log) { return std::filesystem::file_size(log); });
  const std::vector<gclog::Run> runs = gclog::read_logs({&*largest, 1});
  const gclog::Figures figures = gclog::figures_of(runs);
  measured.minor_collections = figures.minor_collections;
  measured.full_collections = figures.full_collections;
  measured.pause_total_ms = figures.stopped_ms.value_or(0);
  measured.pause_max_ms = figures.pauses.value_or(gclog::Durations()).max_ms;
  return measured;
}

}  // namespace heapwright::hotspot
