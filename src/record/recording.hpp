#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "heapwright/record/finish.hpp"
#include "heapwright/record/program.hpp"
#include "heapwright/record/spool_folder.hpp"

namespace heapwright::record {

struct Request {
  std::vector<std::string> command;  ///< `java` and its arguments, or anything that starts a JVM.
  Settings settings;
  std::filesystem::path agent;
  std::filesystem::path output;
};

/// A program that runs under the recorder.
class Recording {
 public:
  /// Starts it, unless the trace could not be written.
  explicit Recording(Request request);

  /// Returns when the program has ended, or recording has reached a limit.
  void wait_for_events();
  /// Writes the trace. Of several JVMs, it is that of the one that reached a limit, or else logged the most.
  Finished finish(const Progress& progress, const BirthObserver& observer = {});

  Program& program() { return program_; }
  /// How many JVMs `finish` had to choose from.
  [[nodiscard]] std::size_t jvm_count() const { return jvm_count_; }

 private:
  Spooled take_spooled();

  Request request_;
  OutputFile output_;
  SpoolFolder folder_;
  Program program_;
  std::size_t jvm_count_ = 0;
};

/// The agent's library, which is built and installed at a fixed place beside the running program.
std::filesystem::path installed_agent();

}  // namespace heapwright::record
