#pragma once

#include <cstdint>
#include <stdexcept>

#include "heapwright/sim/object.hpp"
#include "heapwright/sim/result.hpp"

namespace heapwright::sim {

class Heap;

enum class Actor : std::uint8_t { kProgram, kCollector };

/// A read or write of simulated memory. Static fields lie above the heap, from `kStaticsAddress`.
///
/// The program writes the whole of a new object, and touches a field for each access; a use that the trace
/// does not detail reads the header. The collector touches the header to mark, sweep or count, reads the
/// slots that it scans, and reads and writes all of what it copies. Stacks and side tables are not modelled.
struct Touch {
  Address address = 0;
  Bytes size = 0;  ///< At least 1, and as much as a whole object.
  Actor actor{};
  bool write = false;
};
inline constexpr Address kStaticsAddress = Address{1} << 56;

/// The frequent calls that a listener wants. A run pays only for those that some listener asks for.
struct Interests {
  bool events = false;   ///< `on_event`, for every part of the trace.
  bool objects = false;  ///< `on_allocate`, `on_move` and `on_free`.
  bool touches = false;  ///< `on_touch`.
};

/// A listener throws this to stop the run with the outcome `kVerifyFailed`.
class Violation : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Watches a simulation, and changes nothing in it.
class Listener {
 public:
  Listener() = default;
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  virtual ~Listener() = default;

  [[nodiscard]] virtual Interests interests() const { return {}; }

  /// `heap` lasts until `on_finish`, and has the trace's header and catalog. Objects lie below
  /// `address_limit`.
  virtual void on_start(const Heap& /*heap*/, Address /*address_limit*/) {}
  /// The trace has ended, or the heap has run out.
  virtual void on_finish(Outcome /*outcome*/) {}

  virtual void on_collection_begin() {}
  virtual void on_collection_end(const Collection& /*collection*/) {}
  /// Called after an allocation, often enough to divide the clock so far into some hundreds of steps.
  virtual void on_sample() {}

  /// Before the event takes effect, and so before any collection that an allocation sets off.
  virtual void on_event(const trace::Event& /*event*/) {}
  virtual void on_allocate(const Object& /*object*/) {}
  virtual void on_move(const Object& /*object*/, Address /*from*/) {}
  virtual void on_free(const Object& /*object*/) {}
  virtual void on_touch(const Touch& /*touch*/) {}
};

}  // namespace heapwright::sim
