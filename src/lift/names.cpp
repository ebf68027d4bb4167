#include "heapwright/lift/names.hpp"

#include <algorithm>
#include <cctype>

namespace heapwright::lift {
namespace {

constexpr std::size_t kLongestName = 80;

/// MOP takes these in any letter case.
constexpr std::string_view kKeywords =
    " class extends param table null return static weak use spawn event join checkpoint loop if else"
    " newinstance newarray cast rand work copy signal await ";
constexpr std::string_view kOwnWords =
    " Object bool byte char short int float long double void main me rounds copies round run reset thread "
    "play"
    " apply script steps start at turn step operation operand operands slot give take root set_root HandOver"
    " Roots make flash settle schedule lengths holds wheel recent spine ";

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_reserved(const std::string& name) {
  // Locals are a small letter and a number.
  if (std::islower(name[0]) != 0 && std::all_of(name.begin() + 1, name.end(), is_digit)) return true;
  std::string word = ' ' + name + ' ';
  if (kOwnWords.find(word) != std::string_view::npos) return true;
  for (char& letter : word) letter = static_cast<char>(std::tolower(letter));
  return kKeywords.find(word) != std::string_view::npos;
}

}  // namespace

std::string Names::claim(std::string_view wish) {
  std::string stem;
  for (const char letter : wish.substr(0, kLongestName)) {
    if (letter == '<' || letter == '>') continue;
    const bool is_plain = letter == '$' || std::isalnum(static_cast<unsigned char>(letter)) != 0;
    stem += is_plain ? letter : '_';
  }
  // The parts of a dispatcher are such as "apply$3".
  if (stem.empty() || is_digit(stem[0]) || stem.starts_with("apply$") || stem.starts_with("thread$") ||
      stem.starts_with("make$"))
    stem.insert(0, 1, '_');
  if (is_reserved(stem)) stem += '_';
  std::string name = stem;
  while (!taken_.emplace(name, 1).second) {
    name = stem + (stem.back() == '_' ? "" : "_") + std::to_string(++taken_[stem]);
  }
  return name;
}

std::string_view short_class_name(std::string_view name) {
  name = name.substr(0, std::min(name.find('/'), name.find(".0x")));  // The address of a hidden class.
  return name.substr(name.rfind('.') + 1);
}

std::string_view short_method_name(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  return dot == std::string_view::npos || dot == 0 ? name : name.substr(name.rfind('.', dot - 1) + 1);
}

}  // namespace heapwright::lift
