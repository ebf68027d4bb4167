#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "heapwright/profile/profile.hpp"
#include "heapwright/profile/source_tree.hpp"

namespace heapwright::report {

/// What makes the marks in some Java sources agree with a profile.
struct SourcePatch {
  std::string text;              ///< Empty if they agree already.
  std::filesystem::path folder;  ///< Where to apply it: the current folder, if that holds its files.
  std::size_t files = 0;         ///< That it changes.
  std::size_t marks = 0;         ///< In all files, once it is applied.
  std::vector<std::string> warnings;
};

/// Marks the lines of each finding, and the `top` most wasteful lines besides. `sources` is the tree of
/// `folders`.
SourcePatch source_patch(const profile::Profile& profile, const profile::SourceTree& sources,
                         const std::vector<std::filesystem::path>& folders, std::size_t top);

}  // namespace heapwright::report
