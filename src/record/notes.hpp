#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "heapwright/record/spool.hpp"

namespace heapwright::record {

/// All of one JVM's notes, with their names in UTF-8.
struct Notes {
  /// A note that is cut short, as by a kill, is left out.
  static Notes parse(std::string_view bytes);

  std::optional<JvmNote> jvm;  ///< None if the JVM never got as far as the program.
  std::vector<trace::Class> classes{1};
  std::vector<StaticNote> statics{1};
  std::vector<SiteNote> sites{1};  ///< Few have names: see `frame`.
  std::unordered_map<Identity, std::string> thread_names;
  std::vector<MethodNote> methods;
  std::vector<std::string> warnings;
  std::optional<std::string> refusal;
  std::optional<std::string> stop;
  Bytes non_heap = 0;  ///< The most that was noted.

  [[nodiscard]] trace::Frame frame(std::uint32_t site) const;
};

/// From the JVM's modified UTF-8. A lone surrogate is replaced.
std::string from_modified_utf8(std::string_view bytes);

}  // namespace heapwright::record
