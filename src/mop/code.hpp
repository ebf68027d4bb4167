#pragma once

#include <cstdint>
#include <vector>

#include "heapwright/mop/program.hpp"

// A program lowered to instructions that each do one thing to references, for the interpreter and for
// analyses. Integer expressions stay trees. It points into the `Program`, which must outlive it.
namespace heapwright::mop {

/// A method's locals, then one register that is always null, then the temporaries of a statement. Each that
/// holds a reference is a root.
using Register = std::uint32_t;
inline constexpr Register kNoRegister = UINT32_MAX;

enum class Opcode : std::uint8_t {
  kSetInteger,    ///< `to` = `expr`.
  kMove,          ///< `to` = `from`.
  kNew,           ///< `to` = `expr`, which is allocation number `id`.
  kLoad,          ///< `to` = `holder`.`expr`, which is reference slot `id`.
  kLoadElement,   ///< `to` = `holder`[the index of `expr`].
  kLoadStatic,    ///< `to` = field `id`.
  kStore,         ///< `holder`.`expr` = `from`, in slot `id`.
  kStoreWeak,     ///< The same.
  kStoreElement,  ///< `holder`[the index of `expr`] = `from`.
  kStoreStatic,   ///< Field `id` = `from`.
  kCheckCast,     ///< `holder` is null, or of the type of `expr`.
  kUse,           ///< Of `holder`.
  kCopy,          ///< From array `from` to array `holder`.
  kRelease,       ///< The statement ends, and its `id` temporaries, from `to` on, become null.
  kCall,          ///< `to`, unless it is none, = `expr`. Its arguments start at `Routine::arguments[id]`.
  kSpawn,         ///< The same, with no result.
  kBeginRequest,  ///< The next instruction is its call.
  kEndRequest,
  kReturn,      ///< With `from`.
  kJump,        ///< To instruction `id`.
  kJumpUnless,  ///< The same, unless `expr` holds.
  kLoopStart,   ///< Sets index `to`, or jumps to `id` if there is nothing to do.
  kLoopNext,    ///< Steps index `to` and jumps to `id`, unless the loop is over.
  kWork,
  kSignal,
  kAwait,
  kJoin,
  kCheckpoint,
};

struct Instruction {
  Opcode opcode{};
  Register to = kNoRegister;
  Register holder = kNoRegister;
  Register from = kNoRegister;
  std::uint32_t id = 0;
  std::uint32_t point = 0;  ///< In `Code::points`, if it is one.
  const Expr* expr = nullptr;
  const Stmt* statement = nullptr;  ///< Null for the return at a method's end.
};

struct Routine {
  std::vector<Instruction> instructions;
  std::vector<Register> arguments;   ///< Of all its calls. `kNoRegister` stands for an integer.
  std::vector<Register> references;  ///< The registers that may hold one.
  Register null_register = 0;
  std::uint32_t register_count = 0;
};

/// Where a thread can stand while a collector runs: an allocation, a call, a spawn, an await or a join.
struct Point {
  std::uint32_t method = 0;
  std::uint32_t instruction = 0;
};

struct Code {
  std::vector<Routine> routines;  ///< By method.
  std::vector<Point> points;
  std::vector<std::uint32_t> allocations;  ///< The point of each.

  [[nodiscard]] const Instruction& at(Point point) const {
    return routines[point.method].instructions[point.instruction];
  }
};

Code lower(const Program& program);

}  // namespace heapwright::mop
