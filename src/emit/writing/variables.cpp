#include "heapwright/emit/writing/variables.hpp"

#include <fmt/core.h>

#include "heapwright/emit/writing/text.hpp"

namespace heapwright::emit {

Variables::Variables(const Language& language, const Plan& plan, std::uint32_t method)
    : language_(language),
      plan_(plan),
      syntax_(plan.syntax),
      method_(plan.program.methods[method]),
      is_split_(plan.methods[method].is_split),
      names_(plan.names.locals(method_)),
      states_(method_.locals.size()) {
  reference_slots_.take();
  for (std::uint32_t id = 0; id < states_.size(); ++id) {
    states_[id].slot = (method_.locals[id].type.is_reference() ? reference_slots_ : integer_slots_).take();
    states_[id].is_mentioned = states_[id].is_read =
        id < method_.parameter_count || method_.locals[id].is_index;
  }
  reference_slots_.locals = reference_slots_.next;
  integer_slots_.locals = integer_slots_.next;
}

std::string Variables::type(std::uint32_t local) const {
  const mop::Type declared = method_.locals[local].type;
  return language_.type(plan_, declared.is_reference() ? declared : mop::Type{mop::kLong});
}

std::string Variables::place(std::uint32_t local) {
  State& state = states_[local];
  if (is_split_)
    return fill(method_.locals[local].type.is_reference() ? "_refs[$0]" : "_ints[$0]",
                {std::to_string(state.slot)});
  if (!std::exchange(state.is_mentioned, true)) state.needs_declaration = true;
  return names_[local];
}

Reference Variables::cast(mop::Type type, std::string text) const {
  if (syntax_.cast == "$1") return {std::move(text)};
  return {fill(syntax_.cast, {language_.type(plan_, type), text}), false};
}

Reference Variables::read_reference(std::uint32_t local) {
  states_[local].is_read = true;
  return is_split_ ? cast(method_.locals[local].type, place(local)) : Reference{place(local)};
}

Integer Variables::read_integer(std::uint32_t local) {
  states_[local].is_read = true;
  return {place(local), states_[local].least, states_[local].most};
}

void Variables::bound_index(std::uint32_t local, std::int64_t least, std::int64_t most) {
  states_[local].least = least;
  states_[local].most = most;
}

bool Variables::is_undeclared(std::uint32_t local) const {
  return !is_split_ && !states_[local].is_mentioned;
}

Piece Variables::declaration(std::uint32_t local, std::string_view value) const {
  return line_piece(syntax_, fill(syntax_.variable, {type(local), names_[local], value}));
}

Piece Variables::declare(std::uint32_t local, std::string_view value) {
  states_[local].is_mentioned = true;
  return declaration(local, value);
}

void Variables::complete(Pieces& body) const {
  Pieces declarations;
  Pieces excuses;
  for (std::uint32_t id = 0; id < states_.size(); ++id) {
    const State& state = states_[id];
    if (state.needs_declaration) {
      declarations.push_back(declaration(id, method_.locals[id].type.is_reference() ? syntax_.null : "0"));
    }
    if (state.is_mentioned && !state.is_read && !syntax_.unused.empty()) {
      excuses.push_back(line_piece(syntax_, fill(syntax_.unused, {names_[id]})));
    }
  }
  body.insert(body.begin(), declarations.begin(), declarations.end());
  body.insert(body.end() - (always_returns(body) ? 1 : 0), excuses.begin(), excuses.end());
}

std::string Variables::add_variable(std::string_view stem, mop::Type type, std::string_view value,
                                    std::string& out) {
  std::string name = fmt::format("_{}{}", stem, ++variable_count_);
  out += line_piece(syntax_, fill(syntax_.variable, {language_.type(plan_, type), name, value})).text;
  return name;
}

Reference Variables::hold_reference(mop::Type type, std::string_view value, Pieces& out) {
  if (!is_split_) return {held_.emplace_back(add_variable("t", type, value, out.emplace_back().text))};
  const std::string& slot = held_.emplace_back(fmt::format("_refs[{}]", reference_slots_.take()));
  out.push_back(line_piece(syntax_, fill("$0 = $1", {slot, value})));
  return cast(type, slot);
}

std::string Variables::hold_integer(std::string_view value, Pieces& out) {
  if (!is_split_) return add_variable("t", {mop::kLong}, value, out.emplace_back().text);
  std::string slot = fmt::format("_ints[{}]", integer_slots_.take());
  out.push_back(line_piece(syntax_, fill("$0 = $1", {slot, value})));
  return slot;
}

void Variables::end_statement(Pieces& out) {
  for (const std::string& each : held_) {
    if (!is_split_ && syntax_.drops_roots_early)
      out.push_back(line_piece(syntax_, syntax_.call_support("keep", each)));
    if (is_split_ || syntax_.drops_roots_late)
      out.push_back(line_piece(syntax_, fill("$0 = $1", {each, syntax_.null})));
  }
  held_.clear();
  reference_slots_.next = reference_slots_.locals;
  integer_slots_.next = integer_slots_.locals;
}

}  // namespace heapwright::emit
