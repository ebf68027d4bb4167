#include "heapwright/mop/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "heapwright/base/text.hpp"
#include "heapwright/mop/syntax/letters.hpp"

namespace heapwright::mop {
namespace {

bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }

std::size_t count_characters(std::string_view text) { return std::ranges::count_if(text, starts_character); }

std::string for_terminal(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '\t', ' ');
  return printable(to_utf8(spaced));
}

}  // namespace

std::uint32_t primitive_size(std::uint32_t builtin) {
  constexpr std::array<std::uint32_t, kVoid> kSizes{0, 1, 1, 2, 2, 4, 4, 8, 8};
  return kSizes.at(builtin);
}

Program::Program() {
  for (const char* name :
       {"Object", "bool", "byte", "char", "short", "int", "float", "long", "double", "void", "null"}) {
    classes.push_back({.name = name});
  }
}

std::string Program::name_of(Type type) const {
  std::string name = classes[type.base].name;
  for (std::uint32_t pair = 0; pair < type.dimensions; ++pair) name += "[]";
  return name;
}

bool Program::is_subtype(Type sub, Type super) const {
  if (sub == super) return true;
  if (!sub.is_reference() || !super.is_reference()) return false;
  if (sub.base == kNull) return true;
  if (sub.dimensions != super.dimensions) return sub.dimensions > super.dimensions && super.base == kObject;
  if (sub.base < kBuiltinCount) return false;
  std::uint32_t ancestor = sub.base;
  while (ancestor != super.base && ancestor != kObject) ancestor = classes[ancestor].super;
  return ancestor == super.base;
}

std::vector<std::uint32_t> Program::instance_fields(std::uint32_t type) const {
  if (type < kBuiltinCount) return {};
  std::vector<std::uint32_t> all = instance_fields(classes[type].super);
  for (const std::uint32_t field : classes[type].fields) {
    if (!fields[field].is_static) all.push_back(field);
  }
  return all;
}

std::uint32_t Program::line_of(Offset at) const {
  return static_cast<std::uint32_t>(std::ranges::upper_bound(line_starts, at) - line_starts.begin());
}

std::string Program::place_of(Offset at) const {
  const std::uint32_t line = line_of(at);
  const Offset start = line_starts[line - 1];
  return fmt::format("{}:{}:{}", file, line,
                     count_characters(std::string_view(text).substr(start, at - start)) + 1);
}

std::string Program::diagnose(Offset at, const std::string& cause) const {
  constexpr Offset kReach = 100;  // A machine may have written the whole program on one line.
  const std::uint32_t line = line_of(at);
  const std::string_view source = text;
  Offset start = std::max(line_starts[line - 1], std::max(at, kReach) - kReach);
  while (start < at && !starts_character(source[start])) ++start;
  const std::string before = for_terminal(source.substr(start, at - start));
  const std::string_view rest = source.substr(at, kReach);
  return fmt::format("{}: {}\n{:5} | {}{}\n{:5} | {:{}}^", place_of(at), cause, line, before,
                     for_terminal(rest.substr(0, rest.find_first_of("\r\n"))), "", "",
                     syntax::terminal_width(before));
}

}  // namespace heapwright::mop
