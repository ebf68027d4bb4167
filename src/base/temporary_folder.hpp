#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "heapwright/base/error.hpp"

namespace heapwright {

/// A new folder, which is removed with this, or earlier.
class TemporaryFolder {
 public:
  /// Its name is `prefix` and six random characters.
  explicit TemporaryFolder(const std::filesystem::path& prefix = std::filesystem::temp_directory_path() /
                                                                 "heapwright-") {
    std::string name = std::filesystem::absolute(prefix).string() + "XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      fail("{}: cannot write: {}", prefix.parent_path().string(), last_system_error());
    }
    path_ = name;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() { remove(); }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Files that are open stay readable.
  void remove() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

 private:
  std::filesystem::path path_;
};

}  // namespace heapwright
