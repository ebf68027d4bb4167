#include "heapwright/emit/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>

#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/base/text.hpp"

namespace heapwright::emit {
namespace {

using Clock = std::chrono::steady_clock;

std::vector<std::string> changed_environment(const std::vector<std::string>& changes) {
  std::vector<std::string> all;
  for (char** entry = environ; *entry != nullptr; ++entry) all.emplace_back(*entry);
  for (const std::string& change : changes) {
    const std::size_t equals = change.find('=');
    const bool sets = equals != std::string::npos;
    const std::string prefix = sets                    ? change.substr(0, equals + 1)
                               : change.ends_with('*') ? change.substr(0, change.size() - 1)
                                                       : change + '=';
    std::erase_if(all, [&](const std::string& entry) { return entry.starts_with(prefix); });
    if (sets) all.push_back(change);
  }
  return all;
}

std::vector<char*> null_terminated(std::vector<std::string>& words) {
  std::vector<char*> list(words.size() + 1);
  std::ranges::transform(words, list.begin(), [](std::string& word) { return word.data(); });
  return list;
}

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail("cannot make a pipe: {}", last_system_error());
    reader.emplace(ends[0], "a pipe");
    writer.emplace(ends[1], "a pipe");
  }

  std::optional<File> reader;
  std::optional<File> writer;
};

/// One of the child's output streams.
struct Capture : Pipe {
  [[nodiscard]] pollfd request() const { return {reader ? reader->descriptor() : -1, POLLIN, 0}; }

  void read_some(Bytes limit) {
    std::array<char, 1 << 16> buffer;
    const ssize_t count = read(reader->descriptor(), buffer.data(), buffer.size());
    if (count <= 0) return reader.reset();
    text.append(buffer.data(), static_cast<std::size_t>(count));
    if (text.size() > limit)
      text.replace(limit / 4, text.size() - limit / 2, "\n[heapwright: output is left out here]\n");
  }

  std::string text;
};

// A group of its own hears no Ctrl-C, and the parent's death kills only its leader: not a compiler's helpers.
std::array<std::atomic<pid_t>, 64> running_groups;

void kill_groups_and_die(int signal) {
  for (const std::atomic<pid_t>& entry : running_groups) {
    if (const pid_t group = entry; group != 0) kill(-group, SIGKILL);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// Leaves alone a signal that is ignored or has a handler.
void take_fatal_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL)
      std::signal(signal, kill_groups_and_die);
  }
}

void replace_running_group(pid_t old, pid_t fresh) {
  for (std::atomic<pid_t>& entry : running_groups) {
    if (pid_t expected = old; entry.compare_exchange_strong(expected, fresh)) return;
  }
}

/// A process and its group, which are dead once this is.
class Child {
 public:
  Child(const Invocation& invocation, int out, int err) {
    std::vector<std::string> words = invocation.words;
    std::vector<std::string> environment = changed_environment(invocation.variables);
    const std::vector<char*> arguments = null_terminated(words);
    const std::vector<char*> variables = null_terminated(environment);
    Pipe failure;
    const pid_t parent = getpid();
    id_ = fork();
    if (id_ == 0) {
      if (prepare(invocation, out, err) && getppid() == parent)
        execvpe(arguments[0], arguments.data(), variables.data());
      const int error = errno;
      _exit(write(failure.writer->descriptor(), &error, sizeof error) < 0 ? 126 : 127);
    }
    int error = errno;
    failure.writer.reset();
    if (id_ < 0 || failure.reader->read({reinterpret_cast<char*>(&error), sizeof error}) > 0) {
      if (id_ > 0) waitpid(id_, nullptr, 0);
      fail("{}: cannot run: {}", printable(words.at(0)), std::generic_category().message(error));
    }
    replace_running_group(0, id_);
  }

  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  ~Child() {
    Outcome ignored;
    if (id_ != 0) finish(ignored);
  }

  [[nodiscard]] pid_t id() const { return id_; }

