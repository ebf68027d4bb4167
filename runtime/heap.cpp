#include "heapwright/runtime/heap.hpp"

#include <chrono>
#include <stdexcept>
#include <utility>

#include "heapwright/runtime/world.hpp"

namespace heapwright::runtime {
namespace {

constexpr std::size_t kLeastHeap = 4096;
constexpr std::size_t kLargestHeap = std::size_t{1} << 44;

World* the_world = nullptr;

Mutator& this_mutator() {
  if (detail::context.mutator == nullptr) throw std::logic_error("the thread is not attached to a heap");
  if (detail::context.mutator->is_blocking) throw std::logic_error("the heap is used in a Blocking scope");
  return *detail::context.mutator;
}

/// Under stress, no allocation may take the inline path.
void keep_stress(Mutator& mutator) {
  if (the_world->options().stress != 0) mutator.interrupt();
}

void* try_to_allocate(Mutator& mutator, Type type) {
  void* object = mutator.bump(type.size());
  if (object == nullptr) return mutator.allocate(type);
  mutator.uninterrupt();
  return object;
}

[[gnu::noinline]] void* collect_and_allocate(Mutator& mutator, Type type) {
  for (;;) {
    World::Stop stop(*the_world, false);
    if (stop) stop.collect();
    // Within the stop, so that no other thread takes the room first.
    if (void* object = try_to_allocate(mutator, type)) return object;
    if (stop) throw std::bad_alloc();
  }
}

}  // namespace

std::uint64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Heap::Heap(const Options& options) {
  if (the_world != nullptr) throw std::logic_error("a process has one heap at a time");
  if (options.heap_bytes < kLeastHeap || options.heap_bytes > kLargestHeap)
    throw std::invalid_argument("the heap must have from 4 KB to 16 TB");
  if (options.pool_bytes > options.heap_bytes) throw std::invalid_argument("a pool cannot exceed the heap");
  Options rounded = options;
  rounded.heap_bytes -= options.heap_bytes % (2 * kWord);
  rounded.pool_bytes += -options.pool_bytes % kWord;
  auto world = std::make_unique<World>(rounded);
  world->attach();
  the_world = world_ = world.release();
}

Heap::~Heap() {
  world_->for_each_root([](Ref& root) { root = nullptr; });
  world_->detach();
  delete std::exchange(the_world, nullptr);
}

const Options& Heap::options() const { return world_->options(); }

void Heap::collect() {
  this_mutator();
  World::Stop(*world_).collect();
}

Statistics Heap::statistics() {
  this_mutator();
  return World::Stop(*world_).statistics();
}

void Heap::walk(void (*visit)(Ref, void*), void* closure) {
  this_mutator();
  World::Stop stop(*world_);
  stop.collect();
  world_->collector().for_each_object(visit, closure);
}

Thread::Thread() {
  if (the_world == nullptr) throw std::logic_error("there is no heap");
  the_world->attach();
}

Thread::~Thread() { the_world->detach(); }

Blocking::Blocking() {
  Mutator& mutator = this_mutator();
  mutator.is_blocking = true;
  mutator.interrupt();  // So that an allocation is refused.
  the_world->leave();
}

Blocking::~Blocking() {
  the_world->enter();
  detail::context.mutator->is_blocking = false;
}

void begin_request() {
  Mutator& mutator = this_mutator();
  const std::uint32_t open = mutator.open_requests.load(std::memory_order_relaxed);
  if (open == 0) {
    safepoint();
    mutator.begin_request();
    keep_stress(mutator);
  }
  mutator.open_requests.store(open + 1, std::memory_order_relaxed);
}

void end_request() {
  Mutator& mutator = this_mutator();
  const std::uint32_t open = mutator.open_requests.load(std::memory_order_relaxed);
  if (open == 0) throw std::logic_error("no request is open");
  mutator.open_requests.store(open - 1, std::memory_order_relaxed);
  if (open > 1) return;
  ++mutator.counts.requests;
  mutator.end_request();
  keep_stress(mutator);
}

void Root::unlink() {
  Root* later = detail::context.roots;
  while (later->next_ != this) later = later->next_;
  later->next_ = next_;
}

Global::Global() { Globals::add(*this); }
Global::~Global() { Globals::remove(*this); }

void copy(Ref from, std::size_t from_index, Ref to, std::size_t to_index, std::size_t count) {
  // Nothing outside a pool refers into it, so only a copy out of one can let something escape.
  if (detail::context.in_pool(from) && !detail::context.in_pool(to)) {
    const Root source = from;
    const Root target = to;
    this_mutator().promote({from->slots() + from_index, count});
    keep_stress(this_mutator());
    from = source;
    to = target;
  }
  // Not memmove, which might show a racing thread half a reference.
  const bool descends = from == to && to_index > from_index;
  for (std::size_t done = 0; done < count; ++done) {
    const std::size_t index = descends ? count - 1 - done : done;
    detail::store(to->slots()[to_index + index], detail::load(from->slots()[from_index + index]));
  }
}

namespace detail {

void refuse_type(const char* cause) { throw std::length_error(cause); }

void* allocate_slowly(Type type) {
  Mutator& mutator = this_mutator();
  const std::uint64_t stress = the_world->options().stress;
  if (stress != 0 && ++mutator.since_stress == stress) {
    mutator.since_stress = 0;
    World::Stop(*the_world).collect();
  }
  safepoint();
  void* object = try_to_allocate(mutator, type);
  if (object == nullptr) object = collect_and_allocate(mutator, type);
  keep_stress(mutator);
  return object;
}

Ref promoted(Ref value) {
  Root root = value;
  this_mutator().promote({&Mutator::place_of(root), 1});
  keep_stress(this_mutator());
  return root;
}

void store_escaping(Ref holder, std::size_t index, Ref value) {
  const Root root = holder;
  value = promoted(value);
  store(root->slots()[index], value);
}

void park() {
  if (context.mutator != nullptr && !context.mutator->is_blocking) the_world->park();
}

}  // namespace detail
}  // namespace heapwright::runtime
