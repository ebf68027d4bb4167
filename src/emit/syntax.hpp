#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace heapwright::emit {

/// What the language's own `+`, `-` and `*` do.
enum class Integers : std::uint8_t {
  kWrapping,   ///< As MOP's.
  kUnbounded,  ///< The support code has `wrap`.
  kDoubles,    ///< Exact below 2^53. The support code has `add`, `subtract` and `multiply`.
};

/// Of the names of the support code's functions.
enum class LetterCase : std::uint8_t { kCamel, kPascal, kSnake };

/// How a language spells each thing, as patterns for `fill`. The defaults are those of the C family, and an
/// empty pattern is a thing that the language does not need. Names that the emitter makes up start with an
/// underscore, which no other name does.
struct Syntax {
  using Pattern = std::string_view;

  /// Keywords, and every name that the patterns use, with spaces between.
  std::string_view reserved;
  std::string_view indent = "  ";
  std::string_view terminator = ";";
  std::string_view close = "}\n";
  std::string_view empty_block;
  std::string_view null = "null";
  std::string_view truth = "true";
  std::string_view falsehood = "false";
  /// Whether functions and globals belong to classes, which hold only so many.
  bool has_units = false;

  /// Before the name of a function of the support code, and of the driver.
  std::string_view support = "mop.";
  std::string_view driver = "driver.";
  LetterCase letter_case = LetterCase::kCamel;

  Integers integers = Integers::kWrapping;
  Pattern wide_literal = "$0";  ///< Past 32 bits, or past 53 with `kDoubles`.
  /// An index or a length that is known to be from 0 to `max_index` is narrowed, and any other is checked.
  std::int64_t max_index = INT32_MAX;
  Pattern narrowed_index = "$0";
  Pattern checked_index = "$0";

  Pattern global;               ///< Type, name, null.
  Pattern global_place = "$0";  ///< Name.
  Pattern constant;             ///< Name, integer.
  Pattern table;                ///< Name, entries.
  Pattern entry = "$0[$1]";     ///< Table, index.

  Pattern procedure;  ///< Void, name, parameters.
  Pattern function;   ///< Result type, name, parameters.
  /// The head and the call of a function that may wait, where threads are coroutines.
  Pattern coroutine;
  Pattern coroutine_call = "$0";
  /// Declares the parameter `self`, where a thread cannot otherwise find itself.
  std::string_view self;
  Pattern parameter = "$0 $1";      ///< Type, name.
  Pattern variable = "$0 $1 = $2";  ///< Type, name, value.
  Pattern unused;                   ///< Excuses a variable that is never read.
  /// The types of the two arrays that hold the locals of a split method.
  std::string_view frame_type;
  std::string_view integers_type;

  Pattern cast = "$1";                  ///< Type, value.
  Pattern field = "$0.$1";              ///< Object, field, the class that declares it.
  Pattern element = "$0[$1]";           ///< Array, index.
  Pattern set_element = "$0[$1] = $2";  ///< Array, index, value.
  Pattern copy;                         ///< As in MOP, then the bytes of a primitive element or 0.
  Pattern discard = "$0";               ///< Makes a statement of an allocation.
  /// Whether a variable may stop being a root before its function returns. The support code then has `keep`
  /// and `replace`.
  bool drops_roots_early = true;
  /// Whether a variable stays a root after its last use.
  bool drops_roots_late = false;
  /// Whether only variables and parameters are roots, so that an allocation or a call voids any other
  /// operand.
  bool has_bare_references = false;

  Pattern branch = "if ($0) {";
  Pattern otherwise = "} else {";
  Pattern loop;        ///< Index, from, condition, advance.
  Pattern range_loop;  ///< Index, from, to, step: in place of `loop`, where it is MOP's own.

  Pattern spawn;  ///< The call, its references, its integers. The call has these two for arguments:
  Pattern take_reference = "self.take($0)";
  Pattern take_integer = "self.integers[$0]";
  Pattern join;
  Pattern await;

  /// "mop.name(arguments)". `name` is in camel case.
  [[nodiscard]] std::string call_support(std::string_view name, std::string_view arguments = {}) const;
  [[nodiscard]] std::string call_driver(std::string_view name, std::string_view arguments = {}) const;
};

}  // namespace heapwright::emit
