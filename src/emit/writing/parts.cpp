#include "heapwright/emit/writing/parts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "heapwright/emit/writing/expressions.hpp"
#include "heapwright/emit/writing/text.hpp"

namespace heapwright::emit {
namespace {

// In letters of source text. A letter is less than a byte of bytecode, and a constant takes two letters or
// more.
constexpr std::size_t kMaxPartText = 10'000;
constexpr std::size_t kMaxUnitText = 80'000;

bool is_too_much(const Pieces& block) {
  std::size_t size = 0;
  for (const Piece& piece : block) {
    size += piece.text.size();
    if (piece.loop_depth >= kMaxLoopDepth) return true;
  }
  return size > kMaxPartText;
}

}  // namespace

std::string function_head(const Language& language, const Plan& plan, const MethodPlan& method,
                          mop::Type result, std::string_view name, std::string_view parameters) {
  const Syntax& syntax = plan.syntax;
  std::string all(method.has_children ? syntax.self : "");
  if (!parameters.empty()) append_item(all, parameters);
  const Syntax::Pattern pattern = method.may_wait && !syntax.coroutine.empty() ? syntax.coroutine
                                  : result.base == mop::kVoid                  ? syntax.procedure
                                                                               : syntax.function;
  return fill(pattern, {language.result_type(plan, result), name, all});
}

void Parts::shrink(const MethodPlan& method, Pieces& block) {
  while (is_too_much(block)) {
    Pieces calls;
    Pieces run;
    std::size_t size = 0;
    for (Piece& piece : block) {
      if (!run.empty() && size + piece.text.size() > kMaxPartText) {
        calls.push_back(replace(method, std::exchange(run, {})));
        size = 0;
      }
      size += piece.text.size();
      run.push_back(std::move(piece));
    }
    calls.push_back(replace(method, std::move(run)));
    block = std::move(calls);
  }
}

Piece Parts::replace(const MethodPlan& method, Pieces run) {
  const Syntax& syntax = plan_.syntax;
  const bool may_return = std::ranges::any_of(run, &Piece::may_return);
  std::string call = add(method, std::move(run));
  if (!may_return) return line_piece(syntax, std::move(call));
  Piece piece{.may_return = true};
  append_block(syntax, piece, fill(syntax.branch, {call}),
               {line_piece(syntax, fill("return $0", {syntax.truth}))});
  piece.text += syntax.close;
  return piece;
}

std::string Parts::add(const MethodPlan& method, Pieces body) {
  const Syntax& syntax = plan_.syntax;
  const bool may_return = std::ranges::any_of(body, &Piece::may_return);
  if (may_return && !always_returns(body))
    body.push_back(line_piece(syntax, fill("return $0", {syntax.falsehood})));
  if (units.empty() || units.back().text.size() > kMaxUnitText)
    units.push_back({fmt::format("_Parts{}", units.size())});
  const std::string name = fmt::format("_part{}", ++count_);
  const std::string parameters = fill("$0, $1", {fill(syntax.parameter, {syntax.frame_type, "_refs"}),
                                                 fill(syntax.parameter, {syntax.integers_type, "_ints"})});
  append_function(
      syntax, units.back().text,
      function_head(language_, plan_, method, {may_return ? mop::kBool : mop::kVoid}, name, parameters),
      body);
  return call_text(plan_, method, plan_.qualified(units.back().name, name), "_refs, _ints");
}

}  // namespace heapwright::emit
