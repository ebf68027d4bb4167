#pragma once

#include <filesystem>
#include <vector>

#include "heapwright/record/settings.hpp"

namespace heapwright::record {

/// The folder in which the agents of one command write. It is removed with this, or earlier.
class SpoolFolder {
 public:
  SpoolFolder(const std::filesystem::path& parent, const Settings& settings);
  SpoolFolder(const SpoolFolder&) = delete;
  SpoolFolder& operator=(const SpoolFolder&) = delete;
  ~SpoolFolder() { remove(); }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// The files with an extension, the largest first.
  [[nodiscard]] std::vector<std::filesystem::path> files(std::string_view extension) const;

  [[nodiscard]] bool has_running_agent() const;
  void ask_agents_to_stop() const;

  /// Files that are open stay readable. A JVM that is still recording stops.
  void remove();

 private:
  std::filesystem::path path_;
};

}  // namespace heapwright::record
