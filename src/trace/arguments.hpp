#pragma once

#include <span>
#include <string>
#include <vector>

#include "heapwright/trace/header.hpp"

namespace heapwright::trace {

/// The value of the "arguments" property: the words with a space between them. Within a word, a space, a
/// control character, '%' and what is not UTF-8 are written as in a URL: "%20".
std::string encode_arguments(std::span<const std::string> words);

/// The recorded command, word for word. Empty if the trace does not have it.
std::vector<std::string> arguments_of(const Header& header);

}  // namespace heapwright::trace
