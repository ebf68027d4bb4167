#pragma once

#include <algorithm>
#include <cctype>
#include <string>

#include "heapwright/base/text.hpp"

namespace heapwright {

/// For a command that is printed, to be pasted into a shell.
inline std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("+,-./:=@_").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char letter : printable(word)) quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return quoted + '\'';
}

}  // namespace heapwright
