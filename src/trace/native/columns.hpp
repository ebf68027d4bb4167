#pragma once

// What the encoder and the decoder of an events chunk share. docs/trace-format.md specifies it.

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "heapwright/base/message.hpp"
#include "heapwright/trace/event.hpp"

namespace heapwright::trace::native {

inline constexpr std::size_t kMaxChunkOps = 1 << 20;

/// The numbers are stored in files.
enum Column : std::uint8_t {
  kOps,
  kThreads,
  kSites,
  kSizes,
  kLengths,
  kHolders,
  kStoreSlots,
  kTargets,
  kRootsAdded,
  kRootsDropped,
  kAccessed,
  kAccessSlots,
  kDead,
  kMarkOperands,
  kColumnCount,
};

constexpr Parts part_of(Column column) {
  if (column <= kLengths) return kAllocations;
  if (column <= kRootsDropped) return kGraph;
  if (column <= kAccessSlots) return kAccesses;
  return column == kDead ? kDeaths : kMarks;
}

/// A byte of the ops column is an op, with the event's flags above it.
inline constexpr unsigned kFlagShift = 5;
inline constexpr std::uint8_t kOpMask = (1 << kFlagShift) - 1;
/// Not an event: the events that follow belong to the next thread in the threads column.
inline constexpr std::uint8_t kSwitchThread = 0;

/// An object is written as a kind in the low two bits and an operand above them.
enum IdCode : std::uint8_t {
  kNullId = 0,
  kByAge = 1,       ///< Objects allocated since it.
  kByRepeat = 2,    ///< Objects that this part has named since it last named this one.
  kByDistance = 3,  ///< Its zigzag difference from the last object that this part wrote so.
};
inline constexpr std::size_t kIdHistory = 4096;

/// A slot below this is written as it is. Any other is this plus its zigzag difference from the last such
/// slot, so that a walk along an array repeats one code.
inline constexpr std::uint32_t kNearSlots = 64;

/// Sizes and lengths are written as their exclusive-or with the last ones at the same entry of this table.
struct Shape {
  Bytes size = 0;
  std::uint32_t count = 0;
};
using Shapes = std::array<Shape, 4096>;

struct ColumnData {
  std::uint32_t column = 0;
  std::string_view compressed;
};

struct EventsPayload {
  std::uint64_t events_before = 0;
  std::uint64_t objects_before = 0;
  std::vector<ColumnData> columns;
};

void members(auto& visit, Like<ColumnData> auto& data) {
  visit(1, data.column);
  visit(2, data.compressed);
}

void members(auto& visit, Like<EventsPayload> auto& payload) {
  visit(1, payload.events_before);
  visit(2, payload.objects_before);
  visit(3, payload.columns);
}

}  // namespace heapwright::trace::native
