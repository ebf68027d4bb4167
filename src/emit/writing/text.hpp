#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace heapwright::emit {

/// `pattern` with $0, $1... replaced by the values. Unlike fmt, it leaves braces alone.
std::string fill(std::string_view pattern, std::initializer_list<std::string_view> values);

/// Appends the lines, with `indent` before each that is not empty.
void append_indented(std::string& text, std::string_view lines, std::string_view indent);

/// Appends an item to a list that commas separate.
void append_item(std::string& list, std::string_view item);

/// What stands after the first `before`, up to the next `after` or the end. Empty if there is no `before`.
std::string_view text_between(std::string_view text, std::string_view before, std::string_view after);

/// Calls `visit` with each part of `text` that is not empty.
template <typename Visit>
void for_each_part(std::string_view text, char separator, Visit&& visit) {
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find(separator));
    if (!part.empty()) visit(part);
    text.remove_prefix(std::min(text.size(), part.size() + 1));
  }
}

}  // namespace heapwright::emit
