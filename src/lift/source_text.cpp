#include "heapwright/lift/source_text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace heapwright::lift {
namespace {

constexpr std::size_t kFanOut = 16;
/// So many of the first statements, which run most, are reached without a further call.
constexpr std::size_t kNearStatements = 32;

std::string dispatching_method(const Dispatcher& dispatcher, const std::string& name,
                               const std::string& body) {
  if (!dispatcher.has_result)
    return fmt::format("void {}({}) {{\n{}}}\n\n", name, dispatcher.parameters, body);
  return fmt::format("Object {}({}) {{\nObject x\n{}return x\n}}\n\n", name, dispatcher.parameters, body);
}

std::string dispatcher_text(const Dispatcher& dispatcher, const std::string& name, std::size_t first,
                            std::size_t last) {
  std::size_t span = 1;
  while (span * kFanOut < last - first) span *= kFanOut;
  std::string body;
  std::string below;
  // A list is half as long as a tree.
  for (std::size_t start = first; start < last; start += span) {
    if (span == 1) {
      body += fmt::format("If (operation == {}) {{ {} }}\n", start, dispatcher.statements[start]);
      continue;
    }
    const std::string inner = fmt::format("{}${}", name, (start - first) / span);
    const std::size_t end = std::min(start + span, last);
    below += dispatcher_text(dispatcher, inner, start, end);
    body += fmt::format("If (operation < {}) {{ {}{}({}){} }}\n", end, dispatcher.has_result ? "return " : "",
                        inner, dispatcher.arguments, dispatcher.has_result ? "" : "; return");
  }
  return dispatching_method(dispatcher, name, body) + below;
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

std::string Dispatcher::text() const {
  const std::size_t near = std::min(statements.size(), kNearStatements);
  const std::string tree =
      choice_text("operation", 0, near, [&](std::size_t index) { return statements[index]; });
  if (near == statements.size()) return dispatching_method(*this, name, tree + '\n');
  const std::string rare = name + "$rare";
  return dispatching_method(*this, name,
                            fmt::format("If (operation < {}) {{\n{}\n}} Else {{\n{}{}({})\n}}\n", near, tree,
                                        has_result ? "return " : "", rare, arguments)) +
         dispatcher_text(*this, rare, near, statements.size());
}

std::string main_text(std::string_view set_up) {
  return fmt::format(
      "void main() {{\n{}If (copies == 1) {{\nrun(0)\n}} Else {{\nLoop(c, 0, copies, 1) {{ spawn run(c) }}\n"
      "join\n}}\n}}\n\n",
      set_up);
}

}  // namespace heapwright::lift
