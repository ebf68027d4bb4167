#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>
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

  /// The frame's line and up to `margin` on either side, with their numbers and with tabs as spaces. None if
  /// its file is not found, or has no such line.
  [[nodiscard]] std::vector<std::pair<std::uint32_t, std::string>> excerpt(const trace::Frame& frame,
                                                                           std::uint32_t margin) const;

  /// All that were listed, in order.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;

 private:
  std::map<std::string, std::vector<std::filesystem::path>> by_name_;
};

/// A source file's lines as UTF-8, without their ends or a byte order mark.
std::vector<std::string> read_lines(const std::filesystem::path& file);

}  // namespace heapwright::profile
