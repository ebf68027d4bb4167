#pragma once

#include <map>
#include <unordered_map>

#include "classfile/patch.hpp"
#include "rewrite/emitter.hpp"
#include "rewrite/flow.hpp"
#include "rewrite/rewriter.hpp"

namespace heapwright::rewrite {

/// What the methods of one class share while they are rewritten.
struct ClassContext {
  classfile::ClassFile file;
  Registry& registry;
  bool application = false;
  /// Whether each of its methods, by name and descriptor, runs code that has no hooks: native or intrinsic.
  std::map<std::pair<std::string_view, std::string_view>, bool> opaque;
  HookConstants hooks;
  std::unordered_map<std::uint16_t, std::uint32_t> numbers;  ///< Of fields and constants, by constant.
};

/// Which hooks a method gets, besides those of allocations and stores.
struct Level {
  bool uses = false;
  bool offsets = false;
  bool callers = false;
  bool calls = false;
  bool request = false;
};

/// One method while its patch is built.
class MethodContext {
 public:
  MethodContext(ClassContext& type, const classfile::Member& member, const classfile::Code& body,
                Level wanted);

  Emitter into(std::string& piece) { return {piece, owner.file.pool, owner.hooks}; }
  Emitter before(classfile::Index index) { return into(patch.around[index].before); }
  Emitter after(classfile::Index index) { return into(patch.around[index].after); }

  /// Calls `add` with an emitter for the place before each return.
  void at_returns(const auto& add) {
    for (classfile::Index index = 0; index < code.instructions.size(); ++index) {
      if (flow.facts[index].reachable && is_return(code.instructions[index].op)) add(before(index));
    }
  }

  /// The site of an instruction. Those on one line share it, unless it names the class `made`.
  std::uint32_t site(classfile::Index index, std::string_view made = {});
  std::uint32_t field(std::uint16_t constant);
  /// The first of `count` locals that are free between two jumps.
  unsigned temporaries(unsigned count);
  /// The local that keeps the nearest application frame as it was on entry.
  [[nodiscard]] unsigned saved_caller() const { return code.max_locals; }
  /// With `level.calls`, the local that keeps the frame's depth.
  [[nodiscard]] unsigned saved_depth() const { return code.max_locals + 1; }
  /// Declares that the prologue sets one of those two.
  void keep_int(unsigned local);

  ClassContext& owner;
  const classfile::Member& method;
  const classfile::Code& code;
  const Level level;
  const Flow flow;
  classfile::Patch patch;

 private:
  std::vector<std::uint16_t> lines_;
  std::unordered_map<std::uint32_t, std::uint32_t> sites_;  // By line.
};

/// Whether a class belongs to the JDK by its name alone.
bool has_jdk_name(std::string_view internal_name);

// Each adds one family of hooks, in the file of its name.
void hook_instructions(MethodContext& method);
void hook_calls(MethodContext& method);
void hook_entry_and_exits(MethodContext& method);
void hook_frames(MethodContext& method);

}  // namespace heapwright::rewrite
