#pragma once

#include <string>
#include <string_view>

namespace heapwright::trace::native {

/// One zstd frame, which states its content size.
std::string compress(std::string_view bytes);

/// Decompresses one such frame to the start of `buffer`, which only ever grows, and leaves at least `padding`
/// bytes after it. Returns the content's size. Throws `Malformed` if it is no frame, or holds more than
/// `limit`.
std::size_t decompress(std::string_view frame, std::size_t limit, std::string& buffer,
                       std::size_t padding = 0);

}  // namespace heapwright::trace::native
