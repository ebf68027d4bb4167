#include "command.hpp"

#include <CLI/CLI.hpp>
#include <filesystem>
#include <sstream>
#include <utility>

#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/base/shell.hpp"

namespace heapwright::cli {
namespace {

/// Standard input, a pipe or a device cannot be read again.
bool can_be_passed_on(const std::string& value) { return !value.empty() && value != "-" && !is_pipe(value); }

/// Each use that the user made of `flag`, after a blank.
std::string repeated_flag(const CLI::App& app, const std::string& flag) {
  const CLI::Option* option = app.get_option_no_throw(flag);
  if (option == nullptr) return {};
  std::string words;
  for (const std::string& value : option->results()) words += fmt::format(" {} {}", flag, shell_word(value));
  return words;
}

}  // namespace

void Command::describe(const std::string& summary, const std::string& example) {
  app_.description(summary);
  app_.footer("Example:\n  " + example);
}

void Command::leads_to(std::string next, std::string purpose) {
  next_ = std::move(next);
  next_purpose_ = std::move(purpose);
}

std::string Command::next_step() const {
  for (const char* format : {"--json", "--csv"}) {
    const CLI::Option* option = app_.get_option_no_throw(format);
    if (option != nullptr && option->count() > 0 && option->get_expected_min() == 0) return {};
  }
  if (next_.empty()) return {};
  std::string line = "heapwright";
  std::string params;  // They go with the program that they are of, and before any `--`.
  std::istringstream words(next_);
  for (std::string word; words >> word;) {
    if (word == "--") line += std::exchange(params, {});
    if (word == "{--set}") {
      params = repeated_flag(app_, "--set");
      continue;
    }
    if (word.starts_with('{')) {
      const std::size_t close = word.find('}');
      const std::string name = word.substr(1, close - 1);
      const CLI::Option* option = app_.get_option(name);
      const std::string value = option->count() > 0 ? option->results().front() : option->get_default_str();
      if (!can_be_passed_on(value)) return {};
      word.replace(0, close + 1, shell_word(value));
      if (name == "TRACE" || name == "PROGRAM") params = repeated_flag(app_, "--set");
      if (name == "TRACE") params += repeated_flag(app_, "--seed");
    }
    line += ' ' + word;
  }
  return fmt::format("Next, {}: {}{}\n", next_purpose_, line, params);
}

void Command::flag(const std::string& names, bool& value, const std::string& help) {
  app_.add_flag(names, value, help);
}

void Command::toggle(const std::string& names, const std::function<void()>& turn_on,
                     const std::string& help) {
  app_.add_flag_callback(names, turn_on, help);
}

void Command::required(const std::string& names, const std::string& placeholder, std::string& value,
                       const std::string& help) {
  app_.add_option(names, value, help)->type_name(placeholder)->required();
}

void Command::optional(const std::string& names, const std::string& placeholder, std::string& value,
                       const std::string& help) {
  app_.add_option(names, value, help)->type_name(placeholder)->capture_default_str();
}

void Command::list(const std::string& names, const std::string& placeholder, std::vector<std::string>& values,
                   const std::string& help) {
  const auto take = [&values](const CLI::results_t& words) {
    values = words;
    return true;
  };
  CLI::Option* option = app_.add_option(names, take, help)->type_name(placeholder)->take_all();
  if (option->get_positional()) option->expected(1, -1)->allow_extra_args()->required();
}

void Command::parsed(const std::string& names, const std::string& placeholder,
                     const std::function<void(const std::string&)>& parse, const std::string& help) {
  const auto explaining = [names, parse](const std::string& text) {
    try {
      parse(text);
    } catch (const Error& error) {
      fail("{}: {}", names, error.what());
    }
  };
  app_.add_option_function<std::string>(names, explaining, help)->type_name(placeholder);
}

void Command::writes(const std::string& name, const std::string& updated) { outputs_[name] = updated; }

void Command::refuse_to_replace_inputs() const {
  namespace fs = std::filesystem;
  std::error_code ignored;
  for (const auto& [name, updated] : outputs_) {
    for (const std::string& output : app_.get_option(name)->results()) {
      if (output.starts_with("--")) fail("{} takes a file's name, and '{}' looks like a flag", name, output);
      for (const CLI::Option* other : app_.get_options()) {
        const std::string input = other->get_name();
        if (other->get_type_name() != "FILE" || outputs_.contains(input) || input == updated) continue;
        for (const std::string& path : other->results()) {
          if (fs::equivalent(output, path, ignored)) fail("{}: that would replace an input", output);
        }
      }
      if (has_extension(output, ".hwt") && fs::exists(output, ignored))
        fail("{}: that is a trace's name, and this is no trace", output);
    }
  }
}

void Command::rest(const std::string& name, std::vector<std::string>& values, const std::string& help) {
  app_.footer("-- " + name + "\n  " + help + "\n\n" + app_.get_footer());
  rest_ = &values;
}

void Command::before_action(std::function<void(const std::vector<std::string>&)> check) {
  checks_.push_back(std::move(check));
  app_.callback([this] {
    if (has_rest()) return;  // `take_rest` comes later.
    for (const auto& each : checks_) each({});
  });
}

void Command::take_rest(std::vector<std::string> words) {
  if (rest_ != nullptr) {
    *rest_ = std::move(words);
    for (const auto& check : checks_) check(*rest_);
  } else if (!words.empty()) {
    fail("{} takes nothing after --", app_.get_name());
  }
}

}  // namespace heapwright::cli
