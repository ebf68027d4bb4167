#pragma once

#include <array>
#include <span>
#include <vector>

#include "heapwright/base/random.hpp"
#include "heapwright/trace/generator/generator.hpp"
#include "heapwright/trace/generator/model_heap.hpp"

namespace heapwright::trace::generator {

/// A random program. Its threads build small structures in their locals, where most die at once, and publish
/// a few in shared tables, where each lasts until its slot is next written. Some slots are written far more
/// often than others, which gives lifetimes their long tail.
class Program {
 public:
  /// Appends to `events`. `options.live_size` must be set.
  Program(const GeneratorOptions& options, std::vector<Event>& events);

  /// Appends the events of one action, which may be none. `emitted_before` events came before those in the
  /// list.
  void step(std::uint64_t emitted_before);

  [[nodiscard]] std::uint32_t static_count() const { return table_count_ + kLooseStatics; }

 private:
  using Ref = ModelHeap::Ref;
  using Action = void (Program::*)();

  static constexpr std::uint32_t kLocals = 8;
  static constexpr std::uint32_t kLooseStatics = 4;

  /// How often an action is taken in each mix, in thousandths.
  struct Weight {
    Action action;
    std::uint32_t program;
    std::uint32_t garcosim;
  };
  static std::span<const Weight> weights();

  void start();
  void prune();

  void build();
  void link();
  void follow();
  void forget();
  void publish();
  void fetch();
  void share();
  void copy();
  void touch();
  void browse();

  Ref allocate();
  Ref allocate(std::uint32_t type, std::uint32_t length);
  void store(Ref holder, std::uint32_t slot, Ref target, std::uint8_t flags = 0);
  void store_static(std::uint32_t field, Ref target);
  void access(Ref ref, Op op);
  void set_local(Ref target);

  Ref& any_local() { return roots_[static_count() + thread_ * kLocals + random_.skewed_below(kLocals)]; }
  std::uint32_t any_slot(Ref ref) { return random_.below(heap_[ref].slot_count); }
  [[nodiscard]] ThreadId thread() const { return ThreadId{thread_ + 1}; }
  [[nodiscard]] ObjectId id(Ref ref) const { return heap_[ref].id; }

  GeneratorOptions options_;
  std::vector<Event>& events_;
  Random random_;
  std::uint32_t table_length_;
  std::uint32_t table_count_;
  std::vector<Action> actions_;       // Each as often as its weight.
  std::vector<std::uint32_t> types_;  // Likewise.
  ModelHeap heap_;
  std::vector<Ref> roots_;  // The tables, the other statics, and each thread's locals.
  std::uint32_t thread_ = 0;
  std::uint64_t emitted_before_ = 0;
  std::uint64_t objects_ = 0;
  Bytes allocated_since_prune_ = 0;
};

}  // namespace heapwright::trace::generator
