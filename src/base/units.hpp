#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace heapwright {

using Bytes = std::uint64_t;

inline constexpr Bytes kKiB = 1024;
inline constexpr Bytes kMiB = 1024 * kKiB;
inline constexpr Bytes kGiB = 1024 * kMiB;

/// A size as users write it: in bytes, or as a multiple of a base that is known only later ("2.5x").
struct Size {
  Bytes bytes = 0;
  double multiple = 0;

  [[nodiscard]] bool relative() const { return multiple > 0; }
  [[nodiscard]] Bytes resolve(Bytes base) const;
};

/// Reads "4096", "512k", "64MB", "1.5g" (powers of 1024) or "2.5x". Sizes are positive and at most 1024 TB.
Size parse_size(std::string_view text);

/// The same, where a multiple has no meaning.
Bytes parse_bytes(std::string_view text);

/// Reads a whole number, such as "5000000" or "5,000,000", from `least` to `most`.
std::uint64_t parse_count(std::string_view text, std::uint64_t least = 0, std::uint64_t most = UINT64_MAX);

/// Reads "500ms", "30s", "5m" or "1.5h". A bare number is seconds.
std::chrono::milliseconds parse_duration(std::string_view text);

/// "512 B", "1.50 KB", "64.0 MB": powers of 1024, to three figures.
std::string format_bytes(Bytes bytes);

/// "1,234,567".
std::string format_count(std::uint64_t count);

}  // namespace heapwright
