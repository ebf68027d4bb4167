#pragma once

// What a MOP program calls, once `mop emit --lang cpp` has translated it. Integers wrap only under -fwrapv.

#include <initializer_list>

#include "heapwright/runtime/heap.hpp"

namespace heapwright::runtime::mop {

using Int = std::int64_t;
using Table = std::initializer_list<Int>;

/// Ends the process with status 1.
[[noreturn, gnu::cold]] void fault(const char* cause);

// Starting.

/// A `param`. It has its usual value until `start` has read the arguments.
class Parameter {
 public:
  Parameter(const char* name, Int usual);
  Parameter(const Parameter&) = delete;

  operator Int() const { return value_; }

  /// Applies an argument NAME=VALUE. Throws `std::invalid_argument` if it cannot.
  static void set(const char* argument);

 private:
  const char* name_;
  Int value_;
  Parameter* next_;
};

inline Parameter parameter(const char* name, Int usual) { return {name, usual}; }

/// A MOP program, as its driver sees it.
struct Workload {
  void (*main)();
  void (*clear_statics)();
  std::size_t stack_bytes;
  void (*finish)() = nullptr;  ///< For a census.

  /// Drops all that a run left: statics and latches.
  void clear() const;
  /// From the start, until all threads have ended.
  void run() const;
};

/// The body of `main`. An argument is a flag of `apply_flag`, --stats, or NAME=VALUE for a param.
int start(int argc, char** argv, const Workload& workload);

/// Each program has one, in driver.cc. A tool that measures the program replaces that file.
namespace driver {
void configure(Options& options);
void drive(Heap& heap, const Workload& workload);
/// Gives what is handed to `event_end`.
Int event_begin();
void event_end(Int begin);
void thread_end();
}  // namespace driver

// Objects.

inline Ref present(Ref object) {
  if (object == nullptr) fault("null dereference");
  return object;
}

inline std::size_t checked(Int index, std::size_t length) {
  if (static_cast<std::size_t>(index) >= length) fault("an index is out of range");
  return static_cast<std::size_t>(index);
}

inline Slot field(Ref object, int index) { return at(present(object), index); }
inline Slot element(Ref array, Int index) { return at(array, checked(index, present(array)->type.length())); }

/// A weak field is never read, so it is a word of data. They come first there.
enum class WeakField : int {};
using Weak = std::uintptr_t;

/// Inverted, so that Boehm's collector does not take it for a reference.
inline Weak weak(Ref object) { return ~reinterpret_cast<Weak>(object); }

/// A weak field, which racing threads may write.
struct WeakPlace {
  Weak value = 0;
  void operator=(Weak fresh) { __atomic_store_n(&value, fresh, __ATOMIC_RELAXED); }
};

inline WeakPlace& field(Ref object, WeakField index) {
  return present(object)->data<WeakPlace>()[static_cast<int>(index)];
}

Ref make_references(Int length, std::uint32_t tag);

inline Ref make_values(Int length, std::size_t element_bytes, std::uint32_t tag) {
  return make(Type::values(static_cast<std::size_t>(length), element_bytes, tag));
}

inline void use(Ref object) { asm volatile("" : : "r"(present(object)->type.size())); }

/// Of references if `element_bytes` is 0.
void copy(Ref from, Int from_index, Ref to, Int to_index, Int count, std::size_t element_bytes);

// The locals of a method that is split into parts.

/// An array with the tag 0, whose first element is the result.
class Frame {
 public:
  explicit Frame(Int slots) : array_(make_references(slots, 0)) {}
  Slot operator[](int index) const { return at(array_, index); }

 private:
  Root array_;
};

class Integers {
 public:
  explicit Integers(Int slots) : values_(new Int[slots]()) {}
  Integers(const Integers&) = delete;
  ~Integers() { delete[] values_; }
  Int& operator[](int index) const { return values_[index]; }

 private:
  Int* values_;
};

inline Frame frame(Int slots) { return Frame(slots); }
inline Integers integers(Int slots) { return Integers(slots); }
inline Ref leave(const Frame& locals) { return locals[0]; }

// Integers.

inline Int divide(Int dividend, Int divisor) {
  if (divisor == 0) fault("division by zero");
  return divisor == -1 ? static_cast<Int>(-static_cast<std::uint64_t>(dividend)) : dividend / divisor;
}

inline Int remainder(Int dividend, Int divisor) {
  if (divisor == 0) fault("division by zero");
  return divisor == -1 ? 0 : dividend % divisor;
}

inline constexpr std::uint32_t kGolden = 0x9e3779b9;

inline std::uint32_t mix(std::uint32_t bits) {
  bits = (bits ^ bits >> 16) * 0x85ebca6b;
  bits = (bits ^ bits >> 13) * 0xc2b2ae35;
  return bits ^ bits >> 16;
}

inline Int rand(Int seed, Int range) {
  if (range <= 0) fault("rand needs a positive range");
  const std::uint32_t first =
      mix(static_cast<std::uint32_t>(seed) ^ mix(static_cast<std::uint32_t>(seed >> 32) + kGolden));
  return (Int{mix(first + kGolden) >> 11} << 32 | first) % range;
}

inline Int entry(const Table& table, Int index) { return table.begin()[checked(index, table.size())]; }
/// An entry of a table in tables.bin, which lies beside the program.
Int stored(Int offset, Int length, Int index);

/// Whether a Loop goes on.
inline bool before(Int index, Int end, Int step) {
  if (step == 0) fault("a Loop's step cannot be 0");
  return step > 0 ? index < end : index > end;
}

/// A Loop's next index, which never wraps.
inline Int advance(Int index, Int end, Int step) {
  Int next = 0;
  return __builtin_add_overflow(index, step, &next) ? end : next;
}

void work(Int steps);

// Requests and threads.

/// The driver's clock runs through all that the collector does for the request, at either end.
inline Int event_begin() {
  const Int begin = driver::event_begin();
  begin_request();
  return begin;
}

inline void event_end(Int begin) {
  end_request();
  driver::event_end(begin);
}

/// The arguments of a new thread.
class Task {
 public:
  /// Gives it up, so that only the thread's own local holds it.
  virtual Ref take(int index) = 0;
  [[nodiscard]] virtual Int integer(int index) const = 0;

 protected:
  ~Task() = default;
};

void spawn(void (*call)(Task&), std::initializer_list<Root> references, std::initializer_list<Int> integers);
void join();
void signal(Int latch);
void await(Int latch);

// The census of `mop run --census`.

void drive_census(Heap& heap, const Workload& workload);
Ref count(std::uint32_t number, std::int32_t shape_tag, Ref object);
void overhead(Int most_bytes);
void shape_begin();
void shape_root(Ref object);
void shape_end(Int line);
void report();

}  // namespace heapwright::runtime::mop
