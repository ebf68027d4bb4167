#include "heapwright/lift/source_text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace heapwright::lift {
namespace {

constexpr std::size_t kFanOut = 32;

std::string dispatcher_text(const Dispatcher& dispatcher, const std::string& name, std::size_t first,
                            std::size_t last) {
  std::size_t span = 1;
  while (span * kFanOut < last - first) span *= kFanOut;
  std::string below;
  const auto leaf = [&](std::size_t index) {
    const std::size_t start = first + index * span;
    if (span == 1) return dispatcher.statements[start];
    const std::string inner = fmt::format("{}${}", name, index);
    below += dispatcher_text(dispatcher, inner, start, std::min(start + span, last));
    return fmt::format("{}{}({})", dispatcher.has_result ? "x = " : "", inner, dispatcher.arguments);
  };
  // The tree is over the spans, but compares the operation itself.
  const std::function<std::string(std::size_t, std::size_t)> tree = [&](std::size_t low, std::size_t high) {
    if (high - low <= 1) return low == high ? std::string() : leaf(low);
    const std::size_t middle = (low + high) / 2;
    const std::string lower = tree(low, middle);
    return fmt::format("If (operation < {}) {{\n{}\n}} Else {{\n{}\n}}", first + middle * span, lower,
                       tree(middle, high));
  };
  const std::string body = tree(0, (last - first + span - 1) / span);
  if (!dispatcher.has_result)
    return fmt::format("void {}({}) {{\n{}\n}}\n\n{}", name, dispatcher.parameters, body, below);
  return fmt::format("Object {}({}) {{\nObject x\n{}\nreturn x\n}}\n\n{}", name, dispatcher.parameters, body,
                     below);
}

}  // namespace

std::string joined(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text += (text.empty() ? "" : ", ") + item;
  return text;
}

std::string table_text(std::string_view name, std::span<const std::int64_t> values) {
  std::string text = fmt::format("table {} = [", name);
  for (const std::int64_t value : values) (text += std::to_string(value)) += ',';
  if (values.empty()) text += "0,";
  text.back() = ']';
  return text + "\n\n";
}

std::string choice_text(std::string_view variable, std::size_t first, std::size_t last,
                        const std::function<std::string(std::size_t)>& leaf) {
  if (last - first <= 1) return first == last ? "" : leaf(first);
  const std::size_t middle = (first + last) / 2;
  return fmt::format("If ({} < {}) {{\n{}\n}} Else {{\n{}\n}}", variable, middle,
                     choice_text(variable, first, middle, leaf), choice_text(variable, middle, last, leaf));
}

std::string Dispatcher::text() const { return dispatcher_text(*this, name, 0, statements.size()); }

std::string main_text(std::string_view set_up) {
  return fmt::format(
      "void main() {{\n{}If (copies == 1) {{\nrun(0)\n}} Else {{\nLoop(c, 0, copies, 1) {{ spawn run(c) }}\n"
      "join\n}}\n}}\n\n",
      set_up);
}

}  // namespace heapwright::lift
