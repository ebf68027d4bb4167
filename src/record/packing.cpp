#include "heapwright/record/packing.hpp"

#include <array>
#include <bit>
#include <cstring>

namespace heapwright::record {
namespace {

// A record is a byte with the lengths of its four words, then the words without their leading zero bytes. The
// subject and the value are differences from those in the last record of the same kind.

static_assert(std::endian::native == std::endian::little);
using Words = std::array<std::uint32_t, 4>;
constexpr std::array<std::uint8_t, 4> kLengths{0, 1, 2, 4};
constexpr Words kMasks{0, 0xff, 0xffff, 0xffffffff};

/// Null is common, so it stays zero and leaves the base as it was. Identities have 31 bits.
class Differences {
 public:
  std::uint32_t encode(std::uint32_t head, std::uint32_t word) {
    std::uint32_t& base = bases_[head % bases_.size()];
    const auto difference = static_cast<std::int32_t>(word - base);
    base = word == 0 ? base : word;
    return word == 0 ? 0 : (difference << 1 ^ difference >> 31) + 1U;
  }

  std::uint32_t decode(std::uint32_t head, std::uint32_t code) {
    std::uint32_t& base = bases_[head % bases_.size()];
    base += code == 0 ? 0 : (code - 1) >> 1 ^ -((code - 1) & 1);
    return code == 0 ? 0 : base;
  }

 private:
  std::array<std::uint32_t, 32> bases_{};
};

}  // namespace

void pack(std::span<const Record> records, Identity last_thread, std::string& out) {
  const std::size_t start = out.size() + sizeof(BlockHeader);
  out.resize(start + records.size() * (1 + sizeof(Record)));
  char* cursor = out.data() + start;
  Differences subjects;
  Differences values;
  for (const Record& record : records) {
    const auto [head, subject, value, number] = std::bit_cast<Words>(record);
    char* const tag = cursor++;
    const auto put = [&](std::uint32_t word) {
      const unsigned code = unsigned{word > 0} + unsigned{word > 0xff} + unsigned{word > 0xffff};
      std::memcpy(cursor, &word, sizeof word);
      cursor += kLengths[code];
      return code;
    };
    unsigned codes = put(head);
    codes |= put(subjects.encode(head, subject)) << 2;
    codes |= put(values.encode(head, value)) << 4;
    *tag = static_cast<char>(codes | put(number) << 6);
  }
  out.resize(cursor - out.data());
  const BlockHeader header{static_cast<std::uint32_t>(records.size()),
                           static_cast<std::uint32_t>(out.size() - start), last_thread};
  std::memcpy(out.data() + start - sizeof header, &header, sizeof header);
}

void unpack(const char* bytes, std::span<Record> records) {
  Differences subjects;
  Differences values;
  for (Record& record : records) {
    const auto codes = static_cast<std::uint8_t>(*bytes++);
    const auto take = [&](unsigned code) {
      std::uint32_t word = 0;
      std::memcpy(&word, bytes, sizeof word);
      bytes += kLengths[code % 4];
      return word & kMasks[code % 4];
    };
    const std::uint32_t head = take(codes);
    const std::uint32_t subject = subjects.decode(head, take(codes >> 2));
    const std::uint32_t value = values.decode(head, take(codes >> 4));
    record = {static_cast<Kind>(head), head >> 8, subject, value, take(codes >> 6)};
  }
}

}  // namespace heapwright::record
