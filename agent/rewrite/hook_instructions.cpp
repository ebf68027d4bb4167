// Hooks for the instructions that allocate arrays, and that read or write the heap.
//
// Stores and loads are logged after they happen, so one that throws is not. Operands are copied on the stack
// and never pass through new locals, so that the JVM's message for a null pointer names what it would have
// named. In the comments, the top of the stack is on the right.

#include "classfile/descriptor.hpp"
#include "rewrite/context.hpp"

namespace heapwright::rewrite {
namespace {

using namespace classfile;

/// The third argument of the `accessed` hook.
std::uint32_t access_code(std::string_view type, bool write) {
  constexpr std::string_view kLetters = "ZBCSIFJD";
  const auto width = 1U << kLetters.find(type[0]) / 2;
  return width << 1 | (write ? 1 : 0);
}

class InstructionHooks {
 public:
  InstructionHooks(MethodContext& method, Index index)
      : method_(method),
        index_(index),
        instruction_(method.code.instructions[index]),
        fact_(method.flow.facts[index]),
        before_(method.before(index)),
        after_(method.after(index)) {}

  void add() {
    switch (instruction_.op) {
      case kNewarray:
      case kAnewarray: return allocation(hook::kAllocated);
      case kMultianewarray: return allocation(hook::kAllocatedArrays);
      case kLdc:
      case kLdcW: return constant();
      case kGetstatic:
      case kPutstatic: return static_field();
      case kGetfield: return get_field();
      case kPutfield: return put_field();
      case kAaload: return load_element();
      case kAastore: return store_element();
      case kArraylength:
      case kCheckcast:
      case kInstanceof:
      case kMonitorenter:
        if (needs_use()) before_.ops({kDup}).call(hook::kUsed);
        return;
      default:
        if (is_array_load(instruction_.op) || is_array_store(instruction_.op)) primitive_element();
    }
  }

 private:
  [[nodiscard]] bool needs_use() const {
    return method_.level.uses && fact_.subject == Fact::kOther && (!fact_.just_used || method_.level.offsets);
  }
  [[nodiscard]] MemberRef field() const { return method_.owner.file.pool.member(instruction_.operand); }
  std::uint32_t field_number() { return method_.field(instruction_.operand); }

  void allocation(const Hook& hook) { after_.ops({kDup}).push(method_.site(index_)).call(hook); }

  /// The VM makes a string constant unseen. The other kinds are made by Java code, in `MethodHandleNatives`.
  void constant() {
    if (method_.owner.file.pool.tag(instruction_.operand) != Tag::kString) return;
    std::uint32_t& number = method_.owner.numbers[instruction_.operand];
    if (number == 0) number = method_.owner.registry.add_constant();
    after_.ops({kDup}).push(number).call(hook::kConstant);
  }

  void static_field() {
    const MemberRef ref = field();
    const bool put = instruction_.op == kPutstatic;
    if (!is_reference(ref.descriptor) || (!put && !method_.level.uses)) return;
    (put ? before_ : after_).ops({kDup});
    after_.with_constant(kLdcW, ref.owner_index).push(field_number());
    after_.call(put ? hook::kStoredStatic : hook::kLoadedStatic);
  }

  void get_field() {
    if (!method_.level.uses) return;
    if (!is_reference(field().descriptor)) return primitive_field({kDup});
    if (fact_.subject == Fact::kConstructedThis && !method_.level.offsets) {
      after_.ops({kDup}).call(hook::kAcquired);
    } else {
      before_.ops({kDup});
      after_.ops({kDupX1}).push(field_number()).call(hook::kLoaded);  // value holder value
    }
  }

  void put_field() {
    const MemberRef ref = field();
    if (fact_.subject == Fact::kUninitializedThis) return;  // Logged after the call to super().
    if (slots(ref.descriptor) == 2) return primitive_field({kDup2X1, kPop2, kDupX2});  // holder value holder
    if (!is_reference(ref.descriptor)) return primitive_field({kDup2, kPop});
    before_.ops({kDup2});
    if (ref.name == "discovered" && ref.owner == "java/lang/ref/Reference") {
      // Only the reference handler writes this field, as it takes each reference that the collector has
      // cleared.
      after_.ops({kPop}).push(1).call(hook::kCleared);
    } else {
      after_.push(field_number());
      after_.call(fact_.subject == Fact::kConstructedThis ? hook::kInitialized : hook::kStored);
    }
  }

  /// `copy_holder` leaves a copy of the holder on top of the stack.
  void primitive_field(std::initializer_list<Opcode> copy_holder) {
    if (method_.level.offsets) {
      constexpr std::uint32_t kInConstructor = 0x100;
      const std::uint32_t code = access_code(field().descriptor, instruction_.op == kPutfield) |
                                 (fact_.subject == Fact::kConstructedThis ? kInConstructor : 0);
      before_.ops(copy_holder).push(field_number()).push(code).call(hook::kAccessed);
    } else if (needs_use()) {
      before_.ops(copy_holder).call(hook::kUsed);
    }
  }

  void load_element() {
    if (!method_.level.uses) return;
    before_.ops({kDup2});
    after_.ops({kDupX2}).call(hook::kLoadedElement);  // value array index value
  }

  void store_element() {
    before_.ops({kDupX2, kPop, kDup2X1, kDup2X1, kPop2});  // array index array index value
    after_.call(hook::kStoredElement);
  }

  void primitive_element() {
    if (!needs_use()) return;
    const Opcode op = instruction_.op;
    // Each leaves a copy of the array and the index on top.
    if (is_array_load(op)) {
      before_.ops({kDup2});
    } else if (op == kLastore || op == kDastore) {
      before_.ops({kDup2X2, kPop2, kDup2X2});
    } else {
      before_.ops({kDupX2, kPop, kDup2X1});
    }
    if (method_.level.offsets) {
      before_.push(is_array_store(op) ? 1 : 0).call(hook::kAccessedElement);
    } else {
      before_.ops({kPop}).call(hook::kUsed);
    }
  }

  MethodContext& method_;
  Index index_;
  const Instruction& instruction_;
  const Fact& fact_;
  Emitter before_;
  Emitter after_;
};

}  // namespace

void hook_instructions(MethodContext& method) {
  for (Index index = 0; index < method.code.instructions.size(); ++index) {
    if (method.flow.facts[index].reachable) InstructionHooks(method, index).add();
  }
}

}  // namespace heapwright::rewrite
