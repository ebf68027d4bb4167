#pragma once

#include <cstdint>

// What every language must compute alike. It takes only 32-bit multiplications, which JavaScript has.
namespace heapwright::mop {

inline constexpr std::uint32_t kGolden = 0x9e3779b9;

/// The 32-bit finaliser of MurmurHash3.
constexpr std::uint32_t mix(std::uint32_t bits) {
  bits = (bits ^ (bits >> 16)) * 0x85ebca6b;
  bits = (bits ^ (bits >> 13)) * 0xc2b2ae35;
  return bits ^ (bits >> 16);
}

/// `rand(a, n)`, for n > 0: a 53-bit hash of `a`, modulo `n`.
constexpr std::int64_t rand_below(std::int64_t a, std::int64_t n) {
  const auto high = static_cast<std::uint32_t>(static_cast<std::uint64_t>(a) >> 32);
  const std::uint32_t first = mix(static_cast<std::uint32_t>(a) ^ mix(high + kGolden));
  const std::uint32_t second = mix(first + kGolden) >> 11;
  return ((std::int64_t{second} << 32) + first) % n;
}

}  // namespace heapwright::mop
