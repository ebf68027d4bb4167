#pragma once

#include <string>
#include <string_view>

namespace heapwright {

bool is_utf8(std::string_view bytes);

/// `bytes` with U+FFFD in place of whatever is not UTF-8.
std::string to_utf8(std::string_view bytes);

/// `text` with its control characters spelled out, so that a name cannot steer a terminal or break a line.
std::string printable(std::string_view text);

}  // namespace heapwright
