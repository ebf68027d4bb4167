// Hooks around calls: to constructors, and to native and intrinsic methods, whose bodies can have none.

#include <algorithm>
#include <array>
#include <set>
#include <span>

#include "classfile/descriptor.hpp"
#include "rewrite/context.hpp"

namespace heapwright::rewrite {
namespace {

using namespace classfile;

constexpr std::string_view kUnsafe = "jdk/internal/misc/Unsafe";

/// One call, whose arguments hooks can have both before and after it.
class Call {
 public:
  Call(MethodContext& context, Index position)
      : method(context),
        index(position),
        op(context.code.instructions[position].op),
        callee(context.owner.file.pool.member(context.code.instructions[position].operand)),
        signature(callee.descriptor),
        before(context.before(position)),
        after(context.after(position)) {}

  [[nodiscard]] bool has_receiver() const { return op != kInvokestatic && op != kInvokedynamic; }
  std::uint32_t site() { return method.site(index); }

  /// Pushes operands by number. The receiver, if there is one, is number 0.
  Emitter& push(Emitter& code, std::initializer_list<std::size_t> operands) {
    save_operands();
    for (const std::size_t operand : operands)
      code.load(operands_.at(operand).type, operands_[operand].local);
    return code;
  }

  void use_operands() {
    if (!method.level.uses) return;
    const std::size_t first = has_receiver() ? 1 : 0;
    if (first == 1 && callee.owner != kUnsafe && method.flow.facts[index].subject == Fact::kOther) {
      if (signature.parameters.empty()) {
        before.ops({kDup}).call(hook::kUsed);
      } else {
        push(before, {0}).call(hook::kUsed);
      }
    }
    for (std::size_t parameter = 0; parameter < signature.parameters.size(); ++parameter) {
      if (is_reference(signature.parameters[parameter])) push(before, {first + parameter}).call(hook::kUsed);
    }
  }

  MethodContext& method;
  const Index index;
  const Opcode op;
  const MemberRef callee;
  const Signature signature;
  Emitter before;
  Emitter after;

 private:
  struct Operand {
    std::string_view type;
    unsigned local;
  };

  /// The receiver stays on the stack, so that the message for a null one is unchanged.
  void save_operands() {
    if (!operands_.empty()) return;
    unsigned local = method.temporaries(signature.parameter_slots + 1);
    if (has_receiver()) operands_.push_back({"L", local++});
    for (const auto type : signature.parameters) {
      operands_.push_back({type, local});
      local += slots(type);
    }
    const auto arguments = std::span(operands_).last(signature.parameters.size());
    std::for_each(arguments.rbegin(), arguments.rend(), [&](Operand it) { before.store(it.type, it.local); });
    if (has_receiver()) before.ops({kDup}).store("L", operands_[0].local);
    for (const Operand& argument : arguments) before.load(argument.type, argument.local);
  }

  std::vector<Operand> operands_;
};

void nothing(Call& /*call*/) {}
void uses(Call& call) { call.use_operands(); }

void allocates(Call& call) {
  call.use_operands();
  call.after.ops({kDup}).push(call.site()).call(hook::kAllocated);
}

void allocates_arrays(Call& call) { call.after.ops({kDup}).push(call.site()).call(hook::kAllocatedArrays); }

void clones(Call& call) { call.push(call.after.ops({kDup}), {0}).push(call.site()).call(hook::kCloned); }

void copies(Call& call) { call.push(call.after, {0, 1, 2, 3, 4}).call(hook::kCopied); }

void sets_element(Call& call) { call.push(call.after, {0, 1}).call(hook::kStoredElement); }

// A method handle passes its target last, and reflection first.
void may_copy(Call& call) { call.push(call.after, {0, 1, 2, 3, 4, 5}).call(hook::kCopiedIf); }
void may_set_element(Call& call) { call.push(call.after, {0, 1, 3}).call(hook::kStoredElementIf); }

/// The VM writes into the first operand.
void fills(Call& call) { call.push(call.after, {0}).push(call.site()).call(hook::kWritten); }

void clears(Call& call) { call.push(call.after, {0}).push(0).call(hook::kCleared); }

void may_get_referent(Call& call) {
  if (!call.method.level.uses) return;
  call.before.ops({kDup});
  call.after.ops({kDupX1}).call(hook::kLoadedReferent);
}

void collects(Call& call) { call.after.call(hook::kCollected); }
void starts(Call& call) { call.before.ops({kDup}).call(hook::kStarting); }
void mounts(Call& call) { call.before.ops({kDup2}).call(hook::kMounting); }

/// Any other native or intrinsic method, which may use its operands and return what the VM has made.
void is_opaque(Call& call) {
  call.use_operands();
  if (is_reference(call.signature.result)) call.after.ops({kDup}).push(call.site()).call(hook::kReturned);
}

void reflects(Call& call) {
  is_opaque(call);
  call.push(call.after, {0, 2}).call(hook::kReflected);
}

/// `Unsafe` has dozens of accessors, and their descriptors tell them apart. They are all (holder, offset,
/// ...).
void is_unsafe(Call& call) {
  const auto& parameters = call.signature.parameters;
  if (!call.has_receiver() || !call.callee.descriptor.starts_with("(Ljava/lang/Object;J")) return;
  const bool stores = parameters.size() > 2 && is_reference(parameters.back());
  if (is_reference(call.signature.result)) {
    if (stores) {  // The old value is the result. It was replaced if it was the one expected, or none was.
      call.after.ops({kDup});
      parameters.size() == 4 ? call.push(call.after, {3}) : call.after.ops({kDup});
      call.push(call.after, {1, 2}).call(hook::kExchangedAt);
    } else if (call.method.level.uses) {
      call.push(call.after.ops({kDup}), {1, 2}).call(hook::kLoadedAt);
    }
  } else if (stores) {
    call.signature.result == "Z" ? call.after.ops({kDup}) : call.after.push(1);
    call.push(call.after, {1, 2}).call(hook::kStoredAt);
  } else {
    call.use_operands();
  }
}

struct Rule {
  /// An empty owner stands for any class, and then the method is an instance method. Names and descriptors
  /// match from their start; a final space makes a name exact.
  std::string_view owner;
  std::string_view name;
  std::string_view descriptor;
  void (*add_hooks)(Call&);

