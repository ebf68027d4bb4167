#pragma once

// The bytes of a text trace, which may be compressed.

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "heapwright/base/file.hpp"

namespace heapwright::trace::text {

enum class Compression : std::uint8_t { kNone, kGzip, kZstd };

class Codec;

/// Decompresses a file if its first bytes call for that.
class InputStream {
 public:
  explicit InputStream(File file);
  ~InputStream();

  /// Fills `buffer`, or as much of it as there is left. Returns the count.
  std::size_t read(std::span<char> buffer);
  [[nodiscard]] double fraction() const;
  /// Tells whether what was read since the last call had anything of use. A file may be of any length, so a
  /// decompression bomb is known by a long stretch that has nothing, and expands very much.
  void refuse_bomb(bool had_content);

 private:
  File file_;
  std::uint64_t size_;
  std::uint64_t position_ = 0;
  std::unique_ptr<Codec> codec_;
  std::string packed_;
  std::string_view unread_;  // Of `packed_`.
  bool at_frame_end_ = false;
  std::uint64_t idle_since_ = 0;  // A `position_`.
  std::uint64_t idle_bytes_ = 0;  // Decompressed since then.
};

class OutputStream {
 public:
  using Output = std::function<void(std::string_view)>;

  OutputStream(Output output, Compression compression);
  ~OutputStream();

  void write(std::string_view bytes, bool last);

 private:
  Output output_;
  std::unique_ptr<Codec> codec_;
  std::string packed_;
};

}  // namespace heapwright::trace::text
