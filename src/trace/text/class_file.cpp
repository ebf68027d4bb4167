#include "heapwright/trace/text/class_file.hpp"

#include <algorithm>
#include <charconv>

#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/trace/text/line.hpp"

namespace heapwright::trace::text {
namespace {

/// From "[java/lang/String" to "java.lang.String[]". A descriptor, "[Ljava/lang/String;", gives the same.
Class class_named(std::string_view word) {
  const std::size_t dimensions = std::min(word.find_first_not_of('['), word.size());
  word.remove_prefix(dimensions);
  if (dimensions > 0 && word.starts_with('L') && word.ends_with(';')) word = word.substr(1, word.size() - 2);
  // A text trace gives an array's slots and never its length, so any array is one of references.
  Class type{.name = to_utf8(word),
             .kind = dimensions > 0 ? ClassKind::kReferenceArray : ClassKind::kInstance};
  std::ranges::replace(type.name, '/', '.');
  for (std::size_t dimension = 0; dimension < dimensions; ++dimension) type.name += "[]";
  return type;
}

void read_class(std::string_view line, ClassFile& classes) {
  if (line.size() > kMaxLineLength) throw line_too_long();
  const std::string_view id = take_word(line);
  if (id.empty() || id[0] == '%') return;
  std::uint32_t number = 0;
  const auto [stop, error] = std::from_chars(id.begin() + 1, id.end(), number);
  if ((id[0] != 'C' && id[0] != 'c') || error != std::errc() || stop != id.end()) {
    throw BadLine{
        fmt::format("{} is not a class number: a line is like 'C1 I24 #0 java/lang/String'", quoted(id))};
  }
  std::string_view name;
  for (std::string_view word; !(word = take_word(line)).empty() && word[0] != '%';) name = word;
  if (name.empty() || name[0] == '#') throw BadLine{fmt::format("class {} has no name", number)};
  const Class type = class_named(name);
  if (classes.emplace(number, type).first->second != type) {
    throw BadLine{fmt::format("class {} already has another name", number)};
  }
}

std::string word_for(std::string_view name) {
  std::string word;
  for (; name.ends_with("[]"); name.remove_suffix(2)) word += '[';
  word += printable(name);
  std::ranges::replace(word, '.', '/');
  std::ranges::replace(word, ' ', '_');
  return word.starts_with('#') || word.starts_with('%') ? "_" + word : word;
}

}  // namespace

std::filesystem::path class_file_beside(std::filesystem::path trace) {
  if (trace.extension() == ".gz" || trace.extension() == ".zst") trace.replace_extension();
  return trace.replace_extension(".cls");
}

ClassFile read_class_file(const std::filesystem::path& path) {
  ClassFile classes;
  if (std::error_code ignored; !is_regular_file(path, ignored)) return classes;
  const std::string bytes = read_file(path, 256 * kMiB, "a class file");
  std::string_view rest = bytes;
  std::uint64_t number = 1;
  try {
    for (skip_byte_order_mark(rest); !rest.empty(); ++number) {
      const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
      rest.remove_prefix(line.size());
      rest.remove_prefix(std::min<std::size_t>(rest.size(), rest.starts_with("\r\n") ? 2 : 1));
      read_class(line, classes);
    }
  } catch (const BadLine& bad) {
    fail("{}: line {}: {}", path.string(), number, bad.cause);
  }
  return classes;
}

std::string format_class_file(const Catalog& catalog) {
  std::vector<std::uint32_t> statics(catalog.classes.size());
  for (std::uint32_t id = 1; id < catalog.statics.size(); ++id)
    ++statics[raw(catalog.statics[StaticId{id}].owner)];
  std::string text;
  for (std::uint32_t id = 1; id < catalog.classes.size(); ++id) {
    const Class& type = catalog.classes[ClassId{id}];
    text += fmt::format("C{} I{} #{} {}\n", id, type.base_size, statics[id], word_for(type.name));
  }
  return text;
}

}  // namespace heapwright::trace::text
