#include "heapwright/lift/grammar.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace heapwright::lift {
namespace {

std::uint32_t arity_of(Action action) {
  switch (action) {
    case Action::kNewArray:
    case Action::kLoadElement:
    case Action::kLoadRoot:
    case Action::kTake:
    case Action::kStoreElement:
    case Action::kStoreRoot:
    case Action::kGive:
    case Action::kSignal:
    case Action::kAwait:
    case Action::kSpawn: return 1;
    case Action::kCopy: return 3;
    default: return 0;
  }
}

void append_varint(std::string& key, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) key += static_cast<char>(number | 0x80);
  key += static_cast<char>(number);
}

/// All else about it follows from these.
std::string key_of(const Symbol& symbol) {
  std::string key;
  for (const std::uint64_t number : {std::uint64_t{raw(symbol.kind)}, std::uint64_t{symbol.subject},
                                     std::uint64_t{symbol.arity}, std::uint64_t{symbol.parts.size()}}) {
    append_varint(key, number);
  }
  for (const SymbolId part : symbol.parts) append_varint(key, part);
  for (const Value wire : symbol.wires) append_varint(key, wire);
  for (const Term& term : symbol.terms) {
    for (const Number number : {term.parameter + 1, term.offset, term.stride}) append_varint(key, number);
  }
  for (const Value result : symbol.results) append_varint(key, result);
  return key;
}

}  // namespace

std::size_t Grammar::StepHash::operator()(const Step& step) const {
  std::array<std::uint64_t, sizeof step / 8> words{};
  std::memcpy(words.data(), &step, sizeof words);
  std::uint64_t hash = 0;
  for (const std::uint64_t word : words) hash = std::rotl((hash ^ word) * 0x9e3779b97f4a7c15, 29);
  return hash;
}

SymbolId Grammar::operation(Action action, std::uint32_t subject, std::uint32_t inputs,
                            std::uint32_t outputs) {
  const std::uint64_t key =
      std::uint64_t{subject} << 32 | std::uint32_t{raw(action)} << 16 | inputs << 8 | outputs;
  const auto [entry, is_new] = operations_.try_emplace(key, symbol_count());
  if (is_new)
    symbols_.push_back({Symbol::Kind::kOperation, action, subject, inputs, outputs, arity_of(action)});
  return entry->second;
}

SymbolId Grammar::add(Symbol symbol) {
  const auto [entry, is_new] = composites_.try_emplace(key_of(symbol), symbol_count());
  if (is_new) symbols_.push_back(std::move(symbol));
  return entry->second;
}

StepId Grammar::add(const Step& step) {
  const auto [entry, is_new] = step_numbers_.try_emplace(step, step_count());
  if (is_new) {
    steps_.push_back(step);
    arities_.push_back(static_cast<std::uint8_t>(symbols_[step.symbol].arity));
  }
  return entry->second;
}

StepId Grammar::join(Symbol::Kind kind, std::uint32_t subject, std::span<const StepId> steps,
                     std::vector<Term> terms, std::uint32_t arity) {
  Symbol made{.kind = kind, .subject = subject, .arity = arity, .terms = std::move(terms)};
  Step outer;
  // What was on the stack before is named by its depth then.
  std::vector<Value> stack;
  for (Value depth = kMaxHeld; depth-- > 0;) stack.push_back(depth);
  std::array<Value, kMaxHeld> input_at{};
  input_at.fill(kMaxHeld);
  Value next = kMaxHeld;
  for (const StepId id : steps) {
    const Step& step = steps_[id];
    const Symbol& part = symbols_[step.symbol];
    made.parts.push_back(step.symbol);
    for (std::uint32_t input = 0; input < part.inputs; ++input) {
      const Value value = stack[stack.size() - 1 - step.depths[input]];
      if (value < kMaxHeld && input_at[value] == kMaxHeld) {
        outer.depths[made.inputs] = static_cast<std::uint8_t>(value);
        input_at[value] = made.inputs++;
      }
      made.wires.push_back(value < kMaxHeld ? input_at[value] : value);
    }
    for (int depth = static_cast<int>(std::bit_width(step.consumed)); depth-- > 0;) {
      if ((step.consumed >> depth & 1) == 0) continue;
      const auto place = stack.end() - 1 - depth;
      if (*place < kMaxHeld) outer.consumed |= 1U << *place;
      stack.erase(place);
    }
    for (std::uint32_t output = 0; output < part.outputs; ++output) stack.push_back(next++);
  }
  for (const Value value : stack) {
    if (value >= kMaxHeld) made.results.push_back(value);
  }
  made.outputs = static_cast<std::uint32_t>(made.results.size());
  outer.symbol = add(std::move(made));
  return add(outer);
}

StepId Grammar::freeze(Symbol::Kind kind, std::uint32_t subject, std::span<const StepId> steps,
                       std::span<const std::uint32_t> numbers) {
  std::vector<Term> terms;
  terms.reserve(numbers.size());
  for (const std::uint32_t number : numbers) terms.push_back({.offset = number});
  return join(kind, subject, steps, std::move(terms), 0);
}

bool Grammar::can_repeat(StepId step) const {
  return static_cast<std::uint32_t>(std::popcount(steps_[step].consumed)) == symbol_of(step).outputs &&
         arity(step) < kMaxArity;
}

StepId Grammar::repeat(StepId id, std::span<const Number> strides) {
  const Step step = steps_[id];
  const Symbol& body = symbols_[step.symbol];
  // All down to the deepest that is consumed moves from turn to turn. The bottom one of those is input 0.
  const auto carried = static_cast<std::uint32_t>(std::bit_width(step.consumed));
  Symbol loop{.kind = Symbol::Kind::kLoop, .inputs = carried, .outputs = carried, .arity = body.arity + 1};
  Step outer{.consumed = (1U << carried) - 1};
  for (Value input = 0; input < carried; ++input) {
    outer.depths[input] = static_cast<std::uint8_t>(carried - 1 - input);
    if ((step.consumed >> outer.depths[input] & 1) == 0) loop.results.push_back(input);
  }
  for (Value output = 0; output < body.outputs; ++output) loop.results.push_back(kMaxHeld + output);
  for (std::uint32_t input = 0; input < body.inputs; ++input) {
    Value wire = 0;
    while (wire < loop.inputs && outer.depths[wire] != step.depths[input]) ++wire;
    if (wire == loop.inputs) outer.depths[loop.inputs++] = step.depths[input];
    loop.wires.push_back(wire);
  }
  loop.parts.push_back(step.symbol);
  for (std::uint32_t index = 0; index < body.arity; ++index)
    loop.terms.push_back({index + 1, 0, strides[index]});
  outer.symbol = add(std::move(loop));
  return add(outer);
}

}  // namespace heapwright::lift
