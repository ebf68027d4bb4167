#pragma once

// What `record` and `run` share.

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "command.hpp"
#include "heapwright/record/settings.hpp"

namespace heapwright::cli {

class Recorder {
 public:
  /// It must outlive the parsing.
  void add_options(Command& command);

  /// Throws for options that make no sense together.
  void check() const;

  /// Runs the program, writes its trace, and calls `then`, which may be while the program runs on. Gives the
  /// program's exit status.
  [[nodiscard]] int record(const std::filesystem::path& trace, const std::function<void()>& then) const;

 private:
  std::vector<std::string> command_;
  std::vector<std::string> event_methods_;  // Each may be a list.
  record::Settings settings_;
  std::optional<Bytes> stack_span_;
  bool no_uses_ = false;
  bool unmerged_ = false;
};

}  // namespace heapwright::cli
