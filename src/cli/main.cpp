#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <deque>
#include <span>

#include "cluster.hpp"
#include "commands.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/base/version.hpp"

namespace heapwright::cli {
namespace {

struct Subcommand {
  CLI::App* parser;
  Command command;
  Action action;
};

bool spreads_over_ranks(std::string_view command) { return command == "sweep" || command == "minheap"; }

int dispatch(std::span<char*> words) {
  CLI::App app("Record what a Java program does to its heap once, and answer GC questions from the trace.",
               "heapwright");
  app.set_version_flag("--version", fmt::format("heapwright {}", version()));
  app.require_subcommand(0, 1);
  std::deque<Subcommand> subcommands;
  for (const auto& [name, define] : kCommands) {
    CLI::App* parser = app.add_subcommand(name);
    Subcommand& added = subcommands.emplace_back(Subcommand{parser, Command(*parser), {}});
    added.action = define(added.command);
  }
  app.footer("Start with:\n  heapwright run -- java -jar app.jar");

  const auto dashes = std::find(words.begin(), words.end(), std::string_view("--"));
  try {
    app.parse(static_cast<int>(dashes - words.begin()), words.data());
  } catch (const CLI::Success& request) {
    return cluster().leads() ? app.exit(request) : kDone;
  } catch (const CLI::ParseError& error) {
    const auto chosen =
        std::ranges::find_if(subcommands, [](const auto& sub) { return sub.parser->parsed(); });
    if (chosen == subcommands.end()) fail("{}\nSee 'heapwright --help' for the commands.", error.what());
    const std::string& name = chosen->parser->get_name();
    const bool lacks_dashes =
        chosen->command.has_rest() && dashes == words.end() && app.remaining_size(true) > 0;
    fail("{}\n{}See 'heapwright {} --help'.", error.what(),
         lacks_dashes ? "Put the program after --, as in: -- java -jar app.jar\n" : "", name);
  }
  for (auto& [parser, command, action] : subcommands) {
    if (!parser->parsed()) continue;
    if (dashes != words.end()) command.take_rest({dashes + 1, words.end()});
    return action();
  }
  fmt::print(stderr, "{}", app.help());
  return kBadInput;
}

}  // namespace
}  // namespace heapwright::cli

int main(int argc, char** argv) {
  using namespace heapwright;
  // If a standard stream is closed, the next file would take its place and get what is printed. Writes to
  // these still fail, and a recorded program still finds the stream closed.
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY | O_CLOEXEC);
  }
  cli::Cluster& cluster = cli::cluster();
  int status = cli::kBadInput;
  std::optional<std::string> error;
  try {
    // Before parsing, so that even a mistake in the flags is reported once.
    if (argc > 1 && cli::spreads_over_ranks(argv[1]) && !cluster.join()) return cli::kDone;
    status = cli::dispatch({argv, static_cast<std::size_t>(argc)});
    if (std::fflush(stdout) != 0) fail("standard output: cannot write: {}", last_system_error());
  } catch (const std::bad_alloc&) {
    error = "this machine has too little memory for the job";
  } catch (const std::exception& caught) {
    error = caught.what();
  }
  error = cluster.settle(error);
  if (error && cluster.leads()) std::fprintf(stderr, "heapwright: %s\n", error->c_str());
  cluster.leave();
  return error ? cli::kBadInput : status;
}
