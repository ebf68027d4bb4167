#include "heapwright/base/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cctype>
#include <numeric>

#include "heapwright/base/error.hpp"
#include "heapwright/base/text.hpp"

namespace heapwright {
namespace {

/// Levenshtein's, with letter case ignored, and a swap of neighbours counted once.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> last = row;
  std::vector<std::size_t> before_last = row;
  for (std::size_t i = 0; i < a.size(); ++i) {
    std::swap(before_last, last);
    std::swap(last, row);
    row[0] = i + 1;
    for (std::size_t j = 0; j < b.size(); ++j) {
      row[j + 1] = std::min({last[j + 1] + 1, row[j] + 1, last[j] + (same(a[i], b[j]) ? 0 : 1)});
      if (i > 0 && j > 0 && same(a[i], b[j - 1]) && same(a[i - 1], b[j])) {
        row[j + 1] = std::min(row[j + 1], before_last[j - 1] + 1);
      }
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

std::string no_such(std::string_view kind, std::string_view typed,
                    const std::vector<std::string_view>& names) {
  return printable(fmt::format("there is no {} '{}'; there are {}{}", kind, typed, fmt::join(names, ", "),
                               suggestion(typed, names)));
}

std::size_t parse_choice(std::string_view typed, std::span<const std::string_view> names) {
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (boost::iequals(typed, names[index])) return index;
  }
  fail("'{}' is not one of {}{}", printable(typed), fmt::join(names, ", "),
       suggestion(typed, {names.begin(), names.end()}));
}

}  // namespace heapwright
