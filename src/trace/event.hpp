#pragma once

#include <cstdint>
#include <type_traits>

#include "heapwright/base/units.hpp"

namespace heapwright {

/// Objects are numbered from 1, in allocation order and without gaps.
enum class ObjectId : std::uint64_t { kNull = 0 };

/// Indexes into the tables of a `trace::Catalog`. Entry 0 of each stands for "none" or "unknown".
enum class ClassId : std::uint32_t { kNone = 0 };
enum class FrameId : std::uint32_t { kNone = 0 };
enum class SiteId : std::uint32_t { kNone = 0 };
enum class StaticId : std::uint32_t { kNone = 0 };
enum class ThreadId : std::uint32_t { kNone = 0 };

/// The number behind an id or any other enumeration.
template <typename Enum>
requires std::is_enum_v<Enum>
constexpr auto raw(Enum value) { return static_cast<std::underlying_type_t<Enum>>(value); }

}  // namespace heapwright

namespace heapwright::trace {

/// What an event does, and the members of `Event` that it fills. The numbers are stored in files.
enum class Op : std::uint8_t {
  /// `object` is made at `site()`, with `size()` bytes and null slots. `count` is an array's length, or else
  /// the
  /// number of reference slots. It is the only point at which reachability is judged and a collector may act.
  kAllocate = 1,

  kStore = 2,        ///< `object`.`slot` = `target()`.
  kStaticStore = 3,  ///< `field()` = `target()`. A static field is a root.
  kCopy = 4,         ///< `count` slots from `target()`[`index`] to `object`[`slot`], as by memmove.
  kRootAdd = 5,      ///< `thread` gains a root of `root_kind()` to `object`. Roots are a multiset.
  kRootDrop = 6,     ///< It loses one.

  kLoad = 7,        ///< `object`.`slot` is read. The value is what the heap holds there.
  kStaticLoad = 8,  ///< `field()` is read.
  kUse = 9,         ///< `object` is used in a way that the trace does not detail.
  kRead = 10,       ///< `count` bytes at offset `slot` of `object` are read; if it is null, of class `index`.
  kWrite = 11,      ///< The same, written.

  /// Nothing reaches `object` at the next allocation or, where none follows, at the end. Deaths are derived
  /// from
  /// the other events, and are not counted among them.
  kDeath = 12,

  kThreadStart = 13,   ///< `thread` starts thread `index`.
  kThreadEnd = 14,     ///< `thread` ends.
  kThreadJoin = 15,    ///< `thread` has waited for thread `index` to end.
  kCall = 16,          ///< `thread` enters frame `index`.
  kReturn = 17,        ///< It leaves its innermost frame, with the result `object`.
  kBind = 18,          ///< Local `slot` of that frame now names `object`. Roots have their own events.
  kRequestBegin = 19,  ///< `thread` begins a request, handled by frame `index`.
  kRequestEnd = 20,    ///< It ends its innermost request.
  kTime = 21,          ///< `value` microseconds of wall time have passed since recording began.
  kCollection = 22,    ///< The recorded runtime was asked to collect, or did: see `CollectionCause`.
};
inline constexpr unsigned kOpCount = 23;

enum class RootKind : std::uint8_t {
  kStack = 0,
  kStatic = 1,  ///< Never in a root event: it is the kind of a static field.
  kJni = 2,
  kVm = 3,
  kInferred = 4,  ///< Something unrecorded held the object: it had no other path, yet was mentioned later.
};

enum class CollectionCause : std::uint8_t { kProgram = 0, kVm = 1 };

/// `Event::flags` of stores, copies, loads, reads and writes.
enum AccessFlag : std::uint8_t {
  kNotAUse = 1,  ///< Made by the object's own constructor, or by the VM.
  kVolatile = 2,
  kClearing = 4,  ///< The runtime's collector cleared this weak, soft or phantom slot.
};

/// One thing that a program did to its heap. Members that `op` does not name are zero.
struct Event {
  Op op{};
  std::uint8_t flags = 0;
  ThreadId thread{};
  ObjectId object{};
  std::uint64_t value = 0;
  std::uint32_t slot = 0;
  std::uint32_t index = 0;
  std::uint32_t count = 0;

  [[nodiscard]] ObjectId target() const { return ObjectId{value}; }
  [[nodiscard]] Bytes size() const { return value; }
  [[nodiscard]] SiteId site() const { return SiteId{index}; }
  [[nodiscard]] StaticId field() const { return StaticId{index}; }
  [[nodiscard]] RootKind root_kind() const { return RootKind{flags}; }

  bool operator==(const Event&) const = default;

  static Event allocate(ThreadId thread, ObjectId object, SiteId site, Bytes size, std::uint32_t count) {
    return {Op::kAllocate, 0, thread, object, size, 0, raw(site), count};
  }
  static Event store(ThreadId thread, ObjectId holder, std::uint32_t slot, ObjectId target,
                     std::uint8_t flags = 0) {
    return {Op::kStore, flags, thread, holder, raw(target), slot};
  }
  static Event static_store(ThreadId thread, StaticId field, ObjectId target) {
    return {Op::kStaticStore, 0, thread, ObjectId::kNull, raw(target), 0, raw(field)};
  }
  static Event copy(ThreadId thread, ObjectId from, std::uint32_t from_slot, ObjectId to,
                    std::uint32_t to_slot, std::uint32_t count) {
    return {Op::kCopy, 0, thread, to, raw(from), to_slot, from_slot, count};
  }
  static Event root_add(ThreadId thread, ObjectId object, RootKind kind = RootKind::kStack) {
    return {Op::kRootAdd, raw(kind), thread, object};
  }
  static Event root_drop(ThreadId thread, ObjectId object, RootKind kind = RootKind::kStack) {
    return {Op::kRootDrop, raw(kind), thread, object};
  }
  static Event load(ThreadId thread, ObjectId holder, std::uint32_t slot) {
    return {Op::kLoad, 0, thread, holder, 0, slot};
  }
  static Event static_load(ThreadId thread, StaticId field) {
    return {Op::kStaticLoad, 0, thread, ObjectId::kNull, 0, 0, raw(field)};
  }
  static Event use(ThreadId thread, ObjectId object) { return {Op::kUse, 0, thread, object}; }
  static Event death(ThreadId thread, ObjectId object) { return {Op::kDeath, 0, thread, object}; }
};

inline constexpr Bytes kMaxObjectSize = Bytes{1} << 40;
inline constexpr std::uint32_t kMaxLength = 0x7fffffff;

/// Groups of events, which a consumer asks for as a set. What it does not ask for is not even decoded.
enum Parts : std::uint8_t {
  kAllocations = 1,  ///< Always delivered.
  kGraph = 2,        ///< Stores, copies and roots.
  kAccesses = 4,     ///< Loads, uses, reads and writes.
  kDeaths = 8,
  kMarks = 16,  ///< Threads, calls, requests, time and collections.
  kEverything = 31,
};

constexpr Parts operator|(Parts a, Parts b) { return static_cast<Parts>(raw(a) | raw(b)); }

constexpr Parts part_of(Op op) {
  if (op == Op::kAllocate) return kAllocations;
  if (op <= Op::kRootDrop) return kGraph;
  if (op <= Op::kWrite) return kAccesses;
  return op == Op::kDeath ? kDeaths : kMarks;
}

}  // namespace heapwright::trace
