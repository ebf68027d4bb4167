#pragma once

#include <optional>
#include <string>
#include <vector>

#include "heapwright/lift/plan.hpp"

namespace heapwright::lift {

using Local = std::uint32_t;

/// How many objects an entry of a table names. Further arguments go through hand-over slots.
inline constexpr std::uint32_t kTableOperands = 4;

/// An integer expression.
struct Sum {
  std::string variables;  ///< Such as "n0 + 2 * i1". Always empty in a table.
  Number constant = 0;

  [[nodiscard]] std::string text() const;
};

struct Instruction {
  enum class Kind : std::uint8_t {
    kApply,    ///< Symbol `id`, with those inputs that are not passed.
    kPass,     ///< An input goes to the thread's passing slot `id`.
    kReceive,  ///< The output comes from there.
    kMove,
    kClear,  ///< The output becomes null.
    kLoop,   ///< With index `id`.
    kEnd,
    kReturn,
  };

  Kind kind{};
  std::uint32_t id = 0;
  std::vector<Local> inputs;
  std::uint32_t released = 0;  ///< A bit for each input that is of no more use. A table has no `kClear`.
  std::optional<Local> output;
  std::vector<Sum> numbers;
};

/// A symbol as a method.
struct Routine {
  std::vector<TypeId> locals;  ///< Parameters first.
  std::uint32_t parameters = 0;
  std::vector<Instruction> instructions;
};

/// How the inputs of a symbol get to it.
struct Convention {
  Convention(const Symbol& symbol, const Plan& plan, bool is_from_table);

  std::vector<std::uint32_t> direct;
  /// By passing slot. The first `received` are taken by the callee, and the rest on its behalf.
  std::vector<std::uint32_t> passed;
  std::uint32_t received = 0;
};

/// Gives each object a local for just as long as it is in hand, with the parts inlined that the plans say.
Routine lower(SymbolId id, const Grammar& grammar, const std::vector<Plan>& plans);

}  // namespace heapwright::lift
