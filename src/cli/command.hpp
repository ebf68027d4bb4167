#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

// CLI11 is slow to compile, so only command.cpp, help.cpp and main.cpp see it.
namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace heapwright::cli {

enum ExitStatus : int { kDone = 0, kCheckFailed = 1, kBadInput = 2, kOutOfMemory = 3 };

/// Runs a command once its arguments are parsed, and gives the exit status.
using Action = std::function<int()>;

/// Where a command declares its arguments. `names` is "TRACE" for a positional one, or such as "-o,--output".
class Command {
 public:
  explicit Command(CLI::App& app) : app_(app) {}

  void describe(const std::string& summary, const std::string& example);
  /// The natural next command, without "heapwright". `{TRACE}` or `{--output}` at the start of a word is what
  /// the user gave. `{TRACE}` and `{PROGRAM}` bring their `--set` along, and the first its `--seed`.
  /// `{--set}` stands for the `--set` flags alone.
  void leads_to(std::string next, std::string purpose);

  void flag(const std::string& names, bool& value, const std::string& help);
  /// A flag that calls `turn_on` if it is given.
  void toggle(const std::string& names, const std::function<void()>& turn_on, const std::string& help);
  void required(const std::string& names, const std::string& placeholder, std::string& value,
                const std::string& help);
  /// What `value` holds now is the default.
  void optional(const std::string& names, const std::string& placeholder, std::string& value,
                const std::string& help);
  /// An option that may be repeated, with one value each time; or a positional that takes one word or more.
  void list(const std::string& names, const std::string& placeholder, std::vector<std::string>& values,
            const std::string& help);
  /// `parse` may throw an `Error`, which is reported under the option's name.
  void parsed(const std::string& names, const std::string& placeholder,
              const std::function<void(const std::string&)>& parse, const std::string& help);
  /// Marks the option `name` as a file to write, other than a trace. It may not be a recording, nor the FILE
  /// of another argument, unless that is `updated`.
  void writes(const std::string& name, const std::string& updated = "");
  /// Everything after `--`, untouched.
  void rest(const std::string& name, std::vector<std::string>& values, const std::string& help);
  /// `check` is called once all arguments are known, before the action, with the words after `--`.
  void before_action(std::function<void(const std::vector<std::string>&)> check);

  /// For `main`, which keeps these words from the parser so that it cannot reinterpret them.
  void take_rest(std::vector<std::string> words);
  void refuse_to_replace_inputs() const;
  [[nodiscard]] bool has_rest() const { return rest_ != nullptr; }
  /// The line to end on. Empty if the output is for a program, or the next command could not read its input.
  [[nodiscard]] std::string next_step() const;

 private:
  CLI::App& app_;
  std::string next_;
  std::string next_purpose_;
  std::map<std::string, std::string> outputs_;  // Each with the input that it may replace.
  std::vector<std::string>* rest_ = nullptr;
  std::vector<std::function<void(const std::vector<std::string>&)>> checks_;
};

}  // namespace heapwright::cli
