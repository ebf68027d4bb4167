// Hooks at the start and the ends of methods. They depend on those of instructions and calls.

#include <algorithm>

#include "classfile/descriptor.hpp"
#include "rewrite/context.hpp"

namespace heapwright::rewrite {
namespace {

using namespace classfile;

/// A method that starts by loading a reference from `this` has that use logged by the load.
bool starts_with_load(const MethodContext& method) {
  const auto& instructions = method.code.instructions;
  return instructions.size() > 1 && instructions[0].op == kAload && instructions[0].operand == 0 &&
         instructions[1].op == kGetfield &&
         is_reference(method.owner.file.pool.member(instructions[1].operand).descriptor);
}

void hook_receiver(MethodContext& method, Emitter& entry) {
  if (!method.level.uses || method.method.is(kStatic)) return;
  if (method.method.name != "<init>") {
    if (!starts_with_load(method)) entry.self().call(hook::kUsed);
  } else if (method.flow.shares_this) {
    // Other methods have logged uses of the object, which must be told apart from those that follow.
    method.at_returns([](Emitter exit) { exit.self().call(hook::kConstructed); });
  }
}

/// When the JDK has called application code, the nearest application frame must go back to what it was.
void restore_caller(MethodContext& method, Emitter& entry) {
  if (!method.patch.kept_ints.contains(method.saved_caller())) return;
  entry.call(hook::kCaller).store("I", method.saved_caller());
  const auto restore = [&](Emitter exit) { exit.load("I", method.saved_caller()).call(hook::kAt); };
  method.at_returns(restore);
  if (method.method.name != "<init>") restore(method.into(method.patch.on_throw));
}

/// The VM keeps what these methods resolve in the caller's constant pool.
void hook_linkage(MethodContext& method) {
  const std::string_view name = method.method.name;
  if (name == "linkCallSite" || name == "linkMethod") {
    const unsigned appendix = Signature(method.method.descriptor).parameter_slots - 1;
    method.at_returns([&](Emitter exit) { exit.load("L", appendix).call(hook::kLinked); });
  } else if (name == "linkDynamicConstant" || name == "linkMethodHandleConstant" ||
             name == "findMethodHandleType") {
    method.at_returns([](Emitter exit) { exit.ops({kDup}).push(0).call(hook::kConstant); });
  }
}

void hook_jdk_method(MethodContext& method, Emitter& entry) {
  const std::string_view owner = method.owner.file.name();
  const std::string_view name = method.method.name;
  const std::string_view descriptor = method.method.descriptor;
  if (owner == "java/lang/Object" && name == "<init>") {
    entry.self().call(hook::kCreated);
  } else if (owner == "java/lang/Thread" && name == "join" && descriptor == "(J)V") {
    method.at_returns([](Emitter exit) { exit.self().call(hook::kJoined); });
  } else if (owner == "java/lang/VirtualThread") {
    if (name == "start" && descriptor != "()V") entry.self().call(hook::kStarting);
    if ((name == "afterDone" || name == "afterTerminate") && descriptor != "()V")
      entry.self().call(hook::kEnded);
  } else if (owner == "java/lang/invoke/MethodHandleNatives") {
    hook_linkage(method);
  }
}

}  // namespace

void hook_entry_and_exits(MethodContext& method) {
  Emitter entry = method.into(method.patch.prologue);
  hook_receiver(method, entry);
  restore_caller(method, entry);
  hook_jdk_method(method, entry);
}

}  // namespace heapwright::rewrite
