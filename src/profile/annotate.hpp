#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "heapwright/profile/profile.hpp"
#include "heapwright/profile/source_tree.hpp"

namespace heapwright::profile {

struct SourceLine {
  std::filesystem::path file;
  trace::Frame frame;
};

/// The innermost line of `sources` on the way to a site. For what a library allocates, that is the call into
/// the library, in the site's most wasteful context that has one.
std::optional<SourceLine> nearest_source(const Profile& profile, std::size_t site, const SourceTree& sources);

/// What starts each comment that `mark_java` writes.
inline constexpr std::string_view kMark = " // [heapwright] ";

struct MarkedSource {
  std::string text;
  /// Lines that were to be marked but have no code, so the source is not the one that was compiled.
  std::vector<std::uint32_t> missed;
};

/// A Java source with each note as a comment at the end of its line, in place of any earlier such comments.
/// No other byte changes, so lines keep their numbers. A line that ends inside a text block or a comment
/// passes its note on to the first that does not. The source may be in any encoding that extends ASCII, so
/// notes are reduced to that.
MarkedSource mark_java(std::string_view source, const std::map<std::uint32_t, std::string>& notes);

/// A unified diff between two texts that have the same number of lines. Empty if they are equal.
std::string unified_diff(const std::string& path, std::string_view before, std::string_view after);

}  // namespace heapwright::profile
