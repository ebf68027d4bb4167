#include "heapwright/emit/writing/methods.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "heapwright/emit/writing/expressions.hpp"
#include "heapwright/emit/writing/text.hpp"

namespace heapwright::emit {
namespace {

// The most that the support code allocates for each, which the census allows for.
constexpr Bytes kThreadOverhead = 8192;
constexpr Bytes kLatchOverhead = 512;
constexpr Bytes kWeakOverhead = 64;
constexpr Bytes kFrameOverhead = 64;
constexpr Bytes kSlotOverhead = 16;

class MethodWriter {
 public:
  MethodWriter(const Language& language, const Plan& plan, std::uint32_t id, Parts& parts)
      : language_(language),
        plan_(plan),
        syntax_(plan.syntax),
        id_(id),
        method_(plan.program.methods[id]),
        facts_(plan.methods[id]),
        parts_(parts),
        variables_(language, plan, id),
        keeps_(syntax_.drops_roots_early && facts_.takes_time && !facts_.is_split),
        may_hold_(method_.locals.size()) {
    std::fill_n(may_hold_.begin(), method_.parameter_count, true);
    for (std::uint32_t local = 0; local < method_.locals.size(); ++local) {
      if (method_.locals[local].type.is_reference()) references_.push_back(local);
    }
  }

  void write(std::string& unit) {
    Pieces body = block(method_.body);
    if (facts_.is_split) {
      body = around_frame(parts_.add(facts_, std::move(body)));
    } else {
      if (!always_returns(body)) keep_locals(body);
      variables_.complete(body);
    }
    std::string parameters;
    for (std::uint32_t local = 0; local < method_.parameter_count; ++local) {
      append_item(parameters, fill(syntax_.parameter, {variables_.type(local), variables_.name(local)}));
    }
    append_function(
        syntax_, unit,
        function_head(language_, plan_, facts_, method_.result, plan_.names.methods[id_], parameters), body);
  }

 private:
  using Kind = mop::Stmt::Kind;
  using Operands = std::vector<mop::Expr>;

  void add(Pieces& out, std::string statement) const {
    out.push_back(line_piece(syntax_, std::move(statement)));
  }
  void assign(Pieces& out, std::string_view place, std::string_view value) const {
    add(out, fill("$0 = $1", {place, value}));
  }

  void allow_for(Bytes overhead, Pieces& out) const {
    if (plan_.options.census) add(out, syntax_.call_driver("overhead", std::to_string(overhead)));
  }

  /// The body of a split method's own function.
  Pieces around_frame(std::string call) {
    Pieces out;
    const std::uint32_t references = variables_.reference_slots();
    const std::uint32_t integers = variables_.integer_slots();
    allow_for(kFrameOverhead + kSlotOverhead * (references + integers), out);
    add(out, fill(syntax_.variable,
                  {syntax_.frame_type, "_refs", syntax_.call_support("frame", std::to_string(references))}));
    add(out, fill(syntax_.variable, {syntax_.integers_type, "_ints",
                                     syntax_.call_support("integers", std::to_string(integers))}));
    for (std::uint32_t local = 0; local < method_.parameter_count; ++local) {
      assign(out, variables_.place(local), variables_.name(local));
      if (method_.locals[local].type.is_reference()) assign(out, variables_.name(local), syntax_.null);
    }
    add(out, std::move(call));
    const std::string leave = syntax_.call_support("leave", "_refs");
    add(out,
        method_.result.base == mop::kVoid ? leave : "return " + variables_.cast(method_.result, leave).text);
    return out;
  }

  Pieces block(const mop::Block& body) {
    Pieces out;
    out.reserve(body.statements.size() + 4);
    ++depth_;
    // Java refuses statements that cannot be reached.
    for (auto next = body.statements.begin(); next != body.statements.end() && !always_returns(out); ++next) {
      statement(*next, out);
    }
    --depth_;
    if (facts_.is_split) parts_.shrink(facts_, out);
    return out;
  }

  void statement(const mop::Stmt& each, Pieces& out) {
    Expressions expressions(language_, plan_, variables_, each, facts_.is_split, out);
    const Operands& operands = each.operands;
    switch (each.kind) {
      case Kind::kLoop: return loop(each, expressions, out);
      case Kind::kIf: return branch(each, expressions, out);
      case Kind::kReturn: return leave(operands, expressions, out);
      case Kind::kAssign:
      case Kind::kDeclare:
        if (operands.size() == 2) store(operands[0], operands[1], expressions, out);
        break;
      case Kind::kCall: add(out, expressions.call(operands[0])); break;
      case Kind::kSpawn: spawn(operands[0], expressions, out); break;
      case Kind::kEvent: {
        const std::string begin = variables_.hold_integer(syntax_.call_driver("eventBegin"), out);
        add(out, expressions.call(operands[0]));
        add(out, syntax_.call_driver("eventEnd", begin));
        break;
      }
      case Kind::kEvaluate: add(out, fill(syntax_.discard, {expressions.value(operands[0])})); break;
      case Kind::kUse: add(out, syntax_.call_support("use", expressions.value(operands[0]))); break;
      case Kind::kWork: add(out, syntax_.call_support("work", expressions.value(operands[0]))); break;
      case Kind::kCopy: copy(operands, expressions, out); break;
      case Kind::kSignal:
        allow_for(kLatchOverhead, out);
        add(out, syntax_.call_support("signal", expressions.value(operands[0])));
        break;
      case Kind::kAwait:
        allow_for(kLatchOverhead, out);
        add(out, fill(syntax_.await, {expressions.value(operands[0])}));
        break;
      case Kind::kJoin:
        allow_for(kLatchOverhead, out);
        add(out, std::string(syntax_.join));
        break;
      case Kind::kCheckpoint: checkpoint(each, out); break;
    }
    variables_.end_statement(out);
  }

