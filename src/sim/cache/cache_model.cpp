#include "heapwright/sim/cache/cache_model.hpp"

#include <bit>
#include <span>
#include <utility>

#include "heapwright/base/error.hpp"
#include "heapwright/sim/heap.hpp"

namespace heapwright::sim {
namespace {

constexpr std::size_t kMaxLevels = 8;
constexpr std::uint32_t kMaxWays = 1024;
constexpr std::uint64_t kMaxLines = 1 << 24;
constexpr Bytes kMaxLineSize = kGiB;
constexpr std::uint64_t kNoLine = UINT64_MAX;

std::uint64_t sets_of(const CacheShape& shape, Bytes line_size) {
  const Bytes set_size = shape.ways * line_size;
  if (set_size == 0 || shape.size == 0 || shape.size % set_size != 0) {
    fail("a cache of {} bytes is not a whole number of sets, with {} ways of {} bytes", shape.size,
         shape.ways, line_size);
  }
  if (shape.size / line_size > kMaxLines) {
    fail("a cache of {} has more than the limit of {} lines", format_bytes(shape.size),
         format_count(kMaxLines));
  }
  return shape.size / set_size;
}

}  // namespace

std::vector<CacheShape> parse_cache_levels(std::string_view text) {
  std::vector<CacheShape> levels;
  for (std::size_t start = 0; start <= text.size();) {
    const std::string_view level = text.substr(start, text.find(',', start) - start);
    const std::size_t colon = level.find(':');
    if (colon == std::string_view::npos)
      fail("'{}' is not SIZE:WAYS: write the levels as 32k:8,1m:16", level);
    levels.push_back({parse_bytes(level.substr(0, colon)),
                      static_cast<std::uint32_t>(parse_count(level.substr(colon + 1), 1, kMaxWays))});
    start += level.size() + 1;
  }
  if (levels.size() > kMaxLevels) fail("there can be at most {} levels", kMaxLevels);
  return levels;
}

CacheModel::Cache::Cache(std::uint64_t sets, std::uint32_t ways)
    : sets_(sets), ways_(ways), lines_(sets * ways, kNoLine) {}

inline bool CacheModel::Cache::access(std::uint64_t line) {
  const std::uint64_t set = (sets_ & (sets_ - 1)) == 0 ? line & (sets_ - 1) : line % sets_;
  std::uint64_t displaced = line;
  for (std::uint64_t& way : std::span(lines_).subspan(set * ways_, ways_)) {
    std::swap(way, displaced);
    if (displaced == line) return true;
  }
  return false;
}

CacheModel::CacheModel(const CacheOptions& options)
    : result_{.line_size = options.line_size}, line_shift_(std::countr_zero(options.line_size)) {
  if (!std::has_single_bit(options.line_size) || options.line_size > kMaxLineSize) {
    fail("a cache line of {} bytes is not a power of two up to {}", options.line_size,
         format_bytes(kMaxLineSize));
  }
  for (const CacheShape& shape : options.levels) {
    caches_.emplace_back(sets_of(shape, options.line_size), shape.ways);
    result_.levels.push_back({shape});
    total_lines_ += shape.size / options.line_size;
  }
}

void CacheModel::on_start(const Heap& heap, Address /*address_limit*/) {
  result_.merge_span = heap.header().merge_span;
  if (!heap.header().has(trace::kHasUses)) {
    fail("the cache model needs the program's accesses, which this trace lacks: record without --no-uses");
  }
}

inline void CacheModel::access(std::uint64_t first_line, std::uint64_t end_line,
                               CacheCounts CacheLevelResult::*actor) {
  for (std::uint64_t line = first_line; line < end_line; ++line) {
    for (std::size_t level = 0; level < caches_.size(); ++level) {
      CacheCounts& counts = result_.levels[level].*actor;
      ++counts.accesses;
      if (caches_[level].access(line)) break;
      ++counts.misses;
    }
  }
}

void CacheModel::on_touch(const Touch& touch) {
  const auto actor =
      touch.actor == Actor::kProgram ? &CacheLevelResult::program : &CacheLevelResult::collector;
  std::uint64_t first = touch.address >> line_shift_;
  const std::uint64_t end = ((touch.address + touch.size - 1) >> line_shift_) + 1;
  // Once a huge object has flushed every level, it can only miss, and only its end will be left in them.
  if (end - first > 2 * total_lines_) {
    access(first, first + total_lines_, actor);
    const std::uint64_t middle = end - first - 2 * total_lines_;
    for (CacheLevelResult& level : result_.levels) {
      (level.*actor).accesses += middle;
      (level.*actor).misses += middle;
    }
    first = end - total_lines_;
  }
  access(first, end, actor);
}

}  // namespace heapwright::sim
