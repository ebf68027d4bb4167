#include "heapwright/mop/machine/machine.hpp"

#include <cstring>

#include "heapwright/mop/limits.hpp"
#include "heapwright/mop/machine/arithmetic.hpp"
#include "heapwright/mop/machine/fault.hpp"
#include "heapwright/mop/printer.hpp"

namespace heapwright::mop {
namespace {

using trace::Event;
using trace::Op;

constexpr std::uint32_t kMaxThreadsInAll = 4'000'000'000;  // An id has 32 bits.

Event frame_mark(Op op, ThreadId thread, FrameId frame) {
  return {.op = op, .thread = thread, .index = raw(frame)};
}

}  // namespace

Machine::Machine(const Image& image, std::uint64_t seed, trace::Parts parts)
    : image_(image),
      program_(image.program),
      catalog_(image.catalog),
      parts_(parts),
      memory_([this](const auto& move) { move_roots(move); }),
      statics_(catalog_.statics.size()),
      scheduler_(seed) {
  for (std::uint32_t site = 1; site < catalog_.sites.size(); ++site) {
    const trace::Class& type = catalog_.class_of(SiteId{site});
    allocations_.push_back({catalog_.sites[SiteId{site}].type, type.base_size, type.element_size,
                            static_cast<std::uint32_t>(type.references.size()),
                            type.kind != trace::ClassKind::kPrimitiveArray});
  }
  enter(start_thread(program_.main), program_.main, image.main_frame, nullptr);
}

[[gnu::always_inline]] inline void Machine::emit(const Event& event) {
  ++event_count_;
  if ((parts_ & part_of(event.op)) == 0) return;
  if (pending_ == events_.size()) [[unlikely]]
    events_.resize(2 * pending_ + 64);
  events_[pending_++] = event;
}

inline std::int64_t Machine::integer(const Expr& expr) const { return evaluate(program_, expr, registers_); }

inline void Machine::set(Register to, Ref object) {
  const Ref old = ref(to);
  if (old == object) return;
  registers_[to] = object;
  if (object != 0) emit(Event::root_add(thread_->id, memory_.id(object)));
  emit({.op = Op::kBind, .thread = thread_->id, .object = memory_.id(object), .slot = to});
  if (old != 0) emit(Event::root_drop(thread_->id, memory_.id(old)));
}

inline Memory::Ref Machine::non_null(Register holder, const Expr& expr) const {
  if (ref(holder) != 0) return ref(holder);
  const Method& method = program_.methods[thread_->activations.back().routine - image_.code.routines.data()];
  fault(program_, expr.at, "null dereference: {} is null", print(program_, method, expr));
}

inline std::uint32_t Machine::index_in(Ref array, const Expr& element) const {
  const std::int64_t index = integer(element.operands[1]);
  if (index < 0 || index >= memory_.length(array)) {
    fault(program_, element.at, "index {} is out of range: the array's length is {}", index,
          memory_.length(array));
  }
  return static_cast<std::uint32_t>(index);
}

void Machine::check_element(Ref array, Ref element, Offset at) const {
  if (element == 0) return;
  const Type type = image_.types[raw(memory_.type(element))];
  const Type array_type = image_.types[raw(memory_.type(array))];
  if (type != array_type.element() && !program_.is_subtype(type, array_type.element())) {
    fault(program_, at, "this array was made as {}, and cannot hold {}", program_.name_of(array_type),
          program_.name_of(type));
  }
}

void Machine::check_cast(Ref object, const Expr& cast) {
  if (object == 0) return;
  const Type type = image_.types[raw(memory_.type(object))];
  if (!program_.is_subtype(type, cast.type)) {
    fault(program_, cast.at, "wrong downcast: this is {}, not {}", program_.name_of(type),
          program_.name_of(cast.type));
  }
  emit(Event::use(thread_->id, memory_.id(object)));
}

inline void Machine::allocate(const Instruction& instruction) {
  const Allocation& made = allocations_[instruction.id];
  const Expr& expr = *instruction.expr;
  const std::int64_t length = expr.operands.empty() ? made.slots : integer(expr.operands[0]);
  if (length < 0 || length > trace::kMaxLength) {
    fault(program_, expr.at, "an array's length is from 0 to {}, not {}", trace::kMaxLength, length);
  }
  const auto count = static_cast<std::uint32_t>(length);
  const ObjectId id{++object_count_};
  const Ref object = memory_.allocate(id, made.type, count, made.has_slots);
  if (object == 0)
    fault(program_, expr.at, "the interpreter holds at most {} of live objects", format_bytes(kMaxHeapBytes));
  const Bytes size = made.base_size + Bytes{count} * made.element_size;
  emit(Event::allocate(thread_->id, id, SiteId{instruction.id + 1},
                       (size + kLayout.alignment - 1) / kLayout.alignment * kLayout.alignment, count));
  set(instruction.to, object);
}

void Machine::copy(const Instruction& instruction) {
  const std::vector<Expr>& operands = instruction.statement->operands;
  const Ref from = non_null(instruction.from, operands[0]);
  const Ref to = non_null(instruction.holder, operands[2]);
  const std::int64_t wanted = integer(operands[4]);
  const auto start_in = [&](Ref array, const Expr& expr) {
    const std::int64_t start = integer(expr);
    if (start < 0 || wanted < 0 || wanted > memory_.length(array) - start) {
      fault(program_, expr.at, "{} elements from index {} are out of range: the array's length is {}", wanted,
            start, memory_.length(array));
    }
    return static_cast<std::uint32_t>(start);
  };
  const std::uint32_t from_slot = start_in(from, operands[1]);
  const std::uint32_t to_slot = start_in(to, operands[3]);
  const auto count = static_cast<std::uint32_t>(wanted);
  if (count == 0 || memory_.slots(from).empty()) {
    emit(Event::use(thread_->id, memory_.id(from)));
    return emit(Event::use(thread_->id, memory_.id(to)));
  }
  const std::span<Ref> elements = memory_.slots(from).subspan(from_slot, count);
  if (memory_.type(from) != memory_.type(to)) {
    for (const Ref element : elements) check_element(to, element, operands[2].at);
  }
  std::memmove(&memory_.slots(to)[to_slot], elements.data(), elements.size_bytes());
  emit(Event::copy(thread_->id, memory_.id(from), from_slot, memory_.id(to), to_slot, count));
}

bool Machine::start_loop(const Instruction& instruction) {
  const std::vector<Expr>& operands = instruction.statement->operands;
  const std::int64_t from = integer(operands[1]);
  const std::int64_t to = integer(operands[2]);
  const std::int64_t step = integer(operands[3]);
  if (step == 0) fault(program_, operands[3].at, "a Loop's step cannot be 0");
  if (step > 0 ? from >= to : from <= to) return false;
  const std::uint64_t distance = static_cast<std::uint64_t>(std::max(from, to)) - std::min(from, to);
  const std::uint64_t left = (distance - 1) / (step > 0 ? step : 0 - static_cast<std::uint64_t>(step));
  thread_->loops.push_back({left, left + 1, step});
  registers_[instruction.to] = from;
  return true;
}

inline void Machine::resume() {
  const Activation& innermost = thread_->activations.back();
  first_ = innermost.routine->instructions.data();
  next_ = innermost.next;
  registers_ = thread_->registers.data() + innermost.base;
}

/// `call` is the running thread's, and has the arguments.
void Machine::enter(Thread& thread, std::uint32_t method, FrameId frame, const Instruction* call) {
  const Routine& routine = image_.code.routines[method];
  std::vector<Activation>& activations = thread.activations;
  const std::size_t base =
      activations.empty() ? 0 : activations.back().base + activations.back().routine->register_count;
  stack_bytes_ += routine.register_count * sizeof(std::int64_t);
  if (thread.registers.size() < base + routine.register_count) {
    if (stack_bytes_ > kMaxStackBytes && call != nullptr) {
      fault(program_, call->expr->at, "the locals of all calls take at most {}",
            format_bytes(kMaxStackBytes));
    }
    thread.registers.resize(base + routine.register_count);
    if (&thread == thread_) resume();
  }
  emit(frame_mark(Op::kCall, thread.id, frame));
  if (call != nullptr) {
    if (activations.size() == kMaxCallDepth)
      fault(program_, call->expr->at, "calls nest at most {} deep", kMaxCallDepth);
    const Register* argument = thread_->activations.back().routine->arguments.data() + call->id;
    for (Register index = 0; index < call->expr->operands.size(); ++index, ++argument) {
      const bool is_integer = *argument == kNoRegister;
      thread.registers[base + index] = is_integer ? integer(call->expr->operands[index]) : ref(*argument);
      if (is_integer || ref(*argument) == 0) continue;
      const ObjectId object = memory_.id(ref(*argument));
      emit(Event::root_add(thread.id, object));
      emit({.op = Op::kBind, .thread = thread.id, .object = object, .slot = index});
    }
  }
  activations.push_back({&routine, routine.instructions.data(), base, thread.loops.size()});
}

inline bool Machine::leave(Ref result) {
  const Activation ended = thread_->activations.back();
  std::int64_t* const locals = registers_;
  const ThreadId thread = thread_->id;
  thread_->activations.pop_back();
  thread_->loops.resize(ended.loops);
  stack_bytes_ -= ended.routine->register_count * sizeof(std::int64_t);
  emit({.op = Op::kReturn, .thread = thread, .object = memory_.id(result)});
  const bool has_caller = !thread_->activations.empty();
  if (has_caller) {
    resume();
    if (const Register to = next_[-1].to; to != kNoRegister)
      set(to, result);  // Before it loses its last root.
  }
  for (const Register each : ended.routine->references) {
    if (locals[each] != 0) emit(Event::root_drop(thread, memory_.id(static_cast<Ref>(locals[each]))));
  }
  std::fill_n(locals, ended.routine->register_count, 0);
  if (has_caller) return true;
  emit({Op::kThreadEnd, 0, thread});
  scheduler_.end();
  thread_ = nullptr;
  return false;
}

Thread& Machine::start_thread(std::uint32_t method) {
  const ThreadId id{++thread_count_};
  if (!names_threads) return scheduler_.start(id, thread_);
  std::string name = program_.methods[method].name;
  if (thread_ != nullptr) name += fmt::format("-{}", catalog_.threads.size() - 1);
  return scheduler_.start(catalog_.threads.add({std::move(name)}), thread_);
}

void Machine::spawn(const Instruction& instruction) {
  if (scheduler_.threads().size() == kMaxLiveThreads) {
    fault(program_, instruction.expr->at, "at most {} threads run at once", kMaxLiveThreads);
  }
  if (thread_count_ == kMaxThreadsInAll) {
    fault(program_, instruction.expr->at, "a run starts at most {} threads", format_count(kMaxThreadsInAll));
  }
  Thread& started = start_thread(instruction.expr->id);
  emit({.op = Op::kThreadStart, .thread = thread_->id, .index = raw(started.id)});
  enter(started, instruction.expr->id, image_.entered_frames[instruction.point], &instruction);
}

bool Machine::wait(const Instruction& instruction) {
  const bool is_join = instruction.opcode == Opcode::kJoin;
  if (std::exchange(thread_->waiting, false)) emit({Op::kReturn, 0, thread_->id});
  if (!(is_join ? scheduler_.join() : scheduler_.await(integer(*instruction.expr)))) {
    emit(frame_mark(Op::kCall, thread_->id, image_.entered_frames[instruction.point]));
    thread_->waiting = true;
    next_ = &instruction;
    return false;
  }
  if (is_join) {
    for (const ThreadId child : thread_->unjoined)
      emit({.op = Op::kThreadJoin, .thread = thread_->id, .index = raw(child)});
    thread_->unjoined.clear();
  }
  return true;
}

void Machine::checkpoint(const Stmt& statement) {
  if (!on_checkpoint) return;
  const Routine& routine = *thread_->activations.back().routine;
  std::vector<Ref> locals;
  for (const Register each : routine.references) {
    if (each < routine.null_register) locals.push_back(ref(each));
  }
  on_checkpoint(statement, locals);
}

[[gnu::always_inline]] inline bool Machine::execute(const Instruction& instruction) {
  const ThreadId thread = thread_->id;
  const Expr* const expr = instruction.expr;
  switch (instruction.opcode) {
    case Opcode::kSetInteger: registers_[instruction.to] = integer(*expr); break;
    case Opcode::kMove: set(instruction.to, ref(instruction.from)); break;
    case Opcode::kNew: allocate(instruction); return !scheduler_.tick();
    case Opcode::kLoad:
    case Opcode::kLoadElement: {
      const Ref holder = non_null(instruction.holder, expr->operands[0]);
      const std::uint32_t slot =
          instruction.opcode == Opcode::kLoad ? instruction.id : index_in(holder, *expr);
      emit(Event::load(thread, memory_.id(holder), slot));
      set(instruction.to, memory_.slots(holder)[slot]);
      break;
    }
    case Opcode::kLoadStatic:
      emit(Event::static_load(thread, image_.statics[instruction.id]));
      set(instruction.to, statics_[raw(image_.statics[instruction.id])]);
      break;
    case Opcode::kStore:
    case Opcode::kStoreWeak:
    case Opcode::kStoreElement: {
      const Ref holder = non_null(instruction.holder, expr->operands[0]);
      const Ref target = ref(instruction.from);
      std::uint32_t slot = instruction.id;
      if (instruction.opcode == Opcode::kStoreElement) {
        slot = index_in(holder, *expr);
        check_element(holder, target, expr->at);
      }
      if (instruction.opcode != Opcode::kStoreWeak) memory_.slots(holder)[slot] = target;
      emit(Event::store(thread, memory_.id(holder), slot, memory_.id(target)));
      break;
    }
    case Opcode::kStoreStatic:
      statics_[raw(image_.statics[instruction.id])] = ref(instruction.from);
      emit(Event::static_store(thread, image_.statics[instruction.id], memory_.id(ref(instruction.from))));
      break;
    case Opcode::kCheckCast: check_cast(ref(instruction.holder), *expr); break;
    case Opcode::kUse: emit(Event::use(thread, memory_.id(non_null(instruction.holder, *expr)))); break;
    case Opcode::kCopy: copy(instruction); break;
    case Opcode::kRelease:
      for (Register each = 0; each < instruction.id; ++each) set(instruction.to + each, 0);
      break;
    case Opcode::kCall:
      thread_->activations.back().next = next_;
      enter(*thread_, expr->id, image_.entered_frames[instruction.point], &instruction);
      resume();
      return !scheduler_.tick();
    case Opcode::kSpawn: spawn(instruction); return !scheduler_.tick();
    case Opcode::kBeginRequest:
      emit(frame_mark(Op::kRequestBegin, thread, image_.entered_frames[next_->point]));
      break;
    case Opcode::kEndRequest: emit({Op::kRequestEnd, 0, thread}); break;
    case Opcode::kReturn: return leave(ref(instruction.from));
    case Opcode::kJump: next_ = first_ + instruction.id; break;
    case Opcode::kJumpUnless:
      if (integer(*expr) == 0) next_ = first_ + instruction.id;
      break;
    case Opcode::kLoopStart:
      if (!start_loop(instruction)) next_ = first_ + instruction.id;
      break;
    case Opcode::kLoopNext:
      if (RunningLoop& loop = thread_->loops.back(); loop.left-- == 0) {
        thread_->loops.pop_back();
      } else {
        registers_[instruction.to] += loop.step;
        next_ = first_ + instruction.id;
      }
      break;
    case Opcode::kWork: static_cast<void>(integer(*expr)); break;  // It may fault, and has no other effect.
    case Opcode::kSignal: scheduler_.signal(integer(*expr)); break;
    case Opcode::kAwait:
    case Opcode::kJoin: return wait(instruction);
    case Opcode::kCheckpoint: checkpoint(*instruction.statement); break;
  }
  return true;
}

bool Machine::advance() {
  constexpr int kInstructionsAtOnce = 512;
  for (int count = 0; count < kInstructionsAtOnce; ++count) {
    if (thread_ == nullptr) {
      thread_ = scheduler_.choose();
      if (thread_ == nullptr && !scheduler_.threads().empty()) report_deadlock();
      if (thread_ == nullptr) return false;
      resume();
    }
    if (execute(*next_++) || thread_ == nullptr) continue;
    thread_->activations.back().next = next_;
    thread_ = nullptr;
  }
  return true;
}

double Machine::fraction() const {
  if (thread_ == nullptr || thread_->loops.empty()) return last_fraction_;
  const RunningLoop& outermost = thread_->loops.front();
  return last_fraction_ =
             1 - (static_cast<double>(outermost.left) + 1) / static_cast<double>(outermost.turns);
}

void Machine::move_roots(const std::function<Ref(Ref)>& move) {
  for (Ref& root : statics_) root = move(root);
  for (auto& [id, thread] : scheduler_.threads()) {
    for (const Activation& activation : thread.activations) {
      for (const Register each : activation.routine->references) {
        std::int64_t& root = thread.registers[activation.base + each];
        root = move(static_cast<Ref>(root));
      }
    }
  }
}

void Machine::report_deadlock() {
  // A thread that joins has a younger one to wait for, so the youngest awaits a latch.
  thread_ = &scheduler_.threads().rbegin()->second;
  resume();
  fault(program_, next_->statement->at, "deadlock: no thread is left to signal latch {}",
        integer(*next_->expr));
}

}  // namespace heapwright::mop
