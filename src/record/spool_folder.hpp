#pragma once

#include <filesystem>
#include <vector>

#include "heapwright/base/temporary_folder.hpp"
#include "heapwright/record/settings.hpp"

namespace heapwright::record {

/// The folder in which the agents of one command write. Once it is removed, a JVM that still records stops.
class SpoolFolder : public TemporaryFolder {
 public:
  SpoolFolder(const std::filesystem::path& parent, const Settings& settings);

  /// The files with an extension, the largest first.
  [[nodiscard]] std::vector<std::filesystem::path> files(std::string_view extension) const;

  [[nodiscard]] bool has_running_agent() const;
  void ask_agents_to_stop() const;
};

}  // namespace heapwright::record
