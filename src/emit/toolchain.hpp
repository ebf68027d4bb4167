#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace heapwright::emit {

struct Toolchain {
  std::string language;
  std::filesystem::path program;  ///< java, go, dotnet, node, python3 or g++.
  std::string version;            ///< Such as "17.0.15".

  /// The number at `position` of the version, from 0.
  [[nodiscard]] unsigned version_part(unsigned position) const;
};

/// Looks in the language's usual variable (JAVA_HOME, GOROOT, DOTNET_ROOT), on PATH and in the cache folder;
/// or only at `home`, which is an installation or its program. The `Error` says how to install what is
/// missing.
Toolchain find_toolchain(std::string_view language, const std::filesystem::path& home = {});

/// All that are found and new enough, the one that `find_toolchain` gives first. It may be empty.
std::vector<Toolchain> installed_toolchains(std::string_view language);

/// Where builds and fetched toolchains are kept: heapwright/ under XDG_CACHE_HOME or ~/.cache.
std::filesystem::path cache_folder();

}  // namespace heapwright::emit
