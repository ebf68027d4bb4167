#include "heapwright/mop/syntax/statements.hpp"

#include <algorithm>

#include "heapwright/mop/limits.hpp"
#include "heapwright/mop/syntax/expressions.hpp"

namespace heapwright::mop::syntax {
namespace {

bool always_returns(const Block& block) {
  return std::ranges::any_of(block.statements, [](const Stmt& statement) {
    return statement.kind == Stmt::Kind::kReturn ||
           (statement.blocks.size() == 2 && std::ranges::all_of(statement.blocks, always_returns));
  });
}

class BodyParser {
 public:
  BodyParser(Reader& reader, Method& method, Names parameters)
      : in_(reader), method_(method), expressions_(reader, method) {
    expressions_.locals = std::move(parameters);
  }

  void run() {
    method_.body = block();
    if (method_.result.base != kVoid && !always_returns(method_.body)) {
      in_.refuse(method_.body.end, "{} can end here without returning its {}", method_.name,
                 in_.program.name_of(method_.result));
    }
  }

 private:
  using Kind = Stmt::Kind;

  void enter_block() {
    if (++depth_ <= kMaxBlockDepth) return;
    in_.refuse(in_.here(), "blocks nest at most {} deep, and each Else If is a level: put a part in a method",
               kMaxBlockDepth);
  }

  Block block() {
    enter_block();
    in_.expect('{');
    Block made;
    while (!in_.is('}')) {
      if (!in_.accept(';')) made.statements.push_back(annotated());
    }
    made.end = in_.here();
    ++in_.position;
    --depth_;
    return made;
  }

  Stmt annotated() {
    Stmt made{.at = in_.here()};
    made.annotations = in_.annotations();
    if (!in_.is_word()) in_.expected("a statement");
    if (in_.is('(', 1) ? !builtin(made) : !keyword(made)) plain(made);
    for (const Expr& operand : made.operands) check_depth(operand, 1);
    return made;
  }

  /// The parser's own count misses what a chain of operators puts above its first operand.
  void check_depth(const Expr& expr, std::uint32_t depth) const {
    if (depth > kMaxExpressionDepth) expressions_.too_deep(expr.at);
    for (const Expr& operand : expr.operands) check_depth(operand, depth + 1);
  }

  /// What looks like a call.
  bool builtin(Stmt& made) {
    if (in_.accept_builtin("Loop")) {
      loop(made);
    } else if (in_.accept_builtin("If")) {
      branch(made);
    } else if (in_.accept_builtin("work")) {
      arguments(made, Kind::kWork, {kInteger});
    } else if (in_.accept_builtin("signal")) {
      arguments(made, Kind::kSignal, {kInteger});
    } else if (in_.accept_builtin("await")) {
      arguments(made, Kind::kAwait, {kInteger});
    } else if (in_.accept_builtin("use")) {
      arguments(made, Kind::kUse, {{kObject}});
    } else if (in_.accept_builtin("copy")) {
      arguments(made, Kind::kCopy, {{kObject}, kInteger, {kObject}, kInteger, kInteger});
      check_copy(made.operands[0], made.operands[2]);
    } else if (in_.accept_builtin("join")) {
      arguments(made, Kind::kJoin, {});
    } else if (in_.accept_builtin("checkpoint")) {
      arguments(made, Kind::kCheckpoint, {});
    } else if (in_.is_keyword("return", in_.methods)) {
      result(made);
    } else {
      return false;
    }
    return true;
  }

  /// What starts with a bare word.
  bool keyword(Stmt& made) {
    if (in_.is('=', 1) || in_.is('.', 1) || in_.is('[', 1)) return false;
    const auto take = [&](std::string_view word, Kind kind) {
      if (!in_.is_keyword(word, in_.classes)) return false;
      ++in_.position;
      made.kind = kind;
      return true;
    };
    if (in_.is_keyword("return", in_.classes)) {
      result(made);
    } else if (take("use", Kind::kUse)) {
      made.operands.push_back(expressions_.reference());
    } else if (take("spawn", Kind::kSpawn) || take("event", Kind::kEvent)) {
      made.operands.push_back(expressions_.call());
    } else {
      return take("join", Kind::kJoin) || take("checkpoint", Kind::kCheckpoint);
    }
    return true;
  }

  void plain(Stmt& made) {
    if (in_.is_keyword("Else", in_.classes) && in_.is('{', 1)) in_.refuse(in_.here(), "this Else has no If");
    const bool is_local = expressions_.locals.find(in_.text()).has_value();
    if ((in_.is_word(1) && !is_local) || (in_.is('[', 1) && in_.is(']', 2))) return declaration(made);
    if (in_.is('=', 1)) return local_assignment(made);
    if (in_.is_word(1) && in_.classes.find(in_.text())) return declaration(made);

    Expr target = expressions_.target();
    const Expr::Kind kind = target.kind;
    const Type type = target.type;
    made.operands.reserve(kind == Expr::Kind::kCall ? 1 : 2);
    made.operands.push_back(std::move(target));
    if (kind == Expr::Kind::kField || kind == Expr::Kind::kStatic || kind == Expr::Kind::kElement) {
      made.kind = Kind::kAssign;
      in_.expect('=');
      made.operands.push_back(expressions_.value(type));
    } else if (in_.is('=')) {
      in_.refuse(made.operands[0].at, "only a local, a field or an array's element can be assigned");
    } else if (kind == Expr::Kind::kCall) {
      made.kind = Kind::kCall;
    } else if (kind == Expr::Kind::kNewInstance || kind == Expr::Kind::kNewArray) {
      made.kind = Kind::kEvaluate;
    } else {
      in_.expected("'='");
    }
  }

