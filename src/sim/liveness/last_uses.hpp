#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "heapwright/base/error.hpp"
#include "heapwright/base/progress.hpp"
#include "heapwright/trace/source.hpp"

namespace heapwright::sim {

/// A trace lacks what a liveness collector needs. The message does not name the file.
class UnfitTrace : public Error {
 public:
  using Error::Error;
};
inline constexpr const char* kLacksUses =
    "the trace does not say when all its objects are used: record it without --no-uses and --uses-of";

/// Calls `visit` with each object that must exist for an event. That is every use, and a constructor's
/// stores.
template <typename Visit>
void for_each_touched(const trace::Event& event, Visit&& visit) {
  using trace::Op;
  const bool touches =
      event.op == Op::kStore || event.op == Op::kCopy || part_of(event.op) == trace::kAccesses;
  if (touches && event.object != ObjectId::kNull) visit(event.object);
  if (event.op == Op::kCopy) visit(event.target());
}

/// When each object of a trace is last touched. It takes 4 bytes for each.
class LastUses {
 public:
  static constexpr std::uint64_t kMaxObjects = 1'000'000'000;

  /// One pass. An `UnfitTrace` if it has no uses.
  explicit LastUses(const trace::Opener& open, const Progress& progress = no_progress);

  /// The allocations that were made by then. For an object that is never touched, its own is the last.
  [[nodiscard]] std::uint64_t of(ObjectId object) const { return raw(object) + spans_.at(raw(object) - 1); }
  /// Whether a collector must keep it, when so many allocations have been made and another is due.
  [[nodiscard]] bool is_needed(ObjectId object, std::uint64_t allocations) const {
    return of(object) > allocations;
  }
  [[nodiscard]] Bytes allocated_bytes() const { return allocated_bytes_; }

 private:
  std::deque<std::uint32_t> spans_;
  Bytes allocated_bytes_ = 0;
};

/// What a heap must hold, with each object being allocated.
struct Retention {
  Bytes peak = 0;
  Bytes average = 0;            ///< Over the clock.
  std::vector<Bytes> timeline;  ///< The most in each span of the clock.
};

/// How much less than reachability any collector could keep.
struct LivenessBound {
  static constexpr std::size_t kMaxSpans = 512;

  Retention reachable;
  Retention needed;  ///< Each object until its last use.
  Bytes span = 0;
  Bytes allocated_bytes = 0;
  trace::Ending ending;
};

/// One pass over the allocations and deaths of a trace.
LivenessBound liveness_bound(const trace::Opener& open, const LastUses& last_uses,
                             const Progress& progress = no_progress);

}  // namespace heapwright::sim
