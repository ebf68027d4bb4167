#include "heapwright/emit/syntax.hpp"

#include <cctype>

namespace heapwright::emit {
namespace {

std::string respelled_call(std::string_view prefix, LetterCase letter_case, std::string_view name,
                           std::string_view arguments) {
  std::string text;
  text.reserve(prefix.size() + name.size() + arguments.size() + 4);
  text += prefix;
  for (const char letter : name) {
    if (letter_case == LetterCase::kSnake && std::isupper(letter) != 0) {
      text += {'_', static_cast<char>(std::tolower(letter))};
    } else {
      text += letter;
    }
  }
  if (letter_case == LetterCase::kPascal) text[prefix.size()] = static_cast<char>(std::toupper(name.front()));
  text.append("(").append(arguments).append(")");
  return text;
}

}  // namespace

std::string Syntax::call_support(std::string_view name, std::string_view arguments) const {
  return respelled_call(support, letter_case, name, arguments);
}

std::string Syntax::call_driver(std::string_view name, std::string_view arguments) const {
  return respelled_call(driver, letter_case, name, arguments);
}

}  // namespace heapwright::emit