  void store(const mop::Expr& place, const mop::Expr& source, Expressions& expressions, Pieces& out) {
    if (place.kind == mop::Expr::Kind::kLocal)
      return store_local(place.id, source, expressions.value(source), out);
    if (place.kind == mop::Expr::Kind::kElement) {
      return add(
          out, fill(syntax_.set_element, {expressions.holder(place.operands[0]),
                                          expressions.index(place.operands[1]), expressions.value(source)}));
    }
    const std::string target =
        place.kind == mop::Expr::Kind::kField ? expressions.field(place) : plan_.field_references[place.id];
    const std::string value = expressions.value(source);
    if (!plan_.program.fields[place.id].is_weak) return assign(out, target, value);
    allow_for(kWeakOverhead, out);
    assign(out, target, syntax_.call_support("weak", value));
  }

  void store_local(std::uint32_t local, const mop::Expr& source, std::string value, Pieces& out) {
    if (depth_ == 1 && variables_.is_undeclared(local)) {
      out.push_back(variables_.declare(local, value));
    } else {
      if (keeps_ && may_hold_[local] && source.type != mop::kInteger) {
        // The old value is a root until the new one is ready.
        const std::string old = variables_.read_reference(local).text;
        if (is_at_hand(source)) {
          add(out, syntax_.call_support("keep", old));
        } else {
          value = syntax_.call_support("replace", fill("$0, $1", {old, value}));
        }
      }
      assign(out, variables_.place(local), value);
    }
    may_hold_[local] = true;
  }

  static bool is_at_hand(const mop::Expr& expr) {
    return expr.kind == mop::Expr::Kind::kLocal || expr.kind == mop::Expr::Kind::kNull;
  }

  void keep_locals(Pieces& out, std::optional<std::uint32_t> except = {}) {
    if (!keeps_) return;
    for (const std::uint32_t local : references_) {
      if (may_hold_[local] && local != except)
        add(out, syntax_.call_support("keep", variables_.read_reference(local).text));
    }
  }

  void leave(const Operands& operands, Expressions& expressions, Pieces& out) {
    std::string result = operands.empty() ? "" : expressions.value(operands[0]);
    if (facts_.is_split) {
      if (!operands.empty()) assign(out, "_refs[0]", result);
      result = syntax_.truth;
    }
    Pieces keeps;
    variables_.end_statement(keeps);
    const bool returns_local = !operands.empty() && operands[0].kind == mop::Expr::Kind::kLocal;
    keep_locals(keeps, returns_local ? std::optional(operands[0].id) : std::nullopt);
    if (keeps_ && !keeps.empty()) {
      if (!operands.empty() && !is_at_hand(operands[0])) {
        result = variables_.add_variable("result", method_.result, result, out.emplace_back().text);
      }
      out.insert(out.end(), keeps.begin(), keeps.end());
    }
    add(out, result.empty() ? "return" : "return " + result);
    out.back().may_return = out.back().always_returns = true;
  }

  void branch(const mop::Stmt& each, Expressions& expressions, Pieces& out) {
    const std::string head = fill(syntax_.branch, {expressions.comparison(each.operands[0])});
    variables_.end_statement(out);
    Piece piece;
    const Pieces taken = block(each.blocks[0]);
    append_block(syntax_, piece, head, taken);
    if (each.blocks.size() == 2) {
      const Pieces other = block(each.blocks[1]);
      append_block(syntax_, piece, syntax_.otherwise, other);
      piece.always_returns = always_returns(taken) && always_returns(other);
    }
    piece.text += syntax_.close;
    out.push_back(std::move(piece));
  }

  void loop(const mop::Stmt& each, Expressions& expressions, Pieces& out) {
    const std::uint32_t index = each.operands[0].id;
    Piece piece;
    const std::string head = loop_head(each.operands, expressions, piece.text);
    variables_.end_statement(out);
    if (keeps_) {
      // From the second turn, a local may hold what a later statement assigned.
      mop::for_each_statement(each.blocks[0], [&](const mop::Stmt& inner) {
        const Operands& operands = inner.operands;
        if (operands.size() == 2 && operands[0].kind == mop::Expr::Kind::kLocal)
          may_hold_[operands[0].id] = true;
      });
    }
    Pieces body = block(each.blocks[0]);
    if (facts_.is_split) {
      body.insert(body.begin(),
                  line_piece(syntax_, fill("$0 = $1", {variables_.place(index), variables_.name(index)})));
    }
    append_block(syntax_, piece, head, body);
    piece.text += syntax_.close;
    ++piece.loop_depth;
    out.push_back(std::move(piece));
  }

