#include "heapwright/record/program.hpp"

#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>

#include "heapwright/base/error.hpp"

namespace heapwright::record {
namespace {

constexpr std::array kForwarded{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

std::atomic<pid_t> child;
std::array<struct sigaction, kForwarded.size()> earlier_actions;

void forward(int signal, siginfo_t* origin, void* /*context*/) {
  // A terminal sends Ctrl-C and Ctrl-\ to the program as well, but a hang-up perhaps only to this process.
  const int saved = errno;
  if (origin->si_code != SI_KERNEL || signal == SIGHUP) kill(child, signal);
  errno = saved;
}

void start_forwarding() {
  struct sigaction action {};
  action.sa_sigaction = forward;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (std::size_t index = 0; index < kForwarded.size(); ++index) {
    sigaction(kForwarded[index], &action, &earlier_actions[index]);
  }
}

void stop_forwarding() {
  for (std::size_t index = 0; index < kForwarded.size(); ++index) {
    sigaction(kForwarded[index], &earlier_actions[index], nullptr);
  }
}

std::vector<char*> pointers(std::vector<std::string>& words) {
  std::vector<char*> list(words.size() + 1);
  std::ranges::transform(words, list.begin(), [](std::string& word) { return word.data(); });
  return list;
}

std::vector<std::string> environment_with(const std::vector<std::string>& variables) {
  std::vector<std::string> all = variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const auto replaces = [&](const std::string& it) {
      return text.starts_with(it.substr(0, it.find('=') + 1));
    };
    if (std::ranges::none_of(variables, replaces)) all.emplace_back(text);
  }
  return all;
}

}  // namespace

int Exit::pass_on() const {
  if (signal != 0) {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    std::fflush(nullptr);
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
  return status();
}

Program::Program(std::vector<std::string> command, const std::vector<std::string>& variables) {
  std::vector<std::string> environment = environment_with(variables);
  // Signals wait until there is a process to forward them to.
  sigset_t forwarded;
  sigset_t earlier_mask;
  sigemptyset(&forwarded);
  for (const int signal : kForwarded) sigaddset(&forwarded, signal);
  pthread_sigmask(SIG_BLOCK, &forwarded, &earlier_mask);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &earlier_mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const int error = posix_spawnp(&id_, command.at(0).c_str(), nullptr, &attributes, pointers(command).data(),
                                 pointers(environment).data());
  posix_spawnattr_destroy(&attributes);
  if (error == 0) {
    child = id_;
    start_forwarding();
  }
  pthread_sigmask(SIG_SETMASK, &earlier_mask, nullptr);
  if (error != 0) fail("{}: cannot run: {}", command[0], std::generic_category().message(error));
}

Program::~Program() { reap(0); }

void Program::reap(int options) {
  if (exit_) return;
  // Its id is given up only once no signal can be forwarded to it.
  siginfo_t state{};
  if (waitid(P_PID, id_, &state, WEXITED | WNOWAIT | options) == 0 && state.si_pid == 0) return;
  stop_forwarding();
  waitpid(id_, nullptr, 0);
  exit_ = state.si_code == CLD_EXITED ? Exit{state.si_status, 0} : Exit{0, state.si_status};
}

std::optional<Exit> Program::poll() {
  reap(WNOHANG);
  return exit_;
}

Exit Program::wait() {
  reap(0);
  return *exit_;
}

}  // namespace heapwright::record