  /// Its id stays taken, so that `finish` can kill no other group.
  [[nodiscard]] bool has_ended() const {
    siginfo_t state{};
    return waitid(P_PID, id_, &state, WEXITED | WNOWAIT | WNOHANG) != 0 || state.si_pid != 0;
  }

  void finish(Outcome& outcome) {
    kill(-id_, SIGKILL);
    replace_running_group(id_, 0);
    int status = 0;
    rusage usage{};
    while (wait4(id_, &status, 0, &usage) < 0 && errno == EINTR) continue;
    id_ = 0;
    const auto seconds = [](timeval time) {
      return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
    };
    outcome.code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    outcome.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    outcome.user_s = seconds(usage.ru_utime);
    outcome.system_s = seconds(usage.ru_stime);
    outcome.peak_resident = static_cast<Bytes>(usage.ru_maxrss) * kKiB;
  }

 private:
  /// Between `fork` and `exec`, so it makes only system calls.
  static bool prepare(const Invocation& invocation, int out, int err) {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    rlimit stack{};
    if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur < invocation.stack) {
      stack.rlim_cur = std::min<rlim_t>(invocation.stack, stack.rlim_max);
      setrlimit(RLIMIT_STACK, &stack);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    return setpgid(0, 0) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 &&
           dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0 &&
           dup2(out, STDOUT_FILENO) >= 0 && dup2(err, STDERR_FILENO) >= 0 &&
           (invocation.directory.empty() || chdir(invocation.directory.c_str()) == 0);
  }

  pid_t id_ = 0;
};

}  // namespace

std::string Outcome::ending() const {
  if (timed_out) return "timed out";
  return signal != 0 ? fmt::format("was killed by signal {}", signal)
                     : fmt::format("ended with status {}", code);
}

Outcome run_process(const Invocation& invocation, const Supervision& supervision) {
  using std::chrono::milliseconds;
  std::signal(SIGCHLD, SIG_DFL);  // If it came ignored, the child's status would be lost.
  take_fatal_signals();
  std::array<Capture, 2> streams;
  const Clock::time_point start = Clock::now();
  Child child(invocation, streams[0].writer->descriptor(), streams[1].writer->descriptor());
  for (Capture& stream : streams) stream.writer.reset();
  const File ending(static_cast<int>(syscall(SYS_pidfd_open, child.id(), 0)), "a process");

  // Says whether there was output.
  const auto wait_for_news = [&](milliseconds longest) {
    std::array requests{streams[0].request(), streams[1].request(), pollfd{ending.descriptor(), POLLIN, 0}};
    poll(requests.data(), requests.size(), static_cast<int>(std::max(longest.count(), milliseconds::rep{0})));
    for (std::size_t index = 0; index < streams.size(); ++index) {
      if (requests[index].revents != 0) streams[index].read_some(supervision.output_limit);
    }
    return requests[0].revents != 0 || requests[1].revents != 0;
  };

  Outcome outcome;
  const milliseconds patience(ending.descriptor() >= 0 ? 1000 : 2);  // Linux before 5.3 has no pidfd.
  const Clock::time_point deadline =
      supervision.deadline ? start + *supervision.deadline : Clock::time_point::max();
  Clock::time_point next_tick = supervision.tick ? start + supervision.tick_period : Clock::time_point::max();
  while (!child.has_ended()) {
    const Clock::time_point now = Clock::now();
    if (now >= deadline) {
      outcome.timed_out = true;
      break;
    }
    if (now >= next_tick) {
      supervision.tick(child.id());
      next_tick = now + supervision.tick_period;
    }
    wait_for_news(std::min(patience, std::chrono::ceil<milliseconds>(std::min(deadline, next_tick) - now)));
  }
  outcome.wall_s = std::chrono::duration<double>(Clock::now() - start).count();
  child.finish(outcome);
  // A process that left the group could write for ever, and a pipe holds no more than this.
  for (int reads = 0; reads < 32 && wait_for_news(milliseconds(0)); ++reads) continue;
  outcome.out = std::move(streams[0].text);
  outcome.err = std::move(streams[1].text);
  return outcome;
}

}  // namespace heapwright::emit
