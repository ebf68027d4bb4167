#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "heapwright/trace/catalog.hpp"

namespace heapwright::profile {

/// The source files under some folders, for finding where a frame was written.
///
/// Names in a trace only choose among the files that were listed, so none can lead outside the folders.
class SourceTree {
 public:
  SourceTree() = default;
  /// Lists the JVM languages' files at any depth, leaving out hidden folders. Refuses what is not a folder.
  explicit SourceTree(const std::vector<std::filesystem::path>& folders);

  /// The file of the frame's name that is in its package's folder, or else that declares its package. The
  /// path starts with one of the folders, as it was given. Nothing if the frame has no file.
  [[nodiscard]] std::optional<std::filesystem::path> find(const trace::Frame& frame) const;

 private:
  std::map<std::string, std::vector<std::filesystem::path>> by_name_;
};

/// A source file's lines as UTF-8, without their ends or a byte order mark.
std::vector<std::string> read_lines(const std::filesystem::path& file);

}  // namespace heapwright::profile
