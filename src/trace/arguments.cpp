#include "heapwright/trace/arguments.hpp"

#include <fmt/core.h>

#include <charconv>

#include "heapwright/base/text.hpp"

namespace heapwright::trace {

std::string encode_arguments(std::span<const std::string> words) {
  std::string text;
  for (const std::string& word : words) {
    if (&word != words.data()) text += ' ';
    const bool is_text = is_utf8(word);
    for (const unsigned char byte : word) {
      if (byte <= ' ' || byte == '%' || byte == 0x7f || (byte > 0x7f && !is_text)) {
        text += fmt::format("%{:02X}", byte);
      } else {
        text += static_cast<char>(byte);
      }
    }
  }
  return text;
}

std::vector<std::string> arguments_of(const Header& header) {
  const auto property = header.properties.find("arguments");
  if (property == header.properties.end()) return {};
  std::vector<std::string> words(1);
  for (std::string_view rest = property->second; !rest.empty(); rest.remove_prefix(1)) {
    unsigned char byte = 0;
    if (rest[0] == ' ') {
      words.emplace_back();
    } else if (rest[0] == '%' && rest.size() > 2 &&
               std::from_chars(rest.data() + 1, rest.data() + 3, byte, 16).ptr == rest.data() + 3) {
      words.back() += static_cast<char>(byte);
      rest.remove_prefix(2);
    } else {
      words.back() += rest[0];
    }
  }
  return words;
}

}  // namespace heapwright::trace
