#include "heapwright/bench/watcher.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numeric>
#include <sstream>

#include "heapwright/base/error.hpp"
#include "heapwright/bench/machine.hpp"

namespace heapwright::bench {
namespace {

constexpr std::chrono::milliseconds kSamplePeriod{20};
constexpr std::string_view kHangUp = "hang-up";

std::array<File, 2> open_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail("cannot make a pipe: {}", last_system_error());
  return {File(ends[0], "a pipe"), File(ends[1], "a pipe")};
}

/// Of all cores, with what a hypervisor took from them.
double machine_busy_s() {
  std::istringstream line(value_after(system_file("/proc/stat"), "cpu "));
  std::array<double, 8> ticks{};  // User, nice, system, idle, waiting, interrupts, soft interrupts, stolen.
  for (double& each : ticks) line >> each;
  return (std::accumulate(ticks.begin(), ticks.end(), 0.0) - ticks[3] - ticks[4]) /
         static_cast<double>(sysconf(_SC_CLK_TCK));
}

}  // namespace

File memory_file() {
  const int descriptor = memfd_create("heapwright", MFD_CLOEXEC);
  if (descriptor < 0) fail("cannot make a file in memory: {}", last_system_error());
  return {descriptor, "a file in memory"};
}

std::string shared_name(const File& file) {
  return fmt::format("/proc/{}/fd/{}", getpid(), file.descriptor());
}

Watcher::Watcher(const Harness& harness, Bytes heap, const File& output, const File& events, bool samples)
    : harness_(harness),
      heap_(heap),
      output_(output),
      events_(events),
      samples_(samples),
      report_(open_pipe()),
      reply_(open_pipe()),
      thread_([this] { listen(); }) {}

Watcher::~Watcher() {
  if (thread_.joinable()) finish();
}

std::vector<std::string> Watcher::variables() const {
  return {"HEAPWRIGHT_REPORT=" + shared_name(report_[1]), "HEAPWRIGHT_REPLY=" + shared_name(reply_[0])};
}

Observation Watcher::finish() {
  report_[1].write(fmt::format("\n{}\n", kHangUp));
  thread_.join();
  return std::move(seen_);
}

void Watcher::listen() {
  std::string text;
  std::array<char, 1 << 16> buffer{};
  auto next_sample = std::chrono::steady_clock::now();
  for (pollfd wanted{report_[0].descriptor(), POLLIN};;) {
    const bool has_news = poll(&wanted, 1, samples_ ? static_cast<int>(kSamplePeriod.count()) : -1) > 0;
    if (const auto now = std::chrono::steady_clock::now(); now >= next_sample) {
      next_sample = now + kSamplePeriod;
      if (is_timing_ || harness_.enforcer == Enforcer::kResidentBytes) sample_memory();
    }
    if (!has_news) continue;
    const ssize_t count = read(wanted.fd, buffer.data(), buffer.size());
    text.append(buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    std::size_t start = 0;
    for (std::size_t end = 0; (end = text.find('\n', start)) != std::string::npos; start = end + 1) {
      const std::string line = text.substr(start, end - start);
      if (line == kHangUp) return;
      hear(line);
    }
    text.erase(0, start);
  }
}

void Watcher::hear(const std::string& line) {
  std::istringstream words(line);
  std::string key;
  double value = 0;
  words >> key;
  if (key == "counter") return seen_.counters.push_back(value_after(line, key));
  if (!(words >> value)) return;
  if (key == "start") {
    pid_ = static_cast<int>(value);
    proc_ = fmt::format("/proc/{}/", pid_);
    seen_.output_at_start = output_.size();
    sample_memory();
  }
  if (key == "begin" && value == 0) begin_iteration();
  if (key == "end" && value == 0) end_iteration();
  if (key == "events" && value == 0) return;  // The file still has those of an earlier iteration.
  if (key == "start" || key == "begin" || key == "end") reply_[1].write("\n");
  if (Pause pause{value}; key == "pause" && words >> pause.duration_ms >> pause.kind)
    seen_.pauses.push_back(pause);
  if (key == "cycle") seen_.cycles_ms.push_back(value);
  if (key == "done") seen_.done = true;
  if (key == "wall_s" && !seen_.figures[kFirstIteration]) seen_.figures[kFirstIteration] = value;
  if (const auto measure = find_measure(key)) seen_.figures[*measure] = value;
}

void Watcher::begin_iteration() {
  peak_was_reset_ = (std::ofstream(proc_ + "clear_refs") << "5" << std::flush).good();
  is_timing_ = true;
  sample_memory();
  at_begin_ = clocks();
  seen_.output_at_begin = output_.size();
}

void Watcher::end_iteration() {
  seen_.output_at_end = output_.size();
  const Clocks at_end = clocks();
  const double peak = sample_memory();
  is_timing_ = false;
  Figures& figures = seen_.figures;
  if (at_begin_.process && at_end.process) {
    figures[kCpu] = *at_end.process - *at_begin_.process;
    figures[kOtherCpu] = std::max(0.0, at_end.machine - at_begin_.machine - *figures[kCpu]);
  }
  if (at_begin_.collector && at_end.collector) {
    figures[kGcCpu] = std::max(0.0, *at_end.collector - *at_begin_.collector);
  }
  if (resident_.empty()) return;
  figures[kPeakResident] = std::max(std::ranges::max(resident_), peak_was_reset_ ? peak : 0);
  figures[kMeanResident] = std::round(std::accumulate(resident_.begin(), resident_.end(), 0.0) /
                                      static_cast<double>(resident_.size()));
}

Watcher::Clocks Watcher::clocks() const {
  Clocks now;
  clockid_t clock = 0;
  if (timespec time{}; clock_getcpuclockid(pid_, &clock) == 0 && clock_gettime(clock, &time) == 0) {
    now.process = static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
  }
  now.machine = machine_busy_s();
  if (harness_.gc_threads.empty() || system_file(proc_ + "schedstat").empty()) return now;
  now.collector = 0;
  std::error_code error;
  for (std::filesystem::directory_iterator task(proc_ + "task", error), end; task != end;
       task.increment(error)) {
    const std::string name = system_file(task->path() / "comm");
    if (std::ranges::any_of(harness_.gc_threads,
                            [&](std::string_view start) { return name.starts_with(start); })) {
      *now.collector += std::atof(system_file(task->path() / "schedstat").c_str()) / 1e9;
    }
  }
  return now;
}

double Watcher::sample_memory() {
  const std::string status = pid_ > 0 ? system_file(proc_ + "status") : "";
  const auto bytes_of = [&](const char* key) { return kKiB * std::atof(value_after(status, key).c_str()); };
  if (bytes_of("VmRSS") == 0) return 0;
  if (!anonymous_at_start_) anonymous_at_start_ = bytes_of("RssAnon");
  // From the kernel's peak, so that no excess slips between two samples.
  const double growth = bytes_of("VmHWM") - bytes_of("RssFile") - bytes_of("RssShmem") - *anonymous_at_start_;
  const auto heap = static_cast<double>(heap_);
  if (harness_.enforcer == Enforcer::kResidentBytes && growth > heap) excess_ = true;
  // Of shared memory, the events are the harness's; and before JDK 21 ZGC maps its heap three times over.
  struct stat events {};
  fstat(events_.descriptor(), &events);
  const double shared = bytes_of("RssShmem");
  const double foreign = shared - std::clamp(shared - 512 * static_cast<double>(events.st_blocks), 0.0, heap);
  if (is_timing_) resident_.push_back(bytes_of("VmRSS") - foreign);
  return bytes_of("VmHWM") - foreign;
}

}  // namespace heapwright::bench
