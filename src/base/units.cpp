#include "heapwright/base/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "heapwright/base/error.hpp"
#include "heapwright/base/quantity.hpp"

namespace heapwright {
namespace {

constexpr double kLargestSize = 0x1p50;
constexpr double kLongestMilliseconds = 1e12;

[[noreturn]] void reject(std::string_view text, std::string_view expected) {
  fail("'{}' is not {}", text, expected);
}

}  // namespace

Quantity parse_quantity(std::string_view text, std::string_view expected) {
  std::string plain(text.substr(std::min(text.find_first_not_of(" \t"), text.size())));
  if (const auto comma = plain.find(','); comma != std::string::npos) {
    const auto end = std::min(plain.find_first_not_of("0123456789", comma + 1), plain.size());
    if (end - comma == 4) {
      fail("'{}' is ambiguous: the comma may mark thousands or decimals; leave it out or use a point", text);
    }
    plain[comma] = '.';
  }
  Quantity quantity;
  const auto [rest, error] =
      std::from_chars(plain.data(), plain.data() + plain.size(), quantity.number, std::chars_format::fixed);
  if (error != std::errc() || !std::isfinite(quantity.number) || quantity.number < 0) reject(text, expected);
  for (const char letter : std::string_view(rest)) {
    if (letter != ' ') quantity.unit += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return quantity;
}

Bytes Size::resolve(Bytes base) const {
  if (!relative()) return bytes;
  const double product = std::ceil(multiple * static_cast<double>(base));
  if (product > kLargestSize) fail("{}x of {} is over the limit of 1024 TB", multiple, format_bytes(base));
  return static_cast<Bytes>(product);
}

Size parse_size(std::string_view text) {
  constexpr std::string_view kExpected = "a size: write it as 4096, 512k, 64m, 1.5g or 2.5x";
  const auto [number, unit] = parse_quantity(text, kExpected);
  if (unit == "x" && number > 0) return {.multiple = number};

  double bytes = number;
  if (!unit.empty() && unit != "b") {
    const auto power = std::string_view("kmgt").find(unit[0]);
    const auto suffix = unit.substr(1);
    if (power == std::string_view::npos || (!suffix.empty() && suffix != "b" && suffix != "ib")) {
      reject(text, kExpected);
    }
    bytes = std::ldexp(number, 10 * static_cast<int>(power + 1));
  } else if (number != std::floor(number)) {
    reject(text, "a whole number of bytes: add a unit, as in 1.5g");
  }
  if (bytes < 1 || bytes > kLargestSize) reject(text, "a size between 1 byte and 1024 TB");
  return {.bytes = static_cast<Bytes>(bytes)};
}

Bytes parse_bytes(std::string_view text) {
  const Size size = parse_size(text);
  if (size.relative()) reject(text, "a size in bytes, such as 512k or 2g");
  return size.bytes;
}

std::uint64_t parse_count(std::string_view text, std::uint64_t least, std::uint64_t most) {
  std::string digits(text);
  std::erase(digits, ',');
  std::uint64_t count = 0;
  const auto error = std::from_chars(digits.data(), digits.data() + digits.size(), count).ec;
  const bool plain = text.find_first_not_of("0123456789") == std::string_view::npos;
  if (error != std::errc() || (!plain && text != format_count(count)) || count < least || count > most) {
    // A bound that is only the type's is named only to a number that passes it.
    if (most >= std::uint64_t{INT64_MAX} && count <= most && error != std::errc::result_out_of_range) {
      reject(text, fmt::format("a whole number from {} up", least));
    }
    reject(text, fmt::format("a whole number from {} to {}", least, format_count(most)));
  }
  return count;
}

std::chrono::milliseconds parse_duration(std::string_view text) {
  constexpr std::string_view kExpected = "a time: write it as 500ms, 30s, 5m or 1.5h";
  constexpr std::array<std::pair<std::string_view, double>, 6> kUnits{
      {{"ms", 1}, {"", 1e3}, {"s", 1e3}, {"m", 60e3}, {"min", 60e3}, {"h", 3600e3}}};
  const Quantity time = parse_quantity(text, kExpected);
  for (const auto& [unit, scale] : kUnits) {
    if (unit == time.unit && time.number * scale <= kLongestMilliseconds) {
      return std::chrono::milliseconds(static_cast<std::int64_t>(std::ceil(time.number * scale)));
    }
  }
  reject(text, kExpected);
}

std::string format_bytes(Bytes bytes) {
  if (bytes < kKiB) return fmt::format("{} B", bytes);
  constexpr std::array kUnits{"KB", "MB", "GB", "TB", "PB", "EB"};
  double scaled = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; scaled >= 1023.5; ++unit) scaled /= 1024;
  const int decimals = static_cast<int>(scaled < 99.95) + static_cast<int>(scaled < 9.995);
  return fmt::format("{:.{}f} {}", scaled, decimals, kUnits.at(unit));
}

std::string format_count(std::uint64_t count) { return fmt::to_string(fmt::group_digits(count)); }

}  // namespace heapwright
