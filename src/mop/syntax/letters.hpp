#pragma once

#include <string_view>

// What Unicode says of a character, from the C library's tables, whatever the user's locale.
namespace heapwright::mop::syntax {

/// A letter or a digit of any script, or a mark that combines with one.
bool is_letter(char32_t point);

/// How many columns of a terminal valid UTF-8 takes.
std::size_t terminal_width(std::string_view text);

}  // namespace heapwright::mop::syntax