  /// Appends to `before` what evaluates the bounds once.
  std::string loop_head(const Operands& operands, Expressions& expressions, std::string& before) {
    const std::string& name = variables_.name(operands[0].id);
    const Integer from = expressions.integer(operands[1]);
    Integer to = expressions.integer(operands[2]);
    Integer step = expressions.integer(operands[3]);
    const bool rises = step.least > 0;
    const bool falls = step.most < 0;
    Integer index{name, from.least, from.most};
    if (!falls && to.most > from.least) index.most = rises ? to.most - 1 : std::max(from.most, to.most - 1);
    if (!rises && to.least < from.most)
      index.least = falls ? to.least + 1 : std::min(from.least, to.least + 1);
    variables_.bound_index(operands[0].id, index.least, index.most);
    if (!syntax_.range_loop.empty()) return fill(syntax_.range_loop, {name, from.text, to.text, step.text});

    fix(to, operands[2], "end", before);
    fix(step, operands[3], "step", before);
    const std::string all = fill("$0, $1, $2", {name, to.text, step.text});
    const std::string condition = rises || falls ? fill("$0 $1 $2", {name, rises ? "<" : ">", to.text})
                                                 : syntax_.call_support("before", all);
    const bool cannot_wrap =
        (rises && index.most <= INT64_MAX - step.most) || (falls && index.least >= INT64_MIN - step.least);
    const Integer next = cannot_wrap ? Arithmetic(syntax_).apply(mop::Expr::Kind::kAdd, index, step)
                                     : Integer{syntax_.call_support("advance", all)};
    const std::string advance = next.binding != Integer::kSum ? fill("$0 = $1", {name, next.text})
                                : step.text == "1"            ? name + "++"
                                                              : fill("$0 += $1", {name, step.text});
    return fill(syntax_.loop, {name, from.text, condition, advance});
  }

  /// Makes a bound a thing that the loop cannot change.
  void fix(Integer& bound, const mop::Expr& source, std::string_view stem, std::string& before) {
    const bool is_constant = bound.is_literal || source.kind == mop::Expr::Kind::kParameter ||
                             (source.kind == mop::Expr::Kind::kLocal && !facts_.assigns[source.id]);
    if (!is_constant)
      bound = {variables_.add_variable(stem, {mop::kLong}, bound.text, before), bound.least, bound.most};
  }

  void copy(const Operands& operands, Expressions& expressions, Pieces& out) {
    const mop::Type element = operands[0].type.element();
    add(out, fill(syntax_.copy, {expressions.value(operands[0]), expressions.index(operands[1]),
                                 expressions.value(operands[2]), expressions.index(operands[3]),
                                 expressions.index(operands[4]), std::to_string(slot_size(element, 0))}));
  }

  /// The new thread takes each reference out of its list, so that only its own local holds it.
  void spawn(const mop::Expr& call, Expressions& expressions, Pieces& out) {
    std::string references;
    std::string integers;
    std::string arguments;
    std::size_t reference_count = 0;
    for (std::size_t index = 0; index < call.operands.size(); ++index) {
      const mop::Type type = plan_.program.methods[call.id].locals[index].type;
      append_item(type.is_reference() ? references : integers, expressions.value(call.operands[index]));
      append_item(
          arguments,
          type.is_reference()
              ? variables_.cast(type, fill(syntax_.take_reference, {std::to_string(reference_count++)})).text
              : fill(syntax_.take_integer, {std::to_string(index - reference_count)}));
    }
    const MethodPlan& callee = plan_.methods[call.id];
    allow_for(kThreadOverhead, out);
    add(out,
        fill(syntax_.spawn, {call_text(plan_, callee, callee.reference, arguments), references, integers}));
  }

  void checkpoint(const mop::Stmt& each, Pieces& out) {
    if (!plan_.options.census) return;
    add(out, plan_.qualified("Program", "_beginShape()"));
    for (const std::uint32_t local : references_) {
      add(out, syntax_.call_driver("shapeRoot", variables_.read_reference(local).text));
    }
    add(out, syntax_.call_driver("shapeEnd", std::to_string(plan_.program.line_of(each.at))));
  }

  const Language& language_;
  const Plan& plan_;
  const Syntax& syntax_;
  std::uint32_t id_;
  const mop::Method& method_;
  const MethodPlan& facts_;
  Parts& parts_;
  Variables variables_;
  bool keeps_;                             // Whether its locals need help to stay roots.
  std::vector<bool> may_hold_;             // By local: whether it can be other than null by now.
  std::vector<std::uint32_t> references_;  // The locals that are.
  std::uint32_t depth_ = 0;
};

}  // namespace

void write_method(const Language& language, const Plan& plan, std::uint32_t method, Parts& parts,
                  std::string& unit) {
  MethodWriter(language, plan, method, parts).write(unit);
}

}  // namespace heapwright::emit
