#include "heapwright/emit/language.hpp"

#include <array>

#include "heapwright/base/error.hpp"
#include "heapwright/base/spelling.hpp"
#include "heapwright/emit/writing/text.hpp"

namespace heapwright::emit {

std::span<const Language* const> languages() {
  static const std::array kAll{
      &java_language(), &go_language(),     &csharp_language(),
      &js_language(),   &python_language(), &cpp_language(),
  };
  return kAll;
}

std::vector<std::string_view> language_names() {
  std::vector<std::string_view> names;
  for (const Language* language : languages()) names.push_back(language->name);
  return names;
}

std::vector<std::string> clean_variables(const Language& language) {
  std::vector<std::string> variables{"LC_ALL=C.UTF-8"};
  for_each_part(language.hints.settings, ' ', [&](std::string_view name) { variables.emplace_back(name); });
  return variables;
}

const Language& find_language(std::string_view name) {
  for (const Language* language : languages()) {
    if (language->name == name) return *language;
  }
  fail("{}", no_such("language", name, language_names()));
}

}  // namespace heapwright::emit
