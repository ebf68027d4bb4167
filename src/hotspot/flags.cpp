#include "heapwright/hotspot/flags.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <iterator>
#include <sstream>

#include "heapwright/base/error.hpp"
#include "heapwright/base/text.hpp"

namespace heapwright::hotspot {
namespace {

struct Shorthand {
  std::string_view prefix;
  std::array<std::string_view, 2> names;
};
constexpr std::array<Shorthand, 3> kShorthands{{{"-Xmx", {"MaxHeapSize"}},
                                                {"-Xms", {"InitialHeapSize", "MinHeapSize"}},
                                                {"-Xmn", {"NewSize", "MaxNewSize"}}}};

/// The launcher's options whose value is the next word.
constexpr std::array<std::string_view, 13> kTakeAValue{"-cp",
                                                       "-classpath",
                                                       "--class-path",
                                                       "-p",
                                                       "--module-path",
                                                       "--add-opens",
                                                       "--add-exports",
                                                       "--add-reads",
                                                       "--add-modules",
                                                       "--patch-module",
                                                       "--source",
                                                       "--limit-modules",
                                                       "--enable-native-access"};

/// Flags that were quoted together, as in "$JAVA_OPTS", are taken apart.
std::vector<std::string> split(std::span<const std::string> words) {
  std::vector<std::string> parts;
  for (const std::string& word : words) {
    std::istringstream stream(word);
    const std::vector<std::string> own(std::istream_iterator<std::string>(stream), {});
    const auto is_option = [](const std::string& part) { return part.starts_with('-'); };
    const bool is_line = own.size() > 1 && is_option(own[1]) && (word.starts_with("-X") || is_java(own[0]));
    if (is_line || std::ranges::all_of(own, is_option)) {
      parts.insert(parts.end(), own.begin(), own.end());
    } else {
      parts.push_back(word);
    }
  }
  return parts;
}

}  // namespace

bool is_java(std::string_view program) { return program == "java" || program.ends_with("/java"); }

std::size_t count_jvm_options(std::span<const std::string> arguments) {
  std::size_t count = 0;
  while (count < arguments.size()) {
    const std::string& word = arguments[count];
    const bool option = word.starts_with('-') || word.starts_with('@');
    if (!option || word == "-jar" || word == "-m" || word.starts_with("--module=") || word == "--module")
      break;
    count += 1 + std::ranges::count(kTakeAValue, word);
  }
  return std::min(count, arguments.size());
}

Flags::Flags(std::span<const std::string> words) {
  std::vector<std::string> parts = split(words);
  if (!parts.empty() && is_java(parts[0])) parts.erase(parts.begin());
  const std::size_t options = count_jvm_options(parts);
  for (const std::string& word : parts) {
    words_.push_back({word});
    if (words_.size() > options) continue;
    if (word.starts_with('@')) {
      fail("{}: argument files are not read. Give the flags in it themselves.", printable(word));
    }
    add_flag(word);
  }
}

void Flags::add_flag(const std::string& text) {
  const std::size_t word = words_.size() - 1;
  const auto has_prefix = [&](std::string_view prefix) {
    if (!text.starts_with(prefix) && boost::istarts_with(text, prefix)) {
      fail("{}: the JVM minds letter case, and knows this as {}", printable(text), prefix);
    }
    return text.starts_with(prefix);
  };
  for (const auto& [prefix, names] : kShorthands) {
    if (!has_prefix(prefix) || text == "-Xmixed") continue;
    for (const std::string_view name : names) {
      if (!name.empty()) settings_.push_back({std::string(name), text.substr(prefix.size()), word});
    }
  }
  if (!has_prefix("-XX:")) return;
  const std::string body = text.substr(4);
  if (body.starts_with('+') || body.starts_with('-')) {
    settings_.push_back({body.substr(1), body.substr(0, 1), word});
  } else {
    const std::size_t equals = std::min(body.find('='), body.size());
    settings_.push_back({body.substr(0, equals), body.substr(std::min(equals + 1, body.size())), word});
  }
}

const Flags::Setting* Flags::find(std::string_view name) {
  const Setting* last = nullptr;
  for (const Setting& setting : settings_) {
    if (!boost::iequals(setting.name, name)) continue;
    if (setting.name != name)
      refuse(setting, fmt::format("the JVM minds letter case, and knows this as {}", name));
    words_[setting.word].read = true;
    last = &setting;
  }
  return last;
}

void Flags::refuse(const Setting& setting, std::string_view cause) const {
  fail("{}: {}", printable(words_[setting.word].text), cause);
}

std::optional<bool> Flags::boolean(std::string_view name) {
  const Setting* setting = find(name);
  if (setting == nullptr) return std::nullopt;
  if (setting->value != "+" && setting->value != "-") {
    refuse(*setting, fmt::format("write -XX:+{0} or -XX:-{0}", name));
  }
  return setting->value == "+";
}

std::optional<Bytes> Flags::size(std::string_view name) {
  const Setting* setting = find(name);
  if (setting == nullptr || setting->value == "0") return std::nullopt;  // Zero asks for the default.
  try {
    return parse_bytes(setting->value);
  } catch (const Error& error) {
    refuse(*setting, error.what());
  }
}

std::optional<unsigned> Flags::number(std::string_view name, unsigned least, unsigned most) {
  const Setting* setting = find(name);
  if (setting == nullptr) return std::nullopt;
  try {
    return static_cast<unsigned>(parse_count(setting->value, least, most));
  } catch (const Error& error) {
    refuse(*setting, error.what());
  }
}

std::optional<double> Flags::percentage(std::string_view name) {
  const Setting* setting = find(name);
  if (setting == nullptr) return std::nullopt;
  const std::string& text = setting->value;
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !(value >= 0 && value <= 100)) {
    refuse(*setting, "it must be a number from 0 to 100, with a point before any decimals, such as 62.5");
  }
  return value;
}

std::vector<std::string> Flags::words() const {
  std::vector<std::string> texts;
  for (const Word& word : words_) texts.push_back(word.text);
  return texts;
}

std::vector<std::string> Flags::unread() const {
  std::vector<std::string> texts;
  for (const Word& word : words_) {
    if (!word.read) texts.push_back(word.text);
  }
  return texts;
}

}  // namespace heapwright::hotspot
