#include "heapwright/trace/native/chunk_encoder.hpp"

#include <algorithm>
#include <protozero/varint.hpp>
#include <stdexcept>
#include <utility>

#include "heapwright/trace/native/compression.hpp"

namespace heapwright::trace::native {
namespace {

std::uint64_t encode_slot(std::uint32_t slot, std::uint32_t& far) {
  if (slot < kNearSlots) return slot;
  return kNearSlots + protozero::encode_zigzag64(std::int64_t{slot} - std::exchange(far, slot));
}

}  // namespace

inline std::uint64_t ChunkEncoder::IdEncoder::encode(ObjectId object, std::uint64_t newest) {
  const std::uint64_t id = raw(object);
  if (id == 0) return kNullId;
  std::uint32_t& seen = last_seen_[id % last_seen_.size()];
  const std::uint64_t since = (position_ - 1 - seen) % kIdHistory;
  const bool repeats = history_[seen % kIdHistory] == id;
  seen = position_;
  history_[position_++ % kIdHistory] = id;

  // In a loop, the young objects have the same ages on each turn and the old ones repeat at the same
  // distances, so the codes recur and compress well.
  constexpr std::uint64_t kYoung = 32;
  const std::uint64_t age = newest - id;
  if (age < kYoung) return age << 2 | kByAge;
  if (repeats) return since << 2 | kByRepeat;
  const std::uint64_t distance = protozero::encode_zigzag64(static_cast<std::int64_t>(id - far_));
  if (age < kIdHistory && age <= distance) return age << 2 | kByAge;
  far_ = id;
  return distance << 2 | kByDistance;
}

void ChunkEncoder::make_room(std::size_t events) {
  constexpr std::size_t kMostPerEvent = 40;
  for (std::size_t column = 0; column < kColumnCount; ++column) {
    auto& bytes = columns_[column];
    const auto used = static_cast<std::size_t>(ends_[column] - bytes.data());
    bytes.resize(std::max(bytes.size(), used + events * kMostPerEvent));
    ends_[column] = bytes.data() + used;
  }
}

inline void ChunkEncoder::put(Column column, std::uint64_t number) {
  ends_[column] += protozero::add_varint_to_buffer(ends_[column], number);
}

inline void ChunkEncoder::put_event(const Event& event) {
  if (event.thread != context_.thread) {
    context_.thread = event.thread;
    *ends_[kOps]++ = kSwitchThread;
    put(kThreads, raw(event.thread));
  }
  *ends_[kOps]++ = static_cast<char>(raw(event.op) | event.flags << kFlagShift);
  ++events_;

  const auto in_graph = [&](Column column, ObjectId id) { put(column, context_.graph.encode(id, objects_)); };
  const auto accessed = [&] { put(kAccessed, context_.accesses.encode(event.object, objects_)); };
  switch (event.op) {
    case Op::kAllocate: {
      if (raw(event.object) != ++objects_) throw std::logic_error("objects must be numbered in order");
      Shape& shape = context_.shapes[event.index % context_.shapes.size()];
      put(kSites, event.index);
      put(kSizes, event.size() ^ shape.size);
      put(kLengths, event.count ^ shape.count);
      shape = {event.size(), event.count};
      break;
    }
    case Op::kStore:
    case Op::kCopy:
      in_graph(kHolders, event.object);
      put(kStoreSlots, encode_slot(event.slot, context_.far_stored));
      in_graph(kTargets, event.target());
      if (event.op == Op::kCopy) {
        put(kStoreSlots, event.index);
        put(kStoreSlots, event.count);
      }
      break;
    case Op::kStaticStore:
      put(kStoreSlots, event.index);
      in_graph(kTargets, event.target());
      break;
    case Op::kRootAdd: in_graph(kRootsAdded, event.object); break;
    case Op::kRootDrop: in_graph(kRootsDropped, event.object); break;
    case Op::kLoad:
      accessed();
      put(kAccessSlots, encode_slot(event.slot, context_.far_loaded));
      break;
    case Op::kStaticLoad: put(kAccessSlots, event.index); break;
    case Op::kUse: accessed(); break;
    case Op::kRead:
    case Op::kWrite:
      accessed();
      put(kAccessSlots, event.slot);
      put(kAccessSlots, event.count);
      put(kAccessSlots, event.index);
      break;
    case Op::kDeath:
      --events_;
      put(kDead,
          protozero::encode_zigzag64(static_cast<std::int64_t>(raw(event.object) - context_.last_dead)));
      context_.last_dead = raw(event.object);
      break;
    default:
      put(kMarkOperands, raw(event.object));
      put(kMarkOperands, event.value);
      put(kMarkOperands, event.slot);
      put(kMarkOperands, event.index);
  }
}

[[gnu::flatten]] void ChunkEncoder::put_events(std::span<const Event> events) {
  for (const Event& event : events) put_event(event);
}

std::string ChunkEncoder::encode(std::span<const Event> events) {
  EventsPayload payload{events_, objects_, {}};
  context_ = {};
  for (std::size_t column = 0; column < kColumnCount; ++column) ends_[column] = columns_[column].data();
  while (!events.empty()) {
    const auto run = events.first(std::min<std::size_t>(events.size(), 1024));
    make_room(run.size());
    put_events(run);
    events = events.subspan(run.size());
  }

  std::array<std::string, kColumnCount> compressed;
  for (std::uint32_t column = 0; column < kColumnCount; ++column) {
    const std::string_view bytes(columns_[column].data(), ends_[column]);
    if (bytes.empty()) continue;
    compressed[column] = compress(bytes);
    payload.columns.push_back({column, compressed[column]});
  }
  return message::encode(payload);
}

}  // namespace heapwright::trace::native