  [[nodiscard]] bool matches(const Call& call) const {
    const MemberRef& callee = call.callee;
    return (owner.empty() ? call.has_receiver() : owner == callee.owner) &&
           (name.ends_with(' ') ? callee.name == name.substr(0, name.size() - 1)
                                : callee.name.starts_with(name)) &&
           callee.descriptor.starts_with(descriptor);
  }
};

constexpr std::string_view kArray = "java/lang/reflect/Array";
constexpr std::string_view kLatin1 = "java/lang/StringLatin1";
constexpr std::string_view kUtf16 = "java/lang/StringUTF16";
constexpr std::string_view kMethodHandle = "java/lang/invoke/MethodHandle";
constexpr std::string_view kMethodHandleNatives = "java/lang/invoke/MethodHandleNatives";

/// The first rule that matches applies. A class's calls to its own native and intrinsic methods need none.
constexpr auto kRules = std::to_array<Rule>({
    {"", "clone ", "()Ljava/lang/Object;", clones},
    {"", "get ", "()Ljava/lang/Object;", may_get_referent},
    {"", "hashCode ", "()I", uses},
    {"", "getClass ", "()Ljava/lang/Class;", uses},
    {"", "notify", "()V", uses},
    {"java/lang/System", "arraycopy ", "", copies},
    {"java/lang/System", "identityHashCode ", "", uses},
    {"java/lang/Runtime", "gc ", "", collects},
    {"java/lang/Class", "isInstance ", "", uses},
    {"java/lang/Class", "cast ", "", uses},
    {"java/lang/Class", "initClassName ", "", fills},
    {"java/lang/String", "intern ", "", is_opaque},
    {"java/lang/Thread", "start0 ", "", starts},
    {"java/lang/Thread", "setCurrentThread ", "", mounts},
    {"java/lang/Thread", "current", "", nothing},
    {"java/lang/Throwable", "fillInStackTrace ", "(I)", fills},
    {"java/lang/StackTraceElement", "initStackTraceElement", "", fills},
    {"java/lang/ref/Reference", "clear0 ", "", clears},
    {"java/lang/ref/PhantomReference", "clear0 ", "", clears},
    {"java/lang/ref/Reference", "refersTo", "", nothing},
    {"java/lang/ref/Reference", "reachabilityFence ", "", uses},
    {kMethodHandle, "linkToStatic ",
     "(Ljava/lang/Object;ILjava/lang/Object;IILjava/lang/invoke/MemberName;)V", may_copy},
    {kMethodHandle, "linkToStatic ", "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/invoke/MemberName;)V",
     may_set_element},
    {"jdk/internal/reflect/NativeMethodAccessorImpl", "invoke0 ", "", reflects},
    {"jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor", "invoke0 ", "", reflects},
    {"java/lang/ref/PhantomReference", "refersTo", "", nothing},
    {"jdk/internal/vm/Continuation", "enterSpecial ", "", fills},
    {kMethodHandleNatives, "init ", "", fills},
    {kMethodHandleNatives, "expand ", "", fills},
    {kMethodHandleNatives, "resolve ", "", fills},
    {kMethodHandleNatives, "setCallSiteTarget", "", fills},
    {kArray, "newArray ", "", allocates},
    {kArray, "multiNewArray ", "", allocates_arrays},
    {kArray, "set ", "", sets_element},
    {kArray, "set", "", uses},
    {kArray, "get", "", is_opaque},
    {kUnsafe, "allocateInstance ", "", allocates},
    {kUnsafe, "allocateUninitializedArray ", "", allocates},
    {kUnsafe, "", "", is_unsafe},
    {"java/math/BigInteger", "implMultiplyToLen ", "", allocates},
    {kUtf16, "toBytes ", "([CII)", allocates},
    {kUtf16, "getChar", "", uses},
    {kUtf16, "putChar ", "", uses},
    {kUtf16, "comp", "", uses},
    {kUtf16, "indexOf", "", uses},
    {kUtf16, "equals ", "", uses},
    {kLatin1, "comp", "", uses},
    {kLatin1, "indexOf", "", uses},
    {kLatin1, "equals ", "", uses},
    {kLatin1, "inflate ", "", uses},
    {"java/lang/StringCoding", "", "", uses},
    {"java/util/Arrays", "equals ", "", uses},
    {"jdk/internal/util/ArraysSupport", "vectorized", "", uses},
});

/// A compiler sets captured variables and the outer instance before it calls super(), when no hook may have
/// `this`.
void log_early_stores(MethodContext& method, Emitter& code) {
  std::set<std::uint16_t> fields;
  for (Index index = 0; index < method.code.instructions.size(); ++index) {
    const Instruction& instruction = method.code.instructions[index];
    if (instruction.op == kPutfield && method.flow.facts[index].subject == Fact::kUninitializedThis &&
        is_reference(method.owner.file.pool.member(instruction.operand).descriptor)) {
      fields.insert(instruction.operand);
    }
  }
  if (!fields.empty() && !method.flow.keeps_this) throw Unrewritable("the constructor overwrites `this`");
  for (const std::uint16_t field : fields) {
    code.self()
        .ops({kDup})
        .with_constant(kGetfield, field)
        .push(method.field(field))
        .call(hook::kInitialized);
  }
}

void hook_constructor_call(Call& call) {
  MethodContext& method = call.method;
  const Fact& fact = method.flow.facts[call.index];
  if (fact.subject == Fact::kUninitializedThis) log_early_stores(method, call.after);
  if (fact.subject == Fact::kUninitializedNew) {
    const auto made = method.owner.file.pool.class_name(method.code.instructions[fact.made_at].operand);
    call.before.push(method.site(fact.made_at, made)).call(hook::kConstructing);
  }
}

/// Whether the JDK's code may allocate before any other application method is entered.
bool may_enter_jdk(const Call& call) {
  const std::string_view owner = call.callee.owner;
  if (owner == "java/lang/Math" || (owner == "java/lang/Object" && call.callee.name == "<init>"))
    return false;
  if (call.op == kInvokestatic || call.callee.name == "<init>") {
    return has_jdk_name(owner) || owner.starts_with("jdk/") || owner.starts_with("javax/") ||
           owner.starts_with("com/sun/") || owner.starts_with("org/xml/") || owner.starts_with("org/w3c/");
  }
  return true;
}

void hook_call(Call& call) {
  MethodContext& method = call.method;
  const auto& opaque = method.owner.opaque;
  const auto own = call.callee.owner == method.owner.file.name()
                       ? opaque.find({call.callee.name, call.callee.descriptor})
                       : opaque.end();
  if (method.level.callers && (own == opaque.end() ? may_enter_jdk(call) : own->second)) {
    call.before.push(call.site()).call(hook::kAt);
    method.keep_int(method.saved_caller());
  }
  if (call.callee.name == "<init>") return hook_constructor_call(call);
  const auto* rule = std::ranges::find_if(kRules, [&](const Rule& it) { return it.matches(call); });
  if (rule != kRules.end()) {
    rule->add_hooks(call);
  } else if (own != opaque.end() && own->second) {
    is_opaque(call);
  }
}

}  // namespace

void hook_calls(MethodContext& method) {
  for (Index index = 0; index < method.code.instructions.size(); ++index) {
    if (!method.flow.facts[index].reachable || !is_invoke(method.code.instructions[index].op)) continue;
    Call call(method, index);
    hook_call(call);
  }
}

}  // namespace heapwright::rewrite
