#pragma once

#include <filesystem>
#include <list>
#include <string>
#include <vector>

#include "command.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/report/stacks.hpp"

namespace heapwright::cli {

/// Refuses the name of a trace or a source file.
void check_output_name(const std::filesystem::path& output);

/// The files that a profile is written to for other tools: --pprof, --collapsed and --sarif.
class Exports {
 public:
  void add_to(Command& command);

  /// Refuses what cannot be written, before the profile is paid for.
  void open(const std::filesystem::path& trace);
  /// Writes them all or none, and names them on standard error. SARIF needs `Options::retention`.
  void write(const profile::Profile& profile, const profile::SourceTree& sources);

 private:
  enum class Format : std::uint8_t { kPprof, kCollapsed, kSarif };
  struct Export {
    Format format{};
    std::filesystem::path path;
    std::optional<OutputFile> file;
  };

  [[nodiscard]] std::string render(Format format, const profile::Profile& profile,
                                   const profile::SourceTree& sources) const;

  std::list<Export> exports_;
  std::optional<report::Weight> weight_;
  std::filesystem::path trace_;
};

}  // namespace heapwright::cli
