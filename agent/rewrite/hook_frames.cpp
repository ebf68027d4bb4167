// Hooks that mark a method's frame as a call, or as a request. They go outside all others.

#include <algorithm>

#include "classfile/descriptor.hpp"
#include "rewrite/context.hpp"

namespace heapwright::rewrite {
namespace {

using namespace classfile;

/// Whether the instruction may allocate, or store a reference.
bool may_touch_references(const MethodContext& method, const Instruction& instruction) {
  const Opcode op = instruction.op;
  if (op == kPutfield || op == kPutstatic)
    return is_reference(method.owner.file.pool.member(instruction.operand).descriptor);
  return is_invoke(op) || (op >= kNew && op <= kAnewarray) || op == kMultianewarray || op == kAastore;
}

/// A compiler lets the handlers of `finally` and `synchronized` cover their own start, and the JIT gives up
/// on a method that makes a call there.
Index past_own_range(const Code& code, Index target) {
  for (const Handler& handler : code.handlers) {
    if (handler.target == target && handler.start <= target && target < handler.end) return handler.end;
  }
  return target;
}

void hook_handlers(MethodContext& method) {
  std::vector<bool> hooked(method.code.instructions.size());
  for (const Handler& handler : method.code.handlers) {
    const Index index = past_own_range(method.code, handler.target);
    if (index >= hooked.size() || hooked[index] || !method.flow.facts[index].reachable) continue;
    hooked[index] = true;
    std::string piece;
    method.into(piece).load("I", method.saved_depth()).call(hook::kCaught);
    method.patch.around[index].before.insert(0, piece);
  }
}

void hook_frame(MethodContext& method) {
  const auto touches = [&](const Instruction& it) { return may_touch_references(method, it); };
  if (std::ranges::none_of(method.code.instructions, touches)) return;
  const unsigned depth = method.saved_depth();
  method.keep_int(depth);
  std::string entry;
  method.into(entry).push(method.site(0)).call(hook::kEntered).store("I", depth);
  method.patch.prologue.insert(0, entry);

  const bool has_result = is_reference(Signature(method.method.descriptor).result);
  method.at_returns([&](Emitter exit) {
    if (has_result) exit.ops({kDup});
    exit.load("I", depth).call(has_result ? hook::kLeftWith : hook::kLeft);
  });
  if (method.method.name != "<init>") method.into(method.patch.on_throw).load("I", depth).call(hook::kLeft);
  hook_handlers(method);
}

void hook_request(MethodContext& method) {
  std::string entry;
  method.into(entry).push(method.site(0)).call(hook::kRequestBegins);
  method.patch.prologue.insert(0, entry);
  method.at_returns([](Emitter exit) { exit.call(hook::kRequestEnds); });
  method.into(method.patch.on_throw).call(hook::kRequestEnds);
}

}  // namespace

void hook_frames(MethodContext& method) {
  if (method.level.calls) hook_frame(method);
  if (method.level.request) hook_request(method);
}

}  // namespace heapwright::rewrite
