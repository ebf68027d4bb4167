#include "heapwright/trace/native/compression.hpp"

#include <zstd.h>

#include <memory>

#include "heapwright/base/error.hpp"
#include "heapwright/trace/native/framing.hpp"

namespace heapwright::trace::native {

std::string compress(std::string_view bytes) {
  constexpr int kLevel = 1;
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  std::string out(ZSTD_compressBound(bytes.size()), '\0');
  const auto size =
      ZSTD_compressCCtx(context.get(), out.data(), out.size(), bytes.data(), bytes.size(), kLevel);
  if (ZSTD_isError(size) != 0) fail("cannot compress: {}", ZSTD_getErrorName(size));
  out.resize(size);
  return out;
}

std::size_t decompress(std::string_view frame, std::size_t limit, std::string& buffer, std::size_t padding) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > limit) throw Malformed{"compressed data states no size, or one over the limit"};
  if (buffer.size() < size + padding) buffer.resize(size + padding);
  const auto result = ZSTD_decompressDCtx(context.get(), buffer.data(), size, frame.data(), frame.size());
  if (result != size) throw Malformed{fmt::format("cannot decompress: {}", ZSTD_getErrorName(result))};
  return size;
}

}  // namespace heapwright::trace::native
