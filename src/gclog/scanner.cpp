#include "heapwright/gclog/scanner.hpp"

#include <array>
#include <chrono>
#include <functional>
#include <mutex>
#include <set>

namespace heapwright::gclog {
namespace {

constexpr std::size_t kLongestName = 100;
constexpr std::size_t kLongestRemark = 400;  // In parentheses.
constexpr std::size_t kMostDigits = 19;
// Figures past these are damage, and would overflow sums.
constexpr double kLargestSize = 0x1p50;
constexpr double kLongestMs = 1e12;

}  // namespace

std::string_view intern(std::string_view name) {
  static std::mutex mutex;
  static std::set<std::string, std::less<>> names;
  name = name.substr(0, kLongestName);
  const std::scoped_lock lock(mutex);
  const auto found = names.find(name);
  return found != names.end() ? *found : *names.emplace(name).first;
}

bool Scanner::seek(std::string_view literal) {
  const std::size_t at = rest_.find(literal);
  if (at == std::string_view::npos) return false;
  rest_.remove_prefix(at + literal.size());
  return true;
}

std::string_view Scanner::until(std::string_view stops) {
  const std::string_view text = rest_.substr(0, rest_.find_first_of(stops));
  rest_.remove_prefix(text.size());
  return trimmed(text);
}

std::optional<std::uint64_t> Scanner::integer() {
  const std::string_view text = after_blanks();
  std::uint64_t value = 0;
  std::size_t length = 0;
  for (; length < text.size() && is_digit(text[length]); ++length) {
    if (length == kMostDigits) return std::nullopt;
    value = 10 * value + static_cast<std::uint64_t>(text[length] - '0');
  }
  if (length == 0) return std::nullopt;
  rest_ = text.substr(length);
  return value;
}

std::optional<double> Scanner::decimal() {
  const auto whole = integer();
  if (!whole) return std::nullopt;
  auto digits = static_cast<double>(*whole);
  if (rest_.size() < 2 || (rest_[0] != '.' && rest_[0] != ',') || !is_digit(rest_[1])) return digits;
  double scale = 1;
  for (rest_.remove_prefix(1); !rest_.empty() && is_digit(rest_[0]); rest_.remove_prefix(1)) {
    if (scale > 1e15) continue;
    digits = 10 * digits + (rest_[0] - '0');
    scale *= 10;
  }
  return digits / scale;
}

std::optional<Bytes> Scanner::size() {
  Scanner in = *this;
  const auto number = in.decimal();
  if (!number || in.rest_.empty()) return std::nullopt;
  const std::size_t power = std::string_view("BKMGT").find(in.rest_[0]);
  if (power == std::string_view::npos) return std::nullopt;
  const double bytes = *number * static_cast<double>(Bytes{1} << (10 * power));
  if (bytes > kLargestSize) return std::nullopt;
  rest_ = in.rest_.substr(1);
  return static_cast<Bytes>(bytes);
}

std::optional<double> Scanner::duration_ms() {
  constexpr std::array<std::pair<std::string_view, double>, 5> kUnits{
      {{"ms", 1}, {"ns", 1e-6}, {"seconds", 1e3}, {"secs", 1e3}, {"s", 1e3}}};
  Scanner in = *this;
  const auto number = in.decimal();
  if (!number) return std::nullopt;
  for (const auto& [unit, scale] : kUnits) {
    if (*number * scale > kLongestMs || !in.take(unit)) continue;
    *this = in;
    return *number * scale;
  }
  return std::nullopt;
}

std::optional<double> Scanner::date_s() {
  Scanner in = *this;
  std::array<unsigned, 5> parts{};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto part = in.integer();
    if (!part || *part > (i == 0 ? 9999 : 60) || !in.take(std::string_view("--T::").substr(i, 1))) {
      return std::nullopt;
    }
    parts[i] = static_cast<unsigned>(*part);
  }
  const auto& [year, month, day, hour, minute] = parts;
  const auto date =
      std::chrono::year(static_cast<int>(year)) / std::chrono::month(month) / std::chrono::day(day);
  const auto second = in.decimal();
  if (!date.ok() || !second || *second > 61) return std::nullopt;
  const auto days = static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
  double time = 86400 * days + 3600 * hour + 60 * minute + *second;
  if (const int sign = in.take("+") ? 1 : in.take("-") ? -1 : 0; sign != 0) {
    const auto zone = in.integer();
    if (!zone || *zone > 2400) return std::nullopt;
    const std::uint64_t minutes = *zone / 100 * 60 + *zone % 100;
    time -= sign * 60 * static_cast<double>(minutes);
  }
  *this = in;
  return time;
}

std::optional<Occupancy> Scanner::occupancy() {
  Scanner in = *this;
  const auto before = in.size();
  if (!before) return std::nullopt;
  in.parenthesized();
  if (!in.take("->") && !in.take("-\\u003e")) return std::nullopt;  // As Docker's JSON logs write it.
  const auto after = in.size();
  if (!after) return std::nullopt;
  const auto capacity = in.rest_.starts_with('(') ? in.parenthesized() : std::nullopt;
  *this = in;
  return Occupancy{{*before, *after}, capacity ? Scanner(*capacity).size() : std::nullopt};
}

std::optional<std::string_view> Scanner::parenthesized() {
  const std::string_view text = after_blanks();
  if (!text.starts_with('(')) return std::nullopt;
  int depth = 0;
  for (std::size_t i = 0; i < std::min(text.size(), kLongestRemark); ++i) {
    if (text[i] == '(') ++depth;
    if (text[i] != ')' || --depth > 0) continue;
    rest_ = text.substr(i + 1);
    return text.substr(1, i - 1);
  }
  return std::nullopt;
}

}  // namespace heapwright::gclog
