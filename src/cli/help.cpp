#include "help.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "heapwright/base/spelling.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/base/version.hpp"

namespace heapwright::cli {
namespace {

std::string roff(std::string_view text) {
  std::string out = "\\&";  // So that a line may begin with a point.
  for (const char letter : text) {
    switch (letter) {
      case '\\': out += "\\e"; break;
      case '-': out += "\\-"; break;
      case '\'': out += "\\(aq"; break;
      case '\n': out += "\n\\&"; break;
      default: out += letter;
    }
  }
  return out;
}

std::string man_sections(const CLI::App& command, const std::string& name) {
  const auto subcommands = command.get_subcommands({});
  std::string out;
  for (const CLI::App* each : subcommands) out += man_sections(*each, name + ' ' + each->get_name());
  if (!subcommands.empty()) return out;

  std::string operands;
  for (const CLI::Option* option : command.get_options()) {
    if (option == command.get_help_ptr()) continue;
    std::string names = option->get_name(option->get_positional(), true);
    if (option->get_positional()) {
      operands += ' ' + names;
    } else if (!option->get_type_name().empty() && option->get_type_size() > 0) {
      names += ' ' + option->get_type_name();
    }
    const std::string fallback = option->get_default_str();
    out += fmt::format(
        ".TP\n.B {}\n{}{}\n", roff(names), roff(option->get_description()),
        fallback.empty() || option->get_expected_min() == 0 ? "" : roff(" (default: " + fallback + ')'));
  }
  return fmt::format(".SS {}\n{}\n{}.PP\n.nf\n{}\n.fi\n", roff(name + operands),
                     roff(command.get_description()), out, roff(command.get_footer()));
}

std::vector<std::string> long_flags(const CLI::Option& option) {
  std::vector<std::string> flags;
  for (const std::string& name : option.get_lnames()) flags.push_back("--" + name);
  return flags;
}

}  // namespace

std::string man_page(const CLI::App& program) {
  return fmt::format(R"(.TH HEAPWRIGHT 1 "" "heapwright {}" "User Commands"
.SH NAME
heapwright \- answer GC questions from one recording of a Java program
.SH SYNOPSIS
.B heapwright
.I command
.RI [ options ]
.SH DESCRIPTION
{}
.PP
.nf
{}
.fi
.SH COMMANDS
{}.SH EXIT STATUS
0 when done, 1 when a check failed, 2 for bad usage or input, and 3 when a simulated heap ran out.
.SH SEE ALSO
The manual, in
.I share/doc/heapwright
of the installed tree.
)",
                     version(), roff(program.get_description()), roff(program.get_footer()),
                     man_sections(program, program.get_name()));
}

std::string completions(const CLI::App& program, std::span<char* const> words) {
  if (words.empty()) return {};
  const CLI::App* command = &program;
  for (const std::string_view word : words.first(words.size() - 1)) {
    if (word == "--") return {};
    const auto named =
        command->get_subcommands([&](const CLI::App* each) { return each->get_name() == word; });
    if (!named.empty()) command = named.front();
  }
  const std::string_view typed = words.back();
  std::string out;
  const auto offer = [&](const std::string& word, const std::string& help) {
    if (word.starts_with(typed)) out += fmt::format("{}\t{}\n", word, help.substr(0, help.find('\n')));
  };
  for (const CLI::App* each : command->get_subcommands({})) offer(each->get_name(), each->get_description());
  if (!typed.starts_with('-')) return out;
  for (const CLI::Option* option : command->get_options()) {
    for (const std::string& flag : long_flags(*option)) offer(flag, option->get_description());
  }
  return out;
}

std::string unknown_flag(const CLI::App& command) {
  std::vector<std::string> flags;
  for (const CLI::Option* option : command.get_options()) {
    for (std::string& flag : long_flags(*option)) flags.push_back(std::move(flag));
  }
  for (const std::string& word : command.remaining()) {
    if (!word.starts_with("--")) continue;
    const std::string typed = word.substr(0, word.find('='));
    return fmt::format("there is no flag '{}'{}", printable(typed),
                       suggestion(typed, {flags.begin(), flags.end()}));
  }
  return {};
}

}  // namespace heapwright::cli
