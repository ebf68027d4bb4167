#include "heapwright/profile/budget.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "heapwright/base/error.hpp"

namespace heapwright::profile {
namespace {

constexpr std::uint64_t kMillion = 1'000'000;
constexpr double kMaxPercent = 999;

std::uint64_t parse_percentage(std::string_view text) {
  std::string number(text.substr(0, text.size() - 1));
  std::erase(number, ' ');
  // One decimal comma is read as a point, unless it might mark thousands.
  if (const auto comma = number.find(','); comma != std::string::npos && number.size() - comma != 4) {
    number[comma] = '.';
  }
  double percent = -1;
  const char* const end = number.data() + number.size();
  const bool is_number = std::from_chars(number.data(), end, percent, std::chars_format::fixed).ptr == end;
  if (!is_number || !(percent >= 0 && percent <= kMaxPercent)) {
    fail("'{}' is not a percentage from 0% to {}%, such as 2.5%", text, kMaxPercent);
  }
  return static_cast<std::uint64_t>(std::llround(percent / 100 * kMillion));
}

Bytes limit_after(const Growth& growth, Bytes baseline) {
  const Area rise = growth.bytes + Area{baseline} * growth.millionths / kMillion;
  return static_cast<Bytes>(std::min<Area>(baseline + rise, std::numeric_limits<Bytes>::max()));
}

}  // namespace

Growth parse_growth(std::string_view text) {
  if (text == "0") return {};
  if (text.ends_with('%')) return {.millionths = parse_percentage(text)};
  // A bare 10 or 0.1 is far more often a share than a count of bytes.
  if (text.find_first_not_of("0123456789., ") == std::string_view::npos) {
    fail("'{}' needs a unit: write it as 10% or 10m", text);
  }
  const Size size = parse_size(text);
  if (size.relative()) fail("'{}' is a multiple: write the growth as a percentage, such as 10%", text);
  return {.bytes = size.bytes};
}

bool Verdict::passed() const {
  return !refused_as_partial && findings.empty() && std::ranges::none_of(comparisons, &Comparison::exceeded);
}

Verdict judge(const Budgets& budgets, const Footprint& run, const std::optional<Footprint>& baseline,
              const std::vector<Finding>& findings) {
  Verdict verdict;
  for (const Measure measure : kMeasures) {
    const Bytes actual = run.total[measure];
    if (const auto limit = budgets.limits.at(raw(measure))) {
      verdict.comparisons.push_back({measure, actual, *limit});
    }
    if (const auto growth = budgets.growth.at(raw(measure))) {
      const Bytes before = baseline.value().total[measure];
      verdict.comparisons.push_back({measure, actual, limit_after(*growth, before), before});
    }
  }
  for (const Finding& finding : findings) {
    if (std::ranges::count(budgets.forbidden, finding.kind) > 0) verdict.findings.push_back(finding);
  }
  const bool whole = is_whole_run(run.ending) && (!baseline || is_whole_run(baseline->ending));
  verdict.refused_as_partial = !whole && !budgets.allow_partial;
  return verdict;
}

}  // namespace heapwright::profile
