#include "heapwright/trace/text/stream.hpp"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <array>

#include "heapwright/base/error.hpp"
#include "heapwright/base/units.hpp"

namespace heapwright::trace::text {

/// A streaming compressor or decompressor.
class Codec {
 public:
  struct Step {
    std::size_t taken = 0;
    std::size_t made = 0;
    bool frame_ended = false;
    const char* error = nullptr;
  };

  Codec() = default;
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  virtual ~Codec() = default;

  /// `last` tells a compressor that no more input follows.
  virtual Step step(std::string_view input, std::span<char> output, bool last) = 0;
};

namespace {

constexpr std::size_t kPackedSize = 1 << 17;

enum Direction : std::uint8_t { kCompress, kDecompress };

class Gzip final : public Codec {
 public:
  explicit Gzip(Direction direction) : direction_(direction) {
    constexpr int kGzipWindow = 16 + MAX_WBITS;
    const int status = direction == kCompress ? deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, kGzipWindow,
                                                             8, Z_DEFAULT_STRATEGY)
                                              : inflateInit2(&stream_, kGzipWindow);
    if (status != Z_OK) throw std::bad_alloc();
  }
  ~Gzip() override { direction_ == kCompress ? deflateEnd(&stream_) : inflateEnd(&stream_); }

  Step step(std::string_view input, std::span<char> output, bool last) override {
    stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
    stream_.avail_in = static_cast<uInt>(input.size());
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = static_cast<uInt>(output.size());
    const int status = direction_ == kCompress ? deflate(&stream_, last ? Z_FINISH : Z_NO_FLUSH)
                                               : inflate(&stream_, Z_NO_FLUSH);
    Step done{input.size() - stream_.avail_in, output.size() - stream_.avail_out, status == Z_STREAM_END};
    if (done.frame_ended) {
      if (direction_ == kDecompress) inflateReset(&stream_);  // Another member may follow.
    } else if (status != Z_OK && status != Z_BUF_ERROR) {
      done.error = stream_.msg != nullptr ? stream_.msg : zError(status);
    }
    return done;
  }

 private:
  Direction direction_;
  z_stream stream_{};
};

class Zstd final : public Codec {
 public:
  explicit Zstd(Direction direction)
      : compressor_(direction == kCompress ? ZSTD_createCCtx() : nullptr),
        decompressor_(direction == kDecompress ? ZSTD_createDCtx() : nullptr) {
    if (compressor_ != nullptr) ZSTD_CCtx_setParameter(compressor_, ZSTD_c_checksumFlag, 1);
  }
  ~Zstd() override {
    ZSTD_freeCCtx(compressor_);
    ZSTD_freeDCtx(decompressor_);
  }

  Step step(std::string_view input, std::span<char> output, bool last) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{output.data(), output.size(), 0};
    const std::size_t left =
        compressor_ != nullptr
            ? ZSTD_compressStream2(compressor_, &out, &in, last ? ZSTD_e_end : ZSTD_e_continue)
            : ZSTD_decompressStream(decompressor_, &out, &in);
    return {in.pos, out.pos, left == 0, ZSTD_isError(left) != 0 ? ZSTD_getErrorName(left) : nullptr};
  }

 private:
  ZSTD_CCtx* compressor_;
  ZSTD_DCtx* decompressor_;
};

std::unique_ptr<Codec> make_codec(Compression compression, Direction direction) {
  if (compression == Compression::kGzip) return std::make_unique<Gzip>(direction);
  if (compression == Compression::kZstd) return std::make_unique<Zstd>(direction);
  return nullptr;
}

Compression compression_of(const File& file) {
  std::array<char, 4> bytes{};
  const std::string_view magic(bytes.data(), file.read_at(0, bytes));
  if (magic.starts_with("\x1f\x8b")) return Compression::kGzip;
  // The second is the skippable frame with which pzstd begins.
  return magic == "\x28\xb5\x2f\xfd" || magic == "\x50\x2a\x4d\x18" ? Compression::kZstd : Compression::kNone;
}

}  // namespace

InputStream::InputStream(File file)
    : file_(std::move(file)),
      size_(file_.size()),
      codec_(make_codec(compression_of(file_), kDecompress)),
      packed_(codec_ ? kPackedSize : 0, '\0') {}

InputStream::~InputStream() = default;

std::size_t InputStream::read(std::span<char> buffer) {
  std::size_t filled = 0;
  if (!codec_) {
    filled = file_.read(buffer);
    position_ += filled;
    return filled;
  }
  while (filled < buffer.size()) {
    if (unread_.empty()) unread_ = {packed_.data(), file_.read(packed_)};
    if (unread_.empty() && at_frame_end_) break;
    const Codec::Step step = codec_->step(unread_, buffer.subspan(filled), false);
    if (step.error != nullptr) {
      fail("{}: the compressed data is damaged near byte {}: {}", file_.name(), position_ + step.taken,
           step.error);
    }
    if (unread_.empty() && step.made == 0 && !step.frame_ended) {
      fail("{}: the compressed data is cut short at byte {}", file_.name(), position_);
    }
    at_frame_end_ = step.frame_ended;
    unread_.remove_prefix(step.taken);
    position_ += step.taken;
    filled += step.made;
  }
  idle_bytes_ += filled;
  return filled;
}

void InputStream::refuse_bomb(bool had_content) {
  constexpr Bytes kLongestIdle = 4 * kMiB;
  constexpr Bytes kMostExpansion = 300;
  if (had_content) {
    idle_since_ = position_;
    idle_bytes_ = 0;
  } else if (idle_bytes_ > std::max(kLongestIdle, kMostExpansion * (position_ - idle_since_))) {
    fail(
        "{}: from byte {}, it expands over {} times to over {} with nothing to read. If that is right, "
        "decompress it first",
        file_.name(), idle_since_, kMostExpansion, format_bytes(kLongestIdle));
  }
}

double InputStream::fraction() const {
  return size_ == 0 ? 1 : static_cast<double>(position_) / static_cast<double>(size_);
}

OutputStream::OutputStream(Output output, Compression compression)
    : output_(std::move(output)), codec_(make_codec(compression, kCompress)), packed_(kPackedSize, '\0') {}

OutputStream::~OutputStream() = default;

void OutputStream::write(std::string_view bytes, bool last) {
  if (!codec_) return output_(bytes);
  for (bool done = false; !done;) {
    const Codec::Step step = codec_->step(bytes, packed_, last);
    if (step.error != nullptr) fail("cannot compress: {}", step.error);
    bytes.remove_prefix(step.taken);
    output_({packed_.data(), step.made});
    done = last ? step.frame_ended : bytes.empty();
  }
}

}  // namespace heapwright::trace::text
