#include "heapwright/trace/native/chunk_decoder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <protozero/varint.hpp>

#include "heapwright/trace/native/compression.hpp"
#include "heapwright/trace/native/framing.hpp"

namespace heapwright::trace::native {
namespace {

constexpr std::uint64_t kAnyNumber = std::uint64_t{1} << 32;

[[noreturn, gnu::cold]] void out_of_range(const char* what) {
  throw Malformed{fmt::format("an event's {} is out of range", what)};
}

[[gnu::always_inline]] inline std::uint32_t decode_slot(std::uint64_t code, std::uint32_t& far) {
  if (code < kNearSlots) return static_cast<std::uint32_t>(code);
  const std::uint64_t slot = far + static_cast<std::uint64_t>(protozero::decode_zigzag64(code - kNearSlots));
  if (slot >= kAnyNumber) out_of_range("slot");
  return far = static_cast<std::uint32_t>(slot);
}

bool is_event(std::uint8_t op_byte) {
  const std::uint8_t op = op_byte & kOpMask;
  return op != kSwitchThread && Op{op} != Op::kDeath;
}

}  // namespace

bool ChunkDecoder::delivers(std::uint8_t op_byte) const {
  const std::uint8_t op = op_byte & kOpMask;
  return op != kSwitchThread && op < kOpCount && (part_of(Op{op}) & parts_) != 0;
}

void ChunkDecoder::start(std::string_view payload) {
  const auto chunk = message::decode<EventsPayload>(payload);
  if (chunk.events_before != events_ || chunk.objects_before != objects_) {
    throw Malformed{"it does not follow on from the chunk before it: one is missing or repeated"};
  }
  // Bounds are checked once a batch, so a column is followed by as much as a batch could overrun it.
  constexpr std::size_t kPadding = kBatchSize * 4 * protozero::max_varint_length;
  std::array<std::size_t, kColumnCount> sizes{};
  std::size_t room = kMaxChunkBytes;
  for (const auto& [column, compressed] : chunk.columns) {
    if (column >= kColumnCount || (part_of(static_cast<Column>(column)) & parts_) == 0) continue;
    const std::size_t limit = column == kOps ? std::min(room, kMaxChunkOps) : room;
    sizes[column] = decompress(compressed, limit, buffers_[column], kPadding);
    room -= sizes[column];
  }
  for (std::size_t column = 0; column < kColumnCount; ++column) {
    if (buffers_[column].empty()) buffers_[column].resize(kPadding);
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(buffers_[column].data());
    columns_[column] = {bytes, bytes + sizes[column]};
  }
  for (unsigned byte = 0; byte < wanted_.size(); ++byte) {
    wanted_[byte] =
        static_cast<std::uint8_t>(byte == kSwitchThread || delivers(static_cast<std::uint8_t>(byte)));
  }
  context_ = {};
  count_events();
}

void ChunkDecoder::count_events() {
  // Eight at a time: every pass over a trace runs this on every event, wanted or not.
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  const auto nonzero = [](std::uint64_t ops) { return ((ops + kOnes * kOpMask) >> kFlagShift) & kOnes; };
  const auto* position = columns_[kOps].position;
  for (; columns_[kOps].end - position >= 8; position += 8) {
    std::uint64_t ops = 0;
    std::memcpy(&ops, position, sizeof(ops));
    ops &= kOnes * kOpMask;
    events_ += ((nonzero(ops) & nonzero(ops ^ (kOnes * raw(Op::kDeath)))) * kOnes) >> 56;
  }
  events_ += static_cast<std::uint64_t>(std::count_if(position, columns_[kOps].end, is_event));
}

[[gnu::always_inline]] inline std::uint64_t ChunkDecoder::take(Column column) {
  const std::uint8_t* position = columns_[column].position;
  std::uint64_t number = *position++;
  if (number >= 0x80) {
    number &= 0x7f;
    for (unsigned shift = 7;; shift += 7) {
      const std::uint64_t byte = *position++;
      number |= (byte & 0x7f) << shift;
      if (byte < 0x80) break;
      if (shift == 63) out_of_range("operand");
    }
  }
  columns_[column].position = position;
  return number;
}

[[gnu::always_inline]] inline std::uint32_t ChunkDecoder::take_below(Column column, std::uint64_t limit,
                                                                     const char* what) {
  const std::uint64_t number = take(column);
  if (number >= limit) out_of_range(what);
  return static_cast<std::uint32_t>(number);
}

[[gnu::always_inline]] inline ObjectId ChunkDecoder::take_id(Column column, IdDecoder& ids) {
  const std::uint64_t code = take(column);
  const std::uint64_t operand = code >> 2;
  // All four readings are worked out, since a branch on the kind would often be mispredicted.
  const std::array<std::uint64_t, 4> readings{
      0, objects_ - operand, ids.history[(ids.position - 1 - operand) % kIdHistory],
      ids.far + static_cast<std::uint64_t>(protozero::decode_zigzag64(operand))};
  const std::uint64_t id = readings[code & 3];
  if (id > objects_) out_of_range("object");
  if (id != 0) ids.history[ids.position++ % kIdHistory] = id;
  ids.far = (code & 3) == kByDistance ? id : ids.far;
  return ObjectId{id};
}

[[gnu::always_inline]] inline ObjectId ChunkDecoder::take_object(Column column, IdDecoder& ids) {
  const ObjectId object = take_id(column, ids);
  if (object == ObjectId::kNull) out_of_range("object");
  return object;
}

[[gnu::always_inline]] inline void ChunkDecoder::take_allocation(Event& event) {
  event.object = ObjectId{++objects_};
  event.index = take_below(kSites, catalog_.sites.size(), "site");
  Shape& shape = context_.shapes[event.index % context_.shapes.size()];
  event.value = shape.size ^= take(kSizes);
  event.count = shape.count ^= take_below(kLengths, std::uint64_t{kMaxLength} + 1, "length");
  if (event.value > kMaxObjectSize) out_of_range("size");
}

void ChunkDecoder::take_mark(Event& event) {
  event.object = ObjectId{take(kMarkOperands)};
  if (raw(event.object) > objects_) out_of_range("object");
  event.value = take(kMarkOperands);
  event.slot = take_below(kMarkOperands, kAnyNumber, "slot");
  if (event.op == Op::kThreadStart || event.op == Op::kThreadJoin) {
    event.index = take_below(kMarkOperands, catalog_.threads.size(), "thread");
  } else {
    event.index = take_below(kMarkOperands, catalog_.frames.size(), "frame");
  }
}

[[gnu::always_inline]] inline void ChunkDecoder::take_operands(Event& event) {
  switch (event.op) {
    case Op::kAllocate: take_allocation(event); break;
    case Op::kStore:
    case Op::kCopy:
      event.object = take_object(kHolders, context_.graph);
      event.slot = decode_slot(take(kStoreSlots), context_.far_stored);
      event.value = raw(take_id(kTargets, context_.graph));
      if (event.op == Op::kCopy) {
        if (event.value == 0) out_of_range("object");
        event.index = take_below(kStoreSlots, kAnyNumber, "slot");
        event.count = take_below(kStoreSlots, kAnyNumber, "length");
      }
      break;
    case Op::kStaticStore:
      event.index = take_below(kStoreSlots, catalog_.statics.size(), "static field");
      event.value = raw(take_id(kTargets, context_.graph));
      break;
    case Op::kRootAdd:
    case Op::kRootDrop:
      event.object = take_object(event.op == Op::kRootAdd ? kRootsAdded : kRootsDropped, context_.graph);
      if (event.root_kind() > RootKind::kInferred) out_of_range("kind of root");
      break;
    case Op::kLoad:
      event.object = take_object(kAccessed, context_.accesses);
      event.slot = decode_slot(take(kAccessSlots), context_.far_loaded);
      break;
    case Op::kStaticLoad:
      event.index = take_below(kAccessSlots, catalog_.statics.size(), "static field");
      break;
    case Op::kUse: event.object = take_object(kAccessed, context_.accesses); break;
    case Op::kRead:
    case Op::kWrite:
      event.object = take_id(kAccessed, context_.accesses);
      event.slot = take_below(kAccessSlots, kAnyNumber, "offset");
      event.count = take_below(kAccessSlots, kAnyNumber, "width");
      event.index = take_below(kAccessSlots, catalog_.classes.size(), "class");
      break;
    case Op::kDeath:
      context_.last_dead += static_cast<std::uint64_t>(protozero::decode_zigzag64(take(kDead)));
      if (context_.last_dead - 1 >= objects_) out_of_range("object");
      event.object = ObjectId{context_.last_dead};
      break;
    default: take_mark(event);
  }
}

std::span<const Event> ChunkDecoder::next() {
  // Unwanted ops are filtered out first, without a branch, so that they cost next to nothing.
  std::array<std::uint8_t, kBatchSize> ops;  // NOLINT(*-member-init): filled before it is read.
  std::size_t op_count = 0;
  const std::uint8_t* position = batch_ops_ = columns_[kOps].position;
  for (const std::uint8_t* end = columns_[kOps].end; position != end && op_count < kBatchSize; ++position) {
    ops[op_count] = *position;
    op_count += wanted_[*position];
  }
  columns_[kOps].position = position;

  Event* event = batch_.data();
  for (const std::uint8_t byte : std::span(ops).first(op_count)) {
    if (byte == kSwitchThread) {
      context_.thread = ThreadId{take_below(kThreads, catalog_.threads.size(), "thread")};
      continue;
    }
    *event = {static_cast<Op>(byte & kOpMask), static_cast<std::uint8_t>(byte >> kFlagShift),
              context_.thread};
    take_operands(*event++);
  }
  for (const Cursor& column : columns_) {
    if (column.position > column.end) throw Malformed{"a column is shorter than its events need"};
    if (done() && column.position < column.end) throw Malformed{"a column is longer than its events need"};
  }
  return {batch_.data(), event};
}

std::uint64_t ChunkDecoder::number_of(const Event& event) const {
  const std::uint8_t* position = batch_ops_;
  for (const Event* passed = batch_.data(); passed <= &event; ++position) {
    if (delivers(*position)) ++passed;
  }
  return events_ - static_cast<std::uint64_t>(std::count_if(position, columns_[kOps].end, is_event));
}

}  // namespace heapwright::trace::native
