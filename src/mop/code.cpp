#include "heapwright/mop/code.hpp"

#include <algorithm>

namespace heapwright::mop {
namespace {

/// Each reference field's place among those of an instance.
std::vector<std::uint32_t> slots_of_fields(const Program& program) {
  std::vector<std::uint32_t> slots(program.fields.size());
  for (std::uint32_t type = kBuiltinCount; type < program.classes.size(); ++type) {
    std::uint32_t slot = 0;
    for (const std::uint32_t field : program.instance_fields(type)) {
      if (program.fields[field].type.is_reference()) slots[field] = slot++;
    }
  }
  return slots;
}

class Lowering {
 public:
  Lowering(const Program& program, const std::vector<std::uint32_t>& slots, Code& code)
      : program_(program),
        slots_(slots),
        code_(code),
        method_(static_cast<std::uint32_t>(code.routines.size())),
        routine_(code.routines.emplace_back()) {}

  void run() {
    const Method& method = program_.methods[method_];
    routine_.null_register = static_cast<Register>(method.locals.size());
    next_temporary_ = routine_.register_count = routine_.null_register + 1;
    lower(method.body);
    statement_ = nullptr;
    add({.opcode = Opcode::kReturn, .from = routine_.null_register});
    for (Register each = 0; each < routine_.register_count; ++each) {
      if (each < routine_.null_register ? method.locals[each].type.is_reference()
                                        : each > routine_.null_register) {
        routine_.references.push_back(each);
      }
    }
  }

 private:
  [[nodiscard]] std::uint32_t next() const {
    return static_cast<std::uint32_t>(routine_.instructions.size());
  }

  std::uint32_t add(Instruction instruction) {
    instruction.statement = statement_;
    routine_.instructions.push_back(instruction);
    return next() - 1;
  }

  void add_point(Instruction instruction) {
    instruction.point = static_cast<std::uint32_t>(code_.points.size());
    code_.points.push_back({method_, add(instruction)});
  }

  void land(std::uint32_t jump) { routine_.instructions[jump].id = next(); }

  Register or_temporary(Register to) {
    if (to != kNoRegister) return to;
    routine_.register_count = std::max(routine_.register_count, next_temporary_ + 1);
    return next_temporary_++;
  }

  /// The register that has the value of `expr`, which is `to` if that is given.
  Register value(const Expr& expr, Register to = kNoRegister) {
    using Kind = Expr::Kind;
    if (expr.kind == Kind::kNull) return move(routine_.null_register, to);
    if (expr.kind == Kind::kLocal) return move(expr.id, to);
    if (expr.kind == Kind::kCast || expr.kind == Kind::kDowncast) {
      const Register cast = value(expr.operands[0], to);
      if (!program_.is_subtype(expr.operands[0].type, expr.type)) {
        add({.opcode = Opcode::kCheckCast, .holder = cast, .expr = &expr});
      }
      return cast;
    }
    if (expr.kind == Kind::kCall) {
      Instruction made = call(Opcode::kCall, expr);
      made.to = or_temporary(to);
      add_point(made);
      return made.to;
    }
    const bool has_holder = expr.kind == Kind::kField || expr.kind == Kind::kElement;
    const Register holder = has_holder ? value(expr.operands[0]) : kNoRegister;
    Instruction made{Opcode::kLoadElement, or_temporary(to), holder, kNoRegister, expr.id, 0, &expr};
    if (expr.kind == Kind::kNewInstance || expr.kind == Kind::kNewArray) {
      made.opcode = Opcode::kNew;
      made.id = static_cast<std::uint32_t>(code_.allocations.size());
      code_.allocations.push_back(static_cast<std::uint32_t>(code_.points.size()));
      add_point(made);
      return made.to;
    }
    if (expr.kind == Kind::kStatic) made.opcode = Opcode::kLoadStatic;
    if (expr.kind == Kind::kField) {
      made.opcode = Opcode::kLoad;
      made.id = slots_[expr.id];
    }
    add(made);
    return made.to;
  }

  Register move(Register from, Register to) {
    if (to == kNoRegister) return from;
    add({.opcode = Opcode::kMove, .to = to, .from = from});
    return to;
  }

  /// Evaluates the arguments, and gives the instruction to add after them.
  Instruction call(Opcode opcode, const Expr& expr) {
    std::vector<Register> arguments;
    arguments.reserve(expr.operands.size());
    for (const Expr& argument : expr.operands) {
      arguments.push_back(argument.type == kInteger ? kNoRegister : value(argument));
    }
    const auto first = static_cast<std::uint32_t>(routine_.arguments.size());
    routine_.arguments.insert(routine_.arguments.end(), arguments.begin(), arguments.end());
    return {.opcode = opcode, .id = first, .expr = &expr};
  }

