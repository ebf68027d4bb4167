#pragma once

// A garbage-collected heap for C++ programs. docs/native-runtime.md is its manual.
//
// Objects may move or die at a *safepoint*: `make`, `copy`, `safepoint`, an assignment to a `Slot` or a
// `Global`, the start or end of a `Request`, a `Blocking` scope, and any member of `Heap`. Only a `Root` or a
// `Global` holds a reference across one.
//
// Emitted programs include this header. It uses the compiler's atomic builtins, as <atomic> would treble
// their time to compile, and bring hundreds of macros into their names.

#include "heapwright/runtime/object.hpp"

namespace heapwright::runtime {

class Collector;
class Mutator;
class Root;
class World;

using CollectorFactory = Collector* (*)(World&);
Collector* mark_sweep(World& world);
Collector* semispace(World& world);
Collector* sogc(World& world);
/// Only a program that names it, or calls `apply_flag`, needs -lgc.
Collector* boehm(World& world);

struct Pause {
  std::uint64_t start_ns = 0;  ///< As `now_ns` gives it.
  std::uint64_t duration_ns = 0;
  std::uint64_t live_bytes = 0;  ///< As in `Statistics`.
};

struct Options {
  CollectorFactory collector = sogc;
  /// All that holds objects, a copy reserve and handler pools included.
  std::size_t heap_bytes = std::size_t{1} << 30;
  /// Of SOGC's handler pools. With 0 they grow to what requests need.
  std::size_t pool_bytes = 0;
  /// Unless 0, a thread collects at every so many allocations, and freed memory is overwritten.
  std::uint64_t stress = 0;
  /// Told of each collection, one at a time. It must not use the heap.
  void (*on_pause)(Pause) = nullptr;
};

/// Applies --gc=NAME, --heap=SIZE, --pool-size=SIZE or --stress[=N]. False for any other argument. A bad
/// value throws `std::invalid_argument`.
bool apply_flag(Options& options, const char* argument);

struct Statistics {
  std::uint64_t allocated_bytes = 0;
  std::uint64_t live_bytes = 0;  ///< After the last collection. Boehm's collector does not say, and gives 0.
  std::uint64_t collections = 0;
  std::uint64_t collections_in_requests = 0;  ///< While any thread had one open.
  std::uint64_t pause_ns = 0;
  std::uint64_t requests = 0;
  std::uint64_t escapes = 0;    ///< Requests out of whose pool something was promoted.
  std::uint64_t overflows = 0;  ///< Requests that allocated outside their pool.
  std::uint64_t promoted_bytes = 0;
};

/// Calls `visit` with the name and the value of each figure.
template <typename Visit>
void for_each_figure(const Statistics& of, Visit&& visit) {
  visit("allocated_bytes", of.allocated_bytes);
  visit("live_bytes", of.live_bytes);
  visit("collections", of.collections);
  visit("collections_in_requests", of.collections_in_requests);
  visit("pause_ns", of.pause_ns);
  visit("requests", of.requests);
  visit("escapes", of.escapes);
  visit("overflows", of.overflows);
  visit("promoted_bytes", of.promoted_bytes);
}

/// A monotonic clock.
std::uint64_t now_ns();

/// A process has one at a time. The thread that makes it is attached, and must be the last to use it.
class Heap {
 public:
  explicit Heap(const Options& options = {});
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  /// Sets every `Global` to null.
  ~Heap();

  [[nodiscard]] const Options& options() const;
  void collect();
  /// Totals so far. It stops the other threads for a moment.
  Statistics statistics();

  /// Collects, and calls `visit` with each object that the collector kept. `visit` must reach no safepoint.
  template <typename Visit>
  void for_each_object(Visit visit) {
    walk([](Ref object, void* closure) { (*static_cast<Visit*>(closure))(object); }, &visit);
  }

 private:
  void walk(void (*visit)(Ref, void*), void* closure);

  World* world_;
};

/// Attaches the calling thread to the heap, for a scope.
class Thread {
 public:
  Thread();
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread();
};

/// A scope in which an attached thread leaves the heap and its own roots alone, so that collections need not
/// wait for it. Put one around whatever waits: for input, a lock or another thread. They do not nest.
class Blocking {
 public:
  Blocking();
  Blocking(const Blocking&) = delete;
  Blocking& operator=(const Blocking&) = delete;
  ~Blocking();
};

/// A request within another is part of the outer one.
void begin_request();
void end_request();

/// A request, for a scope.
class Request {
 public:
  Request() { begin_request(); }
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;
  ~Request() { end_request(); }
};

namespace detail {

using Address = std::uintptr_t;

void* allocate_slowly(Type type);

/// What the inline paths need of a thread.
struct Context {
  Address cursor = 0;
  Address limit = 0;  ///< Another thread sets it to 0, to stop this one at its next allocation.
  Address pool = 0;
  std::size_t pool_size = 0;  ///< 0 without a handler pool, which turns the barrier off.
  Root* roots = nullptr;
  Mutator* mutator = nullptr;
  /// For what does not fit below `limit`. A collector that has no buffers puts its own fast path here.
  void* (*allocate)(Type) = allocate_slowly;

