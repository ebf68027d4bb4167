#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "heapwright/base/units.hpp"

namespace heapwright::hotspot {

bool is_java(std::string_view program);

/// How many of `java`'s arguments come before its main class, jar or module.
std::size_t count_jvm_options(std::span<const std::string> arguments);

/// A JVM's command line. It remembers which flags were asked for, so the rest can be named as having no
/// effect. As in the JVM, the last of a name wins. A value that the JVM would refuse throws an `Error`.
class Flags {
 public:
  explicit Flags(std::span<const std::string> words);

  /// By the name after `-XX:`. `-Xmx`, `-Xms` and `-Xmn` count as the flags that they set.
  std::optional<bool> boolean(std::string_view name);
  std::optional<Bytes> size(std::string_view name);
  std::optional<unsigned> number(std::string_view name, unsigned least, unsigned most);
  std::optional<double> percentage(std::string_view name);

  [[nodiscard]] std::vector<std::string> words() const;
  [[nodiscard]] std::vector<std::string> unread() const;

 private:
  struct Word {
    std::string text;
    bool read = false;
  };
  struct Setting {
    std::string name;
    std::string value;  // "+" or "-" for a boolean.
    std::size_t word = 0;
  };

  void add_flag(const std::string& text);
  const Setting* find(std::string_view name);
  [[noreturn]] void refuse(const Setting& setting, std::string_view cause) const;

  std::vector<Word> words_;
  std::vector<Setting> settings_;
};

}  // namespace heapwright::hotspot
