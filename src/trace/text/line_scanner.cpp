#include "heapwright/trace/text/line_scanner.hpp"

#include <simde/x86/sse2.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>

namespace heapwright::trace::text {
namespace {

using Vector = simde__m128i;

constexpr std::size_t kMostDigits = 8;
constexpr std::size_t kRunLines = 256;

Vector load(const void* bytes) { return simde_mm_loadu_si128(static_cast<const Vector*>(bytes)); }

/// A bit for each byte that is the same in both.
std::uint64_t matches(Vector a, Vector b) {
  return static_cast<std::uint32_t>(simde_mm_movemask_epi8(simde_mm_cmpeq_epi8(a, b)));
}

/// Notes where the lines after the first of `text` start, for about `kRunLines` lines. Returns how many.
std::size_t find_lines(std::string_view text, std::uint32_t* starts) {
  const Vector line_feeds = simde_mm_set1_epi8('\n');
  std::size_t count = 0;
  for (std::uint32_t offset = 0; offset < text.size() && count < kRunLines; offset += 64) {
    const auto part = [&](unsigned byte) {
      return matches(load(text.data() + offset + byte), line_feeds) << byte;
    };
    std::uint64_t ends = part(0) | part(16) | part(32) | part(48);
    if (text.size() - offset < 64) ends &= (std::uint64_t{1} << (text.size() - offset)) - 1;
    do {  // Four at a time, whether they are there or not, so that the branch is predictable.
#pragma GCC unroll 4
      for (int step = 0; step < 4; ++step) {
        starts[count] =
            offset + 1 + static_cast<std::uint32_t>(std::countr_zero(ends | std::uint64_t{1} << 63));
        count += ends != 0 ? 1 : 0;
        ends &= ends - 1;
      }
    } while (ends != 0);
  }
  return count;
}

}  // namespace

struct LineScanner::Shape {
  Vector first;
  Vector second;
  Vector third;

  [[gnu::always_inline]] Shape(const char* line, std::size_t length) {
    static constexpr auto kOnesThenZeros = [] {
      std::array<std::uint8_t, 2 * kShapeSize> bytes{};
      std::fill_n(bytes.begin(), kShapeSize, 0xff);
      return bytes;
    }();
    const auto part = [&](std::size_t offset) {
      const Vector letters = load(line + offset);
      const Vector values = simde_mm_sub_epi8(letters, simde_mm_set1_epi8('0'));
      const Vector is_digit = simde_mm_cmpeq_epi8(simde_mm_min_epu8(values, simde_mm_set1_epi8(9)), values);
      return simde_mm_sub_epi8(letters, values & is_digit) &
             load(&kOnesThenZeros[kShapeSize - length + offset]);
    };
    first = part(0);
    second = part(16);
    third = part(32);
  }

  [[nodiscard]] std::uint64_t hash() const {
    const Vector sum =
        simde_mm_add_epi32(first, simde_mm_slli_epi64(second, 3)) ^ simde_mm_srli_epi64(third, 2);
    const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(sum);
    return (low + std::rotl(high, 13)) * 0x9e3779b97f4a7c15;
  }

