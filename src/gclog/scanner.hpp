#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "heapwright/gclog/log.hpp"

namespace heapwright::gclog {

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }
constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// A copy of the name, cut to 100 bytes, that lasts as long as the process.
std::string_view intern(std::string_view name);

/// "38M->18M(94M)".
struct Occupancy {
  Change used;
  std::optional<Bytes> capacity;
};

/// Reads a line from left to right. Each step skips blanks first, and takes nothing if it fails.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }

  bool take(std::string_view literal) {
    const std::string_view text = after_blanks();
    if (!text.starts_with(literal)) return false;
    rest_ = text.substr(literal.size());
    return true;
  }
  /// Moves past the next `literal`, wherever it is.
  bool seek(std::string_view literal);
  /// The text before the first of `stops`, or all of it.
  std::string_view until(std::string_view stops);

  std::optional<std::uint64_t> integer();
  /// With a point or a comma, since HotSpot follows the locale.
  std::optional<double> decimal();
  /// "512K", "7168.0K", "0.0B".
  std::optional<Bytes> size();
  /// "1.5ms", "0.2s", "0.012 secs", "120 ns".
  std::optional<double> duration_ms();
  /// "2024-01-01T10:00:00.100+0100", in seconds since 1970.
  std::optional<double> date_s();
  /// Also "38K(45K)->6K(45K)" and ZGC's "80M(8%)->40M(4%)".
  std::optional<Occupancy> occupancy();
  /// What is inside a pair of parentheses, which may nest: "(System.gc())".
  std::optional<std::string_view> parenthesized();

 private:
  [[nodiscard]] std::string_view after_blanks() const {
    std::string_view text = rest_;
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    return text;
  }

  std::string_view rest_;
};

}  // namespace heapwright::gclog
