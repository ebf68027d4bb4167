#include "command.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "heapwright/base/error.hpp"
#include "heapwright/base/shell.hpp"

namespace heapwright::cli {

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
  std::string line = next_;
  for (std::size_t open = line.find('{'); open != std::string::npos; open = line.find('{', open)) {
    const std::size_t length = line.find('}', open) + 1 - open;
    const CLI::Option* option = app_.get_option(line.substr(open + 1, length - 2));
    const std::string value = option->count() > 0 ? option->results().front() : option->get_default_str();
    if (value.empty()) return {};
    const std::string word = shell_word(value);
    line.replace(open, length, word);
    open += word.size();
  }
  const CLI::Option* params = app_.get_option_no_throw("--set");
  const bool same_input =
      next_.find("{TRACE}") != std::string::npos || next_.find("{PROGRAM}") != std::string::npos;
  if (params != nullptr && same_input) {
    std::string words;
    for (const std::string& param : params->results()) words += " --set " + shell_word(param);
    const std::size_t tail = next_.size() - std::min(next_.find(" -- "), next_.size());
    line.insert(line.size() - tail, words);
  }
  return line.empty() ? line : fmt::format("Next, {}: heapwright {}\n", next_purpose_, line);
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
