#include "heapwright/trace/native/framing.hpp"

#include <xxhash.h>

#include <array>
#include <bit>
#include <cstring>

#include "heapwright/base/error.hpp"

namespace heapwright::trace::native {
namespace {

static_assert(std::endian::native == std::endian::little, "integers are copied to and from the file");

/// It has a checksum of its own, so that a damaged length is not taken for a file that was cut short.
struct ChunkHead {
  ChunkKind kind;
  std::uint32_t length;
  std::uint64_t payload_hash;
  std::uint64_t head_hash;

  [[nodiscard]] std::uint64_t hash() const { return XXH3_64bits(this, offsetof(ChunkHead, head_hash)); }
};

template <typename T>
void put(std::string& out, const T& value) {
  out.append(std::bit_cast<std::array<char, sizeof(T)>>(value).data(), sizeof(T));
}

template <typename T>
std::optional<T> take(File& file) {
  std::array<char, sizeof(T)> bytes{};
  if (file.read(bytes) < bytes.size()) return std::nullopt;
  return std::bit_cast<T>(bytes);
}

}  // namespace

std::string preamble() {
  std::string out(kMagic);
  put(out, kFormatVersion);
  return out;
}

std::string frame(ChunkKind kind, std::string_view payload) {
  if (payload.size() > kMaxChunkBytes) fail("a chunk of {} bytes is too large for a trace", payload.size());
  ChunkHead head{kind, static_cast<std::uint32_t>(payload.size()),
                 XXH3_64bits(payload.data(), payload.size())};
  head.head_hash = head.hash();
  std::string out;
  put(out, head);
  out += payload;
  put(out, head.length);  // Repeated, for readers that go backwards.
  return out;
}

ChunkReader::ChunkReader(File file) : file_(std::move(file)), size_(file_.size()), end_(preamble().size()) {
  std::string magic(kMagic.size(), '\0');
  magic.resize(file_.read(magic));
  if (magic.empty()) fail("{}: the file is empty", name());
  if (!kMagic.starts_with(magic)) fail("{}: not a heapwright trace: its first bytes are wrong", name());
  const auto version = take<std::uint32_t>(file_);
  if (!version) fail("{}: the file is cut short before the end of its header", name());
  if (*version == 0) fail("{}: the format version at byte {} is damaged", name(), kMagic.size());
  if (*version > kFormatVersion) {
    fail(
        "{}: the trace has format version {}, and this heapwright reads up to version {}: use a newer "
        "release",
        name(), *version, kFormatVersion);
  }
}

std::optional<Chunk> ChunkReader::next() {
  const auto head = take<ChunkHead>(file_);
  if (!head) return std::nullopt;
  ++number_;
  start_ = end_;
  if (head->head_hash != head->hash()) fail("{} is damaged: the checksum of its head is wrong", place());
  if (head->length > kMaxChunkBytes) fail("{} is over the limit of {} bytes", place(), kMaxChunkBytes);
  buffer_.resize(head->length + sizeof(head->length));
  if (file_.read(buffer_) < buffer_.size()) return std::nullopt;
  if (XXH3_64bits(buffer_.data(), head->length) != head->payload_hash ||
      std::memcmp(&buffer_[head->length], &head->length, sizeof(head->length)) != 0) {
    fail("{} is damaged: its checksum is wrong", place());
  }
  end_ += sizeof(ChunkHead) + buffer_.size();
  return Chunk{head->kind, std::string_view(buffer_).substr(0, head->length)};
}

bool ChunkReader::exhausted() { return !take<char>(file_); }

std::string ChunkReader::place() const {
  return fmt::format("{}: chunk {} at byte {}", name(), number_, start_);
}

double ChunkReader::fraction() const {
  return size_ == 0 ? 0 : static_cast<double>(end_) / static_cast<double>(size_);
}

}  // namespace heapwright::trace::native
