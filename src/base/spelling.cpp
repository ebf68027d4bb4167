#include "heapwright/base/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace heapwright {
namespace {

/// Levenshtein's, with letter case ignored.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(b[column - 1]));
      const std::size_t best = std::min({row[column] + 1, row[column - 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = row[column];
      row[column] = best;
    }
  }
  return row.back();
}

}  // namespace

std::string suggestion(std::string_view typed, const std::vector<std::string_view>& names) {
  constexpr std::size_t kLongest = 64;
  if (typed.size() > kLongest) return "";
  std::string_view best;
  std::size_t allowed = std::min<std::size_t>(2, typed.size() / 2);
  for (const std::string_view name : names) {
    if (name.size() > typed.size() + allowed || name.size() + allowed < typed.size()) continue;
    if (const std::size_t distance = edit_distance(typed, name);
        distance + (best.empty() ? 0 : 1) <= allowed) {
      best = name;
      allowed = distance;
    }
  }
  return best.empty() ? "" : fmt::format(". Did you mean '{}'?", best);
}

}  // namespace heapwright
