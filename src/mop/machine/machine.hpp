#pragma once

#include <utility>

#include "heapwright/mop/machine/image.hpp"
#include "heapwright/mop/machine/memory.hpp"
#include "heapwright/mop/machine/scheduler.hpp"

namespace heapwright::mop {

/// One run of a program. Threads change only just after an allocation, a call or a spawn, or when one blocks
/// or ends, so a trace tells where each stands.
class Machine {
 public:
  /// `parts` are the events to keep. None has a death.
  Machine(const Image& image, std::uint64_t seed, trace::Parts parts);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  /// Runs a little further. False once the program has ended.
  bool advance();
  [[nodiscard]] std::size_t pending_events() const { return pending_; }
  /// Those since the last call. Valid until `advance`.
  std::span<const trace::Event> take_events() { return {events_.data(), std::exchange(pending_, 0)}; }

  /// The reference statics, in order.
  [[nodiscard]] std::span<const Memory::Ref> statics() const { return std::span(statics_).subspan(1); }
  Memory& memory() { return memory_; }
  [[nodiscard]] const trace::Catalog& catalog() const { return catalog_; }
  [[nodiscard]] std::uint64_t event_count() const { return event_count_; }
  /// Of the outermost loop that is running, since the whole is unknown.
  [[nodiscard]] double fraction() const;

  /// Is given the statement, and the method's reference locals.
  std::function<void(const Stmt&, const std::vector<Memory::Ref>&)> on_checkpoint;
  /// The catalog grows with every thread that was ever started, which only a trace needs.
  bool names_threads = true;

 private:
  using Ref = Memory::Ref;

  struct Allocation {
    ClassId type{};
    std::uint32_t base_size = 0;
    std::uint32_t element_size = 0;
    std::uint32_t slots = 0;  // Of an instance.
    bool has_slots = false;
  };

  /// False if the thread's turn is over.
  bool execute(const Instruction& instruction);
  void resume();
  void emit(const trace::Event& event);
  [[nodiscard]] Ref ref(Register from) const { return static_cast<Ref>(registers_[from]); }
  [[nodiscard]] std::int64_t integer(const Expr& expr) const;
  void set(Register to, Ref object);
  Ref non_null(Register holder, const Expr& expr) const;
  std::uint32_t index_in(Ref array, const Expr& element) const;
  void check_element(Ref array, Ref element, Offset at) const;
  void check_cast(Ref object, const Expr& cast);
  void allocate(const Instruction& instruction);
  void copy(const Instruction& instruction);
  bool start_loop(const Instruction& instruction);
  void enter(Thread& thread, std::uint32_t method, FrameId frame, const Instruction* call);
  /// False if that ended the thread.
  bool leave(Ref result);
  Thread& start_thread(std::uint32_t method);
  void spawn(const Instruction& instruction);
  bool wait(const Instruction& instruction);
  void checkpoint(const Stmt& statement);
  void move_roots(const std::function<Ref(Ref)>& move);
  [[noreturn]] void report_deadlock();

  const Image& image_;
  const Program& program_;
  trace::Catalog catalog_;
  trace::Parts parts_;
  std::vector<Allocation> allocations_;
  Memory memory_;
  std::vector<Ref> statics_;
  Scheduler scheduler_;
  std::vector<trace::Event> events_;  // Filled in place, which is far quicker than `push_back`.
  std::size_t pending_ = 0;
  std::uint64_t event_count_ = 0;
  std::uint64_t object_count_ = 0;
  std::uint64_t stack_bytes_ = 0;
  std::uint32_t thread_count_ = 0;
  mutable double last_fraction_ = 0;

  // The thread that runs, and its innermost activation.
  Thread* thread_ = nullptr;
  const Instruction* first_ = nullptr;
  const Instruction* next_ = nullptr;
  std::int64_t* registers_ = nullptr;
};

}  // namespace heapwright::mop
