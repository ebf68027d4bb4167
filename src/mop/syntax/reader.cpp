#include "heapwright/mop/syntax/reader.hpp"

#include <algorithm>
#include <charconv>

#include "heapwright/base/spelling.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/mop/limits.hpp"

namespace heapwright::mop::syntax {

bool Reader::spells(std::string_view keyword, std::size_t ahead) const {
  return peek(ahead).length == keyword.size() &&
         std::ranges::equal(text(ahead), keyword, [](char a, char b) { return (a | 0x20) == (b | 0x20); });
}

bool Reader::accept_builtin(std::string_view keyword) {
  if (!is('(', 1) || !is_keyword(keyword, methods)) return false;
  position += 2;
  return true;
}

bool Reader::accept(char symbol) {
  const bool found = is(symbol);
  position += found ? 1 : 0;
  return found;
}

void Reader::expect(char symbol) {
  if (!accept(symbol)) expected(fmt::format("'{}'", symbol));
}

std::string_view Reader::word(std::string_view what) {
  if (!is_word()) expected(what);
  const std::string_view found = text();
  ++position;
  return found;
}

std::string_view Reader::new_name(std::string_view what) {
  if (text() == "null" || text() == "return") refuse(here(), "'{}' is reserved: choose another name", text());
  return word(what);
}

std::int64_t Reader::number() {
  const Offset at = here();
  const bool negative = accept('-');
  if (peek().kind != Token::Kind::kNumber) expected("a number");
  const std::string_view digits = text();
  std::uint64_t size = 0;
  const auto [end, fault] = std::from_chars(digits.begin(), digits.end(), size);
  if (end != digits.end()) refuse(at, "'{}' is not a number: write only decimal digits", digits);
  if (digits.size() > 1 && digits[0] == '0') {
    refuse(at, "a number cannot start with 0: MOP has no thousands separators, decimal commas or octal");
  }
  if (fault != std::errc{} || size > std::uint64_t{INT64_MAX} + (negative ? 1 : 0)) {
    refuse(at, "this number does not fit in 64 bits");
  }
  ++position;
  return static_cast<std::int64_t>(negative ? 0 - size : size);
}

Type Reader::type() {
  const Offset at = here();
  std::optional<std::uint32_t> base = classes.find(text());
  for (std::uint32_t builtin = 0; !base && builtin <= kVoid; ++builtin) {
    if (spells(program.classes[builtin].name)) base = builtin;
  }
  const std::string_view name = word("a type");
  if (!base) unknown(at, "class", name, {&classes});
  Type found{*base};
  while (is('[') && is(']', 1)) {
    position += 2;
    if (found.base == kVoid) refuse(at, "there is no array of void");
    if (++found.dimensions > kMaxDimensions) refuse(at, "a type has at most {} dimensions", kMaxDimensions);
  }
  return found;
}

Annotations Reader::annotations() {
  Annotations found;
  while (accept('@')) {
    Annotation& added = found.emplace_back(Annotation{std::string(word("an annotation's name"))});
    if (!accept('(')) continue;
    if (peek().kind != Token::Kind::kString) expected("a text in double quotes");
    const std::string_view quoted = text();
    for (std::size_t at = 1; at + 1 < quoted.size(); ++at) {
      const bool escaped = quoted[at] == '\\';
      at += escaped ? 1 : 0;
      added.text += escaped && quoted[at] == 'n' ? '\n' : escaped && quoted[at] == 'r' ? '\r' : quoted[at];
    }
    ++position;
    expect(')');
  }
  return found;
}

std::optional<std::uint32_t> Reader::find_field(std::uint32_t type, std::string_view name) const {
  for (; type != kObject; type = program.classes[type].super) {
    if (const auto field = fields[type].find(name)) return field;
  }
  return std::nullopt;
}

void Reader::expected(std::string_view what) const {
  // What is missing at the end of a line is shown there, and not at the next word.
  const bool follows = position > 0 && peek().starts_line && !at_end() && what.starts_with('\'');
  const Offset at = follows ? tokens_[position - 1].at + tokens_[position - 1].length : here();
  if (at_end()) refuse(at, "expected {}, but the file ends", what);
  refuse(at, "expected {}, but found '{}'", what, printable(text()));
}

void Reader::unknown(Offset at, std::string_view what, std::string_view name,
                     const std::vector<const Names*>& known) const {
  std::vector<std::string_view> names;
  for (const Names* some : known) some->list(names);
  std::ranges::sort(names);
  refuse(at, "there is no {} called '{}'{}", what, name, suggestion(name, names));
}

}  // namespace heapwright::mop::syntax