  [[nodiscard]] bool is(const char* bytes) const {
    const Vector difference =
        (first ^ load(bytes)) | (second ^ load(bytes + 16)) | (third ^ load(bytes + 32));
    return matches(difference, simde_mm_setzero_si128()) == 0xffff;
  }
};

[[gnu::always_inline]] inline std::uint16_t& LineScanner::entry_of(const Shape& shape) {
  std::size_t place = shape.hash() >> (64 - kIndexBits);
  while (!shape.is(recipes_[index_[place]].shape.data()) && index_[place] != 0)
    place = (place + 1) % (1 << kIndexBits);
  return index_[place];
}

/// Converts all the numbers at once: pairs of digits, then fours, then eights.
[[gnu::always_inline]] inline void LineScanner::follow(const Recipe& recipe, const char* line, Draft& draft) {
  const auto fours = [&](std::size_t member) {
    const auto word = [&](std::size_t index) {
      return simde_mm_loadu_si64(line + recipe.ends[index] - kMostDigits);
    };
    const Vector digits =
        simde_mm_unpacklo_epi64(word(member), word(member + 1)) & load(&recipe.masks[member]);
    const Vector pairs =
        simde_mm_srli_epi16(simde_mm_mullo_epi16(digits, simde_mm_set1_epi16(10 << 8 | 1)), 8);
    return simde_mm_madd_epi16(pairs, simde_mm_set1_epi32(1 << 16 | 100));
  };
  const auto eights = [](Vector a, Vector b) {
    return simde_mm_madd_epi16(simde_mm_packs_epi32(a, b), simde_mm_set1_epi32(1 << 16 | 10000));
  };
  const Vector zero = simde_mm_setzero_si128();
  const Vector wide = simde_mm_unpacklo_epi32(eights(fours(Line::kObject), zero), zero);
  Vector narrow = eights(fours(Line::kFlags), fours(Line::kPlace));
  const Vector flag = simde_mm_cmpgt_epi32(narrow, zero) & simde_mm_setr_epi32(kVolatile << 8, 0, 0, 0);
  narrow = simde_mm_add_epi32((narrow & simde_mm_setr_epi32(0, -1, -1, -1)) | flag, load(&recipe.zeros));

  static_assert(offsetof(Draft, flags) == 1 && offsetof(Draft, object) == sizeof(Vector));
  simde_mm_storeu_si128(&draft, narrow);
  simde_mm_storeu_si128(&draft.object, wide);
}

[[gnu::noinline]] Draft LineScanner::learn(std::string_view line) {
  const Line parsed = parse_line(line.substr(0, line.size() - 1));
  if (parsed.unknown != 0) unknown_.set(static_cast<std::size_t>(parsed.unknown));
  const Draft& draft = parsed.draft;
  if (line.size() > kShapeSize || parsed.longest_number > kMostDigits || recipes_.size() == kMaxShapes)
    return draft;

  const Shape shape(line.data(), line.size());
  std::uint16_t& entry = entry_of(shape);
  if (entry != 0) return draft;
  entry = static_cast<std::uint16_t>(recipes_.size());
  Recipe& recipe = recipes_.emplace_back();
  recipe.zeros = {
      .op = draft.op, .by_index = draft.by_index, .thread = draft.thread != 0, .type = draft.type != 0};
  std::memcpy(recipe.shape.data(), &shape, kShapeSize);
  for (std::size_t member = 0; member < Line::kMemberCount; ++member) {
    const auto [end, count] = parsed.digits[member];
    recipe.ends[member] = static_cast<std::uint8_t>(end);
    if (count > 0) recipe.masks[member] = 0x0f0f0f0f0f0f0f0fU << (64 - 8 * count);
  }
  return draft;
}

// Three short loops over a run of lines let the processor work on many lines at once, which one long loop
// does not.
void LineScanner::scan(std::string_view text, std::vector<Draft>& drafts, std::size_t& count) {
  if (recipes_.size() == kMaxShapes) {
    recipes_.resize(1);
    std::ranges::fill(index_, 0);
  }
  std::array<std::uint32_t, kRunLines + 72> starts{};
  std::array<std::uint16_t, kRunLines + 72> found{};
  for (count = 0; !text.empty();) {
    const std::size_t lines = find_lines(text, &starts[1]);
    for (std::size_t line = 0; line < lines; ++line) {
      const std::size_t length = starts[line + 1] - starts[line];
      found[line] = length > kShapeSize ? 0 : entry_of(Shape(&text[starts[line]], length));
    }
    const std::size_t before = count;
    if (drafts.size() < before + lines) drafts.resize(before + lines);
    Draft* const run = &drafts[before];
    for (std::size_t line = 0; line < lines; ++line) {
      if (found[line] != 0) [[likely]] {
        follow(recipes_[found[line]], &text[starts[line]], run[line]);
      } else {
        count = before + line;
        run[line] = learn(text.substr(starts[line], starts[line + 1] - starts[line]));
      }
    }
    count = before + lines;
    text.remove_prefix(starts[lines]);
  }
}

}  // namespace heapwright::trace::text
