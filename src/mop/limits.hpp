#pragma once

#include <cstdint>

// docs/mop.md states these. They are low enough for every target language to take any valid program.
namespace heapwright::mop {

inline constexpr std::uint64_t kMaxSourceBytes = 64 << 20;
inline constexpr std::uint32_t kMaxNameLength = 1000;
inline constexpr std::uint32_t kMaxBlockDepth = 64;
inline constexpr std::uint32_t kMaxExpressionDepth = 128;
inline constexpr std::uint32_t kMaxInheritanceDepth = 64;
inline constexpr std::uint32_t kMaxDimensions = 32;
inline constexpr std::uint32_t kMaxArguments = 100;
inline constexpr std::uint32_t kMaxFields = 4096;            ///< Of a class, with those that it inherits.
inline constexpr std::uint32_t kMaxFieldsInAll = 2'000'000;  ///< The same, summed over the classes.

// Found only by running.
inline constexpr std::uint32_t kMaxCallDepth = 10'000;
inline constexpr std::uint32_t kMaxLiveThreads = 10'000;
inline constexpr std::uint64_t kMaxStackBytes = 1 << 30;    ///< Of all threads, at 8 bytes a local.
inline constexpr std::uint64_t kMaxHeapBytes = 4ULL << 30;  ///< Live, in the interpreter's own layout.

}  // namespace heapwright::mop
