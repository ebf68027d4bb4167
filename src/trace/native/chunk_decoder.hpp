#pragma once

#include <array>
#include <span>
#include <string>

#include "heapwright/trace/catalog.hpp"
#include "heapwright/trace/native/columns.hpp"

namespace heapwright::trace::native {

/// Turns the payloads of successive events chunks into batches. Throws `Malformed` or `message::Invalid`.
class ChunkDecoder {
 public:
  ChunkDecoder(const Catalog& catalog, Parts parts) : catalog_(catalog), parts_(parts | kAllocations) {}

  void start(std::string_view payload);

  /// The next events of the chunk, which may be none. Call it only while not `done`.
  std::span<const Event> next();
  [[nodiscard]] bool done() const { return columns_[kOps].position == columns_[kOps].end; }

  /// The events in all chunks started so far.
  [[nodiscard]] std::uint64_t event_count() const { return events_; }
  /// The position in the trace, from 1, of an event of the last batch.
  [[nodiscard]] std::uint64_t number_of(const Event& event) const;

 private:
  static constexpr std::size_t kBatchSize = 512;

  struct Cursor {
    const std::uint8_t* position = nullptr;
    const std::uint8_t* end = nullptr;
  };

  struct IdDecoder {
    std::array<std::uint64_t, kIdHistory> history{};
    std::uint64_t position = 0;
    std::uint64_t far = 0;
  };

  /// What starts afresh in each chunk.
  struct Context {
    ThreadId thread{};
    Shapes shapes{};
    IdDecoder graph;
    IdDecoder accesses;
    std::uint64_t last_dead = 0;
    std::uint32_t far_stored = 0;
    std::uint32_t far_loaded = 0;
  };

  [[nodiscard]] bool delivers(std::uint8_t op_byte) const;
  void count_events();
  std::uint64_t take(Column column);
  std::uint32_t take_below(Column column, std::uint64_t limit, const char* what);
  ObjectId take_id(Column column, IdDecoder& ids);
  ObjectId take_object(Column column, IdDecoder& ids);
  void take_operands(Event& event);
  void take_allocation(Event& event);
  void take_mark(Event& event);

  const Catalog& catalog_;
  Parts parts_;
  std::uint64_t events_ = 0;
  std::uint64_t objects_ = 0;
  Context context_;
  std::array<std::string, kColumnCount> buffers_;
  std::array<Cursor, kColumnCount> columns_;
  std::array<std::uint8_t, 256> wanted_{};  // By op byte.
  const std::uint8_t* batch_ops_ = nullptr;
  std::array<Event, kBatchSize> batch_;
};

}  // namespace heapwright::trace::native
