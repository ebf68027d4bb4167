#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"

namespace heapwright::testing {

class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "heapwright test XXXXXX";
    if (mkdtemp(name.data()) == nullptr) fail("{}: {}", name, last_system_error());
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  std::filesystem::path write(const std::string& name, std::string_view bytes) {
    OutputFile file(path_ / name);
    file.write(bytes);
    file.commit();
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

}  // namespace heapwright::testing
