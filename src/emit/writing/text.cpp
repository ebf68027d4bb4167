#include "heapwright/emit/writing/text.hpp"

namespace heapwright::emit {

std::string fill(std::string_view pattern, std::initializer_list<std::string_view> values) {
  std::size_t room = pattern.size();
  for (const std::string_view value : values) room += value.size();
  std::string text;
  text.reserve(room);
  for (std::size_t mark = 0; (mark = pattern.find('$')) != std::string_view::npos;) {
    text += pattern.substr(0, mark);
    text += std::data(values)[pattern[mark + 1] - '0'];
    pattern.remove_prefix(mark + 2);
  }
  text += pattern;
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