  [[nodiscard]] bool in_pool(const void* object) const {
    return reinterpret_cast<Address>(object) - pool < pool_size;
  }
};

[[gnu::tls_model("initial-exec")]] inline constinit thread_local Context context;
inline constinit bool is_stopping = false;

[[gnu::cold]] void store_escaping(Ref holder, std::size_t index, Ref value);
[[gnu::cold]] Ref promoted(Ref value);
[[gnu::cold]] void park();

// Whoever finds an object through a race still sees it initialised.
inline Ref load(const Ref& place) { return __atomic_load_n(&place, __ATOMIC_ACQUIRE); }
inline void store(Ref& place, Ref value) { __atomic_store_n(&place, value, __ATOMIC_RELEASE); }

}  // namespace detail

// GCC does not see that the destructor takes the address back.
#if __GNUC__ >= 12
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#endif

/// A reference that keeps its object alive, and follows it when it moves. It lives on its thread's stack, and
/// no other thread may use it.
class Root {
 public:
  Root(Ref value = nullptr) : value_(value), next_(detail::context.roots) { detail::context.roots = this; }
  Root(const Root& other) : Root(other.value_) {}
  /// From a `Slot` or a `Global`.
  template <typename Place>
  Root(const Place& place) : Root(static_cast<Ref>(place)) {}

  ~Root() {
    if (detail::context.roots == this) [[likely]] {
      detail::context.roots = next_;
    } else {
      unlink();
    }
  }

  void operator=(Ref value) { value_ = value; }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it owns nothing.
  void operator=(const Root& other) { value_ = other.value_; }
  template <typename Place>
  void operator=(const Place& place) {
    value_ = place;
  }

  operator Ref() const { return value_; }
  Ref operator->() const { return value_; }

 private:
  friend class Mutator;

  /// A parameter or a temporary may end before a root that was made after it.
  [[gnu::cold]] void unlink();

  mutable Ref value_;  // A collector changes even a constant one.
  Root* next_;
};

#if __GNUC__ >= 12
#pragma GCC diagnostic pop
#endif

/// A root that may live anywhere, and that all threads may use.
class Global {
 public:
  Global();
  Global(const Global&) = delete;
  ~Global();

  void operator=(Ref value) {
    detail::store(value_, detail::context.in_pool(value) ? detail::promoted(value) : value);
  }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it owns nothing.
  void operator=(const Global& other) { *this = static_cast<Ref>(other); }

  operator Ref() const { return detail::load(value_); }
  Ref operator->() const { return *this; }

 private:
  friend class Globals;

  mutable Ref value_ = nullptr;
  Global* previous_ = nullptr;
  Global* next_ = nullptr;
};

/// A reference within an object. It holds a bare `Ref`, so use it at once.
class Slot {
 public:
  Slot(Ref holder, std::size_t index) : holder_(holder), index_(index) {}
  Slot(const Slot&) = delete;

  void operator=(Ref value) const {
    if (detail::context.in_pool(value) && !detail::context.in_pool(holder_)) [[unlikely]] {
      detail::store_escaping(holder_, index_, value);
    } else {
      detail::store(holder_->slots()[index_], value);
    }
  }
  void operator=(const Slot& other) const { *this = static_cast<Ref>(other); }

  operator Ref() const { return detail::load(holder_->slots()[index_]); }
  Ref operator->() const { return *this; }

 private:
  Ref holder_;
  std::size_t index_;
};

/// The index is not checked. `at(root, 0) = make(type)` is safe, since C++ evaluates the right side first.
inline Slot at(Ref holder, std::size_t index) { return {holder, index}; }

/// A new object, all null and zero. Throws `std::bad_alloc` if a collection leaves no room for it.
inline Ref make(Type type) {
  detail::Context& context = detail::context;
  const std::size_t size = type.size();
  auto object = reinterpret_cast<Ref>(context.cursor);
  if (context.cursor + size <= __atomic_load_n(&context.limit, __ATOMIC_RELAXED)) [[likely]] {
    context.cursor += size;
  } else {
    object = static_cast<Ref>(context.allocate(type));
  }
  // Here and not in bulk, so that to free a pool is only to move its cursor back.
  __builtin_memset(object->slots(), 0, size - kWord);
  object->type = type;
  return object;
}

/// Copies references between ranges that may overlap, and are not checked.
void copy(Ref from, std::size_t from_index, Ref to, std::size_t to_index, std::size_t count);

/// Lets a collection happen. Call it in long loops that allocate nothing.
inline void safepoint() {
  if (__atomic_load_n(&detail::is_stopping, __ATOMIC_RELAXED)) [[unlikely]] {
    detail::park();
  }
}

}  // namespace heapwright::runtime