  void assign(const Expr& place, const Expr& source) {
    if (place.type == kInteger) {
      add({.opcode = Opcode::kSetInteger, .to = place.id, .expr = &source});
    } else if (place.kind == Expr::Kind::kLocal) {
      value(source, place.id);
    } else if (place.kind == Expr::Kind::kStatic) {
      add({.opcode = Opcode::kStoreStatic, .from = value(source), .id = place.id, .expr = &place});
    } else {
      Instruction made{.opcode = Opcode::kStoreElement,
                       .holder = value(place.operands[0]),
                       .from = value(source),
                       .expr = &place};
      if (place.kind == Expr::Kind::kField) {
        made.opcode = program_.fields[place.id].is_weak ? Opcode::kStoreWeak : Opcode::kStore;
        made.id = slots_[place.id];
      }
      add(made);
    }
  }

  void loop(const Stmt& statement) {
    const Register index = statement.operands[0].id;
    const std::uint32_t start = add({.opcode = Opcode::kLoopStart, .to = index});
    lower(statement.blocks[0]);
    statement_ = &statement;
    add({.opcode = Opcode::kLoopNext, .to = index, .id = start + 1});
    land(start);
  }

  void branch(const Stmt& statement) {
    std::uint32_t jump = add({.opcode = Opcode::kJumpUnless, .expr = statement.operands.data()});
    lower(statement.blocks[0]);
    if (statement.blocks.size() == 2) {
      statement_ = &statement;
      const std::uint32_t over = add({Opcode::kJump});
      land(jump);
      jump = over;
      lower(statement.blocks[1]);
    }
    land(jump);
  }

  void lower(const Block& block) {
    for (const Stmt& statement : block.statements) {
      statement_ = &statement;
      lower(statement);
      const Register first = routine_.null_register + 1;
      if (next_temporary_ > first && statement.kind != Stmt::Kind::kReturn) {
        add({.opcode = Opcode::kRelease, .to = first, .id = next_temporary_ - first});
      }
      next_temporary_ = first;
    }
  }

  void lower(const Stmt& statement) {
    using Kind = Stmt::Kind;
    const std::vector<Expr>& operands = statement.operands;
    switch (statement.kind) {
      case Kind::kAssign:
      case Kind::kDeclare:
        if (operands.size() == 2) assign(operands[0], operands[1]);
        break;
      case Kind::kCall: add_point(call(Opcode::kCall, operands[0])); break;
      case Kind::kSpawn: add_point(call(Opcode::kSpawn, operands[0])); break;
      case Kind::kEvent: {
        const Instruction handler = call(Opcode::kCall, operands[0]);
        add({Opcode::kBeginRequest});
        add_point(handler);
        add({Opcode::kEndRequest});
        break;
      }
      case Kind::kEvaluate: value(operands[0]); break;
      case Kind::kReturn:
        add({.opcode = Opcode::kReturn,
             .from = operands.empty() ? routine_.null_register : value(operands[0])});
        break;
      case Kind::kLoop: loop(statement); break;
      case Kind::kIf: branch(statement); break;
      case Kind::kUse:
        add({.opcode = Opcode::kUse, .holder = value(operands[0]), .expr = operands.data()});
        break;
      case Kind::kCopy: {
        const Register from = value(operands[0]);
        add({.opcode = Opcode::kCopy, .holder = value(operands[2]), .from = from});
        break;
      }
      case Kind::kWork: add({.opcode = Opcode::kWork, .expr = operands.data()}); break;
      case Kind::kSignal: add({.opcode = Opcode::kSignal, .expr = operands.data()}); break;
      case Kind::kAwait: add_point({.opcode = Opcode::kAwait, .expr = operands.data()}); break;
      case Kind::kJoin: add_point({Opcode::kJoin}); break;
      case Kind::kCheckpoint: add({Opcode::kCheckpoint}); break;
    }
  }

  const Program& program_;
  const std::vector<std::uint32_t>& slots_;
  Code& code_;
  std::uint32_t method_;
  Routine& routine_;
  const Stmt* statement_ = nullptr;
  Register next_temporary_ = 0;
};

}  // namespace

Code lower(const Program& program) {
  const std::vector<std::uint32_t> slots = slots_of_fields(program);
  Code code;
  while (code.routines.size() < program.methods.size()) Lowering(program, slots, code).run();
  return code;
}

}  // namespace heapwright::mop
