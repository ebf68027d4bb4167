#include "heapwright/emit/writing/text.hpp"

#include <algorithm>

namespace heapwright::emit {

std::string fill(std::string_view pattern, std::initializer_list<std::string_view> values) {
  // Patterns are short, so walking one twice is quicker than searching it and appending.
  const auto value_at = [&](std::size_t digit) { return std::data(values)[pattern[digit] - '0']; };
  std::size_t size = 0;
  for (std::size_t at = 0; at < pattern.size(); ++at) size += pattern[at] == '$' ? value_at(++at).size() : 1;
  std::string text(size + 2, '\0');  // With room for the end of a line.
  char* out = text.data();
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != '$') {
      *out++ = pattern[at];
    } else {
      const std::string_view value = value_at(++at);
      out = std::copy(value.begin(), value.end(), out);
    }
  }
  text.resize(size);
  return text;
}

void append_indented(std::string& text, std::string_view lines, std::string_view indent) {
  while (!lines.empty()) {
    const std::size_t length = std::min(lines.find('\n'), lines.size() - 1) + 1;
    if (lines.front() != '\n') text += indent;
    text += lines.substr(0, length);
    lines.remove_prefix(length);
  }
}

void append_item(std::string& list, std::string_view item) {
  if (!list.empty()) list += ", ";
  list += item;
}

std::string_view text_between(std::string_view text, std::string_view before, std::string_view after) {
  const std::size_t start = text.find(before);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + before.size());
  return text.substr(0, text.find(after));
}

}  // namespace heapwright::emit
