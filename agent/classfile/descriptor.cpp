#include "classfile/descriptor.hpp"

#include <array>

#include "classfile/bytes.hpp"

namespace heapwright::classfile {

Signature::Signature(std::string_view descriptor) {
  const auto malformed = [] { return Unrewritable("a method descriptor is malformed"); };
  if (!descriptor.starts_with('(')) throw malformed();
  for (descriptor.remove_prefix(1); !descriptor.starts_with(')');) {
    std::size_t last = descriptor.find_first_not_of('[');
    if (last != std::string_view::npos && descriptor[last] == 'L') last = descriptor.find(';', last);
    if (last == std::string_view::npos) throw malformed();
    parameter_slots += slots(parameters.emplace_back(descriptor.substr(0, last + 1)));
    descriptor.remove_prefix(last + 1);
  }
  result = descriptor.substr(1);
  if (result.empty()) throw malformed();
}

std::string binary_name(std::string_view internal_name) {
  std::string name(internal_name);
  for (char& letter : name) {
    if (letter == '/' || letter == '.') letter = letter == '/' ? '.' : '/';
  }
  return name;
}

std::string type_name(std::string_view type) {
  constexpr std::string_view kLetters = "ZBCSIJFDV";
  constexpr std::array kNames{"boolean", "byte", "char", "short", "int", "long", "float", "double", "void"};
  const std::size_t dimensions = type.find_first_not_of('[');
  const std::string_view element = type.substr(dimensions);
  std::string name = element[0] == 'L' ? binary_name(element.substr(1, element.size() - 2))
                                       : kNames.at(kLetters.find(element[0]));
  for (std::size_t dimension = 0; dimension < dimensions; ++dimension) name += "[]";
  return name;
}

}  // namespace heapwright::classfile
