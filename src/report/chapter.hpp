#pragma once

#include <string>
#include <vector>

namespace heapwright::report {

/// What one analysis adds to the report. The page's sections find its data at `chapters[key]`.
struct Chapter {
  std::string key;   ///< Empty if it has nothing to say.
  std::string json;  ///< One value, of at most 400 KB whatever the input.
  /// Sentences for the overview and the terminal, already `printable`.
  std::vector<std::string> key_points;
  bool opens_report = false;  ///< Its key points come before all others.
};

}  // namespace heapwright::report
