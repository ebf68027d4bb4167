#pragma once

#include <filesystem>
#include <string>

#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/base/temporary_folder.hpp"

namespace heapwright::testing {

class ScratchFolder : public TemporaryFolder {
 public:
  ScratchFolder() : TemporaryFolder(std::filesystem::temp_directory_path() / "heapwright test ") {}

  std::filesystem::path write(const std::string& name, std::string_view bytes) {
    OutputFile file(path() / name);
    file.write(bytes);
    file.commit();
    return path() / name;
  }
};

}  // namespace heapwright::testing
