#pragma once

// The outer layer of a `.hwt` file: its preamble, and checksummed chunks. docs/trace-format.md specifies it.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "heapwright/base/file.hpp"

namespace heapwright::trace::native {

inline constexpr std::string_view kMagic = "\x89HWT\r\n\x1a\n";
inline constexpr std::uint32_t kFormatVersion = 1;
/// The most that a chunk may hold, before or after decompression.
inline constexpr std::size_t kMaxChunkBytes = 64 << 20;

enum class ChunkKind : std::uint32_t { kHeader = 1, kDefinitions = 2, kEvents = 3, kEnding = 4 };

std::string preamble();
std::string frame(ChunkKind kind, std::string_view payload);

/// Thrown by the decoders of a chunk's payload. The reader adds the file and the place.
struct Malformed {
  std::string cause;
};

struct Chunk {
  ChunkKind kind;
  std::string_view payload;
};

class ChunkReader {
 public:
  /// Checks the preamble.
  explicit ChunkReader(File file);

  /// The next chunk, valid until the next call, or nothing if no whole chunk is left.
  std::optional<Chunk> next();

  /// Whether the file has no bytes after the last chunk returned.
  bool exhausted();

  /// The file and the last chunk returned, for a message.
  [[nodiscard]] std::string place() const;
  [[nodiscard]] const std::string& name() const { return file_.name(); }
  [[nodiscard]] double fraction() const;

 private:
  File file_;
  std::uint64_t size_;
  std::uint64_t number_ = 0;
  std::uint64_t start_ = 0;
  std::uint64_t end_ = 0;
  std::string buffer_;
};

}  // namespace heapwright::trace::native
