#pragma once

#include <string>
#include <string_view>

namespace heapwright {

bool is_utf8(std::string_view bytes);

/// `bytes` with U+FFFD in place of whatever is not UTF-8.
std::string to_utf8(std::string_view bytes);

/// What follows the UTF-8 byte order mark that `text` begins with, or else all of it.
std::string_view without_byte_order_mark(std::string_view text);

/// `text` with its control characters spelled out, so that a name cannot steer a terminal or break a line.
std::string printable(std::string_view text);

}  // namespace heapwright
