#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "heapwright/sim/listener.hpp"

namespace heapwright::sim {

struct CacheShape {
  Bytes size = 0;
  std::uint32_t ways = 0;

  bool operator==(const CacheShape&) const = default;
};

struct CacheOptions {
  std::vector<CacheShape> levels{{32 * kKiB, 8}, {kMiB, 16}, {32 * kMiB, 16}};  ///< Nearest first.
  Bytes line_size = 64;
};

/// Reads "32k:8,1m:16": the size and ways of each level.
std::vector<CacheShape> parse_cache_levels(std::string_view text);

/// In cache lines.
struct CacheCounts {
  std::uint64_t accesses = 0;
  std::uint64_t misses = 0;

  [[nodiscard]] double miss_rate() const {
    return accesses == 0 ? 0 : static_cast<double>(misses) / static_cast<double>(accesses);
  }
  bool operator==(const CacheCounts&) const = default;
};

struct CacheLevelResult {
  CacheShape shape;
  CacheCounts program;
  CacheCounts collector;
};

struct CacheResult {
  Bytes line_size = 0;
  std::vector<CacheLevelResult> levels;
  /// The trace's. Unless it is zero, repeated accesses are missing, and the program's miss rates are too
  /// high.
  Bytes merge_span = 0;
};

/// A hierarchy of set-associative caches that all threads and the collector share. Each replaces its least
/// recently used line, allocates on writes as on reads, and sees only the misses of the one before it.
class CacheModel final : public Listener {
 public:
  /// Refuses an impossible cache.
  explicit CacheModel(const CacheOptions& options);

  [[nodiscard]] Interests interests() const override { return {.touches = true}; }
  /// Refuses a trace without the program's accesses.
  void on_start(const Heap& heap, Address address_limit) override;
  void on_touch(const Touch& touch) override;

  [[nodiscard]] const CacheResult& result() const { return result_; }

 private:
  class Cache {
   public:
    Cache(std::uint64_t sets, std::uint32_t ways);

    /// Returns whether the line was there. It is afterwards.
    bool access(std::uint64_t line);

   private:
    std::uint64_t sets_;
    std::uint32_t ways_;
    std::vector<std::uint64_t> lines_;  // Set by set, the most recently used first.
  };

  void access(std::uint64_t first_line, std::uint64_t end_line, CacheCounts CacheLevelResult::*actor);

  CacheResult result_;
  std::vector<Cache> caches_;
  int line_shift_;
  std::uint64_t total_lines_ = 0;
};

}  // namespace heapwright::sim
