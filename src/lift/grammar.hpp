#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "heapwright/lift/script.hpp"

// A replay as a grammar. A thread's objects in hand are a stack, from which each is removed at its last use,
// and an operand is named by its depth. So equal work reads the same wherever it is done, and whatever it is
// done to.
namespace heapwright::lift {

using SymbolId = std::uint32_t;
using StepId = std::uint32_t;
using Number = std::int64_t;

/// How many objects a thread has in hand. More go to hand-over slots.
inline constexpr std::uint32_t kMaxHeld = 24;
/// How many integers a symbol takes.
inline constexpr std::uint32_t kMaxArity = 15;
inline constexpr std::uint32_t kMaxThreadArguments = 4;

/// An object within a symbol. Its inputs are numbered from 0, and the outputs of its parts from `kMaxHeld`.
using Value = std::uint32_t;

/// An integer that a symbol gives to a part: a parameter, plus an offset, plus a stride for each turn of a
/// loop.
struct Term {
  static constexpr Number kConstant = -1;

  Number parameter = kConstant;
  Number offset = 0;
  Number stride = 0;
};

/// An operation, or a piece of code made of others: a function from objects and integers to objects.
struct Symbol {
  enum class Kind : std::uint8_t {
    kOperation,
    kSequence,
    kCall,     ///< A sequence that was a call of method `subject`.
    kRequest,  ///< Or a request.
    /// Its one part, as many times as its first integer says. The first `outputs` inputs are carried from
    /// turn to turn, and `results` are their next values.
    kLoop,
  };

  Kind kind = Kind::kOperation;
  Action action = Action::kNothing;
  std::uint32_t subject = 0;
  std::uint32_t inputs = 0;
  std::uint32_t outputs = 0;
  std::uint32_t arity = 0;
  std::vector<SymbolId> parts;  ///< Each is older than this symbol.
  std::vector<Value> wires;     ///< The inputs of all the parts.
  std::vector<Term> terms;      ///< Their integers.
  std::vector<Value> results;
};

/// A symbol applied to the stack. It removes some objects, and pushes its outputs.
struct Step {
  SymbolId symbol = 0;
  std::uint32_t consumed = 0;  ///< A bit for each depth.
  std::array<std::uint8_t, kMaxHeld> depths{};

  bool operator==(const Step&) const = default;
};

/// Steps, and their integers in one list.
struct Sequence {
  std::vector<StepId> steps;
  std::vector<std::uint32_t> numbers;
};

/// Symbols and steps, each stored once. So methods that are the same are merged from the bottom up.
class Grammar {
 public:
  SymbolId operation(Action action, std::uint32_t subject, std::uint32_t inputs, std::uint32_t outputs);
  StepId add(const Step& step);

  /// One step that does what `steps` do. `terms` gives all their integers from `arity` parameters.
  StepId join(Symbol::Kind kind, std::uint32_t subject, std::span<const StepId> steps,
              std::vector<Term> terms, std::uint32_t arity);
  /// The same with these integers for good.
  StepId freeze(Symbol::Kind kind, std::uint32_t subject, std::span<const StepId> steps,
                std::span<const std::uint32_t> numbers);
  /// Whether it leaves the stack as high as it was.
  [[nodiscard]] bool can_repeat(StepId step) const;
  /// Its integers are the count, and those of the first turn.
  StepId repeat(StepId step, std::span<const Number> strides);

  [[nodiscard]] const Symbol& symbol(SymbolId id) const { return symbols_[id]; }
  [[nodiscard]] const Step& step(StepId id) const { return steps_[id]; }
  [[nodiscard]] const Symbol& symbol_of(StepId id) const { return symbols_[steps_[id].symbol]; }
  [[nodiscard]] std::uint32_t arity(StepId id) const { return arities_[id]; }
  [[nodiscard]] SymbolId symbol_count() const { return static_cast<SymbolId>(symbols_.size()); }
  [[nodiscard]] StepId step_count() const { return static_cast<StepId>(steps_.size()); }

 private:
  struct StepHash {
    std::size_t operator()(const Step& step) const;
  };

  SymbolId add(Symbol symbol);

  std::vector<Symbol> symbols_;
  std::vector<Step> steps_;
  std::vector<std::uint8_t> arities_;
  boost::unordered_flat_map<std::uint64_t, SymbolId> operations_;
  boost::unordered_flat_map<std::string, SymbolId, std::hash<std::string>> composites_;
  boost::unordered_flat_map<Step, StepId, StepHash> step_numbers_;
};

}  // namespace heapwright::lift
