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
#include "heapwright/base/spelling.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/base/version.hpp"
#include "help.hpp"

namespace heapwright::cli {
namespace {

struct Subcommand {
  std::string_view name;
  CLI::App* parser;
  Command command;
  Action action;
};

bool spreads_over_ranks(std::string_view command) {
  return command == "sweep" || command == "minheap" || command == "bench" || command == "dist";
}

/// Where the command of this full name goes, and its name there.
std::pair<CLI::App*, std::string> parent_of(CLI::App& app, std::string_view name) {
  const std::size_t space = name.find(' ');
  if (space == std::string_view::npos) return {&app, std::string(name)};
  const std::string group(name.substr(0, space));
  const auto known = app.get_subcommands([&](const CLI::App* each) { return each->get_name() == group; });
  CLI::App* parent =
      known.empty() ? app.add_subcommand(group, "Write, run and rewrite workloads in MOP") : known.front();
  return {parent, std::string(name.substr(space + 1))};
}

[[noreturn]] void refuse_command(const CLI::App& app, const CLI::ParseError& error) {
  const CLI::App& parent = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
  const std::string prefix = &parent == &app ? "" : parent.get_name() + ' ';
  const std::vector<std::string> typed = parent.remaining();
  std::string cause = error.what();
  if (!typed.empty() && !typed[0].starts_with('-')) {
    std::vector<std::string_view> names;
    for (const CLI::App* each : parent.get_subcommands({})) names.push_back(each->get_name());
    const bool is_of_mop =
        std::ranges::any_of(kCommands, [&](const auto& each) { return each.name == "mop " + typed[0]; });
    cause = fmt::format(
        "there is no command '{}{}'{}", prefix, printable(typed[0]),
        is_of_mop ? fmt::format(". Did you mean 'mop {}'?", typed[0]) : suggestion(typed[0], names));
  }
  fail("{}\nSee 'heapwright {}--help' for the commands.", cause, prefix);
}

void flush_output() {
  if (std::fflush(stdout) != 0) fail("standard output: cannot write: {}", last_system_error());
}

int dispatch(std::span<char*> words) {
  CLI::App app("Record what a Java program does to its heap once, and answer GC questions from the trace.",
               "heapwright");
  app.set_version_flag("--version", fmt::format("heapwright {}", version()));
  app.require_subcommand(0, 1);
  std::deque<Subcommand> subcommands;
  for (const auto& [name, define] : kCommands) {
    const auto [parent, own_name] = parent_of(app, name);
    CLI::App* parser = parent->add_subcommand(own_name);
    Subcommand& added = subcommands.emplace_back(Subcommand{name, parser, Command(*parser), {}});
    added.action = define(added.command);
  }
  app.footer("Start with:\n  heapwright run -- java -jar app.jar");

  // For the build and for shells, so not in --help.
  if (const std::string_view first = words.size() > 1 ? words[1] : "";
      first == "--man" || first == "--complete") {
    fmt::print("{}", first == "--man" ? man_page(app) : completions(app, words.subspan(2)));
    return kDone;
  }

  const auto dashes = std::find(words.begin(), words.end(), std::string_view("--"));
  std::string help_flag = "--help";
  if (words.size() > 1 && words[1] == std::string_view("help"))
    *std::rotate(words.begin() + 1, words.begin() + 2, dashes) = help_flag.data();
  try {
    app.parse(static_cast<int>(dashes - words.begin()), words.data());
  } catch (const CLI::Success& request) {
    return cluster().leads() ? app.exit(request) : kDone;
  } catch (const CLI::ParseError& error) {
    const auto chosen =
        std::ranges::find_if(subcommands, [](const auto& sub) { return sub.parser->parsed(); });
    if (chosen == subcommands.end()) refuse_command(app, error);
    const bool lacks_dashes =
        chosen->command.has_rest() && dashes == words.end() && app.remaining_size(true) > 0;
    const std::string slip = lacks_dashes ? "" : unknown_flag(*chosen->parser);
    fail("{}\n{}See 'heapwright {} --help'.", slip.empty() ? error.what() : slip,
         lacks_dashes ? "Put -- before a program or its flags, as in the example of --help.\n" : "",
         chosen->name);
  }
  for (auto& [name, parser, command, action] : subcommands) {
    if (!parser->parsed()) continue;
    if (dashes != words.end()) command.take_rest({dashes + 1, words.end()});
    command.refuse_to_replace_inputs();
    const int status = action();
    flush_output();
    if (status == kDone && cluster().leads()) std::fputs(command.next_step().c_str(), stderr);
    return status;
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
    cli::flush_output();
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