  std::uint32_t add_local(std::string_view name, Type type, bool is_index = false) {
    expressions_.locals.add(name, method_.locals.size());
    method_.locals.push_back({std::string(name), type, is_index});
    return static_cast<std::uint32_t>(method_.locals.size() - 1);
  }

  /// The local of that name, if there is one, which must not be an index.
  std::optional<std::uint32_t> assignable(std::string_view name, Offset at) const {
    const auto id = expressions_.locals.find(name);
    if (id && method_.locals[*id].is_index)
      in_.refuse(at, "'{}' is a Loop's index, and cannot be assigned", name);
    return id;
  }

  void declaration(Stmt& made) {
    made.kind = Kind::kDeclare;
    const Type type = variable_type(in_);
    const Offset at = in_.here();
    const std::string_view name = in_.new_name("a local's name");
    const auto id = assignable(name, at);
    if (id && method_.locals[*id].type != type) {
      in_.refuse(at, "'{}' is already {} in this method, where a local has one type", name,
                 in_.program.name_of(method_.locals[*id].type));
    }
    if (!id && type == kInteger && in_.parameters.find(name)) {
      in_.refuse(at, "'{}' is a param: give the local another name", name);
    }
    made.operands.emplace_back();
    if (in_.accept('=')) {
      made.operands.push_back(expressions_.value(type));
    } else if (id || !expressions_.open_indexes.empty()) {
      // It may hold a value by now. The printer knows this one by its place, which is the name's.
      made.operands.push_back(type == kInteger ? Expr{Expr::Kind::kLiteral, at, kInteger}
                                               : Expr{Expr::Kind::kNull, at, {kNull}});
    }
    made.operands[0] = expressions_.local(id ? *id : add_local(name, type), at);
  }

  void local_assignment(Stmt& made) {
    made.kind = Kind::kAssign;
    const Offset at = in_.here();
    const std::string_view name = in_.new_name("a local's name");
    auto id = assignable(name, at);
    in_.expect('=');
    Expr value = id ? expressions_.value(method_.locals[*id].type) : expressions_.any();
    if (!id) {
      expressions_.require_value(value);
      if (value.type == kInteger && in_.parameters.find(name)) {
        in_.refuse(at, "'{}' is a param, and cannot be assigned", name);
      }
      id = add_local(name, value.type.base == kNull ? Type{kObject} : value.type);
    }
    made = with_operands(std::move(made), expressions_.local(*id, at), std::move(value));
  }

  void arguments(Stmt& made, Kind kind, std::initializer_list<Type> types) {
    made.kind = kind;
    for (const Type type : types) {
      if (!made.operands.empty()) in_.expect(',');
      made.operands.push_back(expressions_.value(type));
    }
    in_.expect(')');
  }

  void check_copy(const Expr& from, const Expr& to) const {
    const Program& program = in_.program;
    for (const Expr* array : {&from, &to}) {
      if (!array->type.is_array()) in_.refuse(array->at, "{} is not an array", program.name_of(array->type));
    }
    if (!program.is_subtype(from.type, to.type) && !program.is_subtype(to.type, from.type)) {
      in_.refuse(to.at, "{} cannot hold the elements of {}", program.name_of(to.type),
                 program.name_of(from.type));
    }
  }

  void result(Stmt& made) {
    made.kind = Kind::kReturn;
    ++in_.position;
    if (method_.result.base != kVoid) {
      made.operands.push_back(expressions_.value(method_.result));
    } else if (!in_.peek().starts_line && !in_.is('}') && !in_.is(';')) {
      in_.refuse(in_.here(), "{} is void, so it returns nothing", method_.name);
    }
  }

  void loop(Stmt& made) {
    const Offset at = in_.here();
    const std::string_view name = in_.new_name("the name of the Loop's index");
    auto id = expressions_.locals.find(name);
    if (id && (!method_.locals[*id].is_index || std::ranges::count(expressions_.open_indexes, *id) > 0)) {
      in_.refuse(at, "'{}' is already in use here: give the index another name", name);
    }
    made.operands.emplace_back();
    arguments(made, Kind::kLoop, {kInteger, kInteger, kInteger});
    const Expr& step = made.operands[3];
    if (step.kind == Expr::Kind::kLiteral && step.value == 0)
      in_.refuse(step.at, "a Loop's step cannot be 0");
    if (!id) id = add_local(name, kInteger, true);
    made.operands[0] = expressions_.local(*id, at);
    expressions_.open_indexes.push_back(*id);
    made.blocks.push_back(block());
    expressions_.open_indexes.pop_back();
  }

  void branch(Stmt& made) {
    made.kind = Kind::kIf;
    made.operands.push_back(expressions_.comparison());
    in_.expect(')');
    made.blocks.push_back(block());
    const bool chained = in_.is_keyword("If", in_.methods, 1) && in_.is('(', 2);
    if (!in_.spells("Else") || (!in_.is('{', 1) && !chained)) return;
    ++in_.position;
    if (!chained) return made.blocks.push_back(block());
    enter_block();
    made.blocks.emplace_back().statements.push_back(annotated());
    --depth_;
  }

  Reader& in_;
  Method& method_;
  ExpressionParser expressions_;
  std::uint32_t depth_ = 0;
};

}  // namespace

Type variable_type(Reader& reader) {
  const Offset at = reader.here();
  const Type type = reader.type();
  if (type.is_reference()) return type;
  if (type.base != kInt && type.base != kLong) {
    reader.refuse(at, "a local holds a reference or an int, not {}", reader.program.name_of(type));
  }
  return kInteger;
}

void parse_body(Reader& reader, Method& method, Names parameters) {
  BodyParser(reader, method, std::move(parameters)).run();
}

}  // namespace heapwright::mop::syntax
