#include "heapwright/record/event_methods.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "heapwright/base/error.hpp"
#include "heapwright/base/text.hpp"

namespace heapwright::record {
namespace {

constexpr std::size_t kMaxSuggestions = 30;

std::string_view class_part(std::string_view name) { return name.substr(0, name.rfind('.')); }
std::string_view method_part(std::string_view name) { return name.substr(name.rfind('.') + 1); }

std::string why_unmatched(const std::string& name, std::span<const MethodNote> methods) {
  std::set<std::string_view> others;
  bool loaded = false;
  for (const MethodNote& method : methods) {
    if (!names_class(name, class_part(method.name))) continue;
    if (names_method(name, method.name)) {
      return "it is abstract or native, or could not be rewritten. Name a class that implements it";
    }
    loaded = true;
    if (others.size() < kMaxSuggestions && !method.name.ends_with('>'))
      others.insert(method_part(method.name));
  }
  if (!loaded) {
    return fmt::format("the program loaded no class {}. Give its full name, with the package",
                       class_part(name));
  }
  return fmt::format("{} declares no such method. For an inherited one, name the class that declares it{}{}",
                     class_part(name), others.empty() ? "" : ". It has: ", fmt::join(others, ", "));
}

}  // namespace

void check_event_method(const std::string& name) {
  if (name.find('.') == std::string::npos || name.starts_with('.') || name.ends_with('.') ||
      name.find_first_of(" /;:#()[<>") != std::string::npos) {
    fail("--event-method: '{}' is not a class and a method, as in com.acme.Handler.handle", printable(name));
  }
}

bool names_class(std::string_view name, std::string_view type) {
  return std::ranges::equal(class_part(name), type, [](char given, char real) {
    return given == real || (given == '.' && real == '$');
  });
}

bool names_method(std::string_view name, std::string_view method) {
  return method_part(name) == method_part(method) && names_class(name, class_part(method));
}

void check_matches(std::span<const std::string> names, std::span<const MethodNote> methods) {
  for (const std::string& name : names) {
    const auto marked = [&](const MethodNote& it) { return it.marked && names_method(name, it.name); };
    if (std::ranges::any_of(methods, marked)) continue;
    fail("--event-method {} matched nothing, so there is no trace: {}", printable(name),
         printable(why_unmatched(name, methods)));
  }
}

}  // namespace heapwright::record
