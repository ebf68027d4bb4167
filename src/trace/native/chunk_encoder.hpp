#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "heapwright/trace/native/columns.hpp"

namespace heapwright::trace::native {

/// Turns successive runs of events into the payloads of events chunks.
class ChunkEncoder {
 public:
  std::string encode(std::span<const Event> events);

  [[nodiscard]] std::uint64_t event_count() const { return events_; }

 private:
  class IdEncoder {
   public:
    std::uint64_t encode(ObjectId object, std::uint64_t newest);

   private:
    std::array<std::uint64_t, kIdHistory> history_{};
    std::array<std::uint32_t, 2 * kIdHistory> last_seen_{};  // By hash of the id: a position in the history.
    std::uint32_t position_ = 0;
    std::uint64_t far_ = 0;
  };

  /// What starts afresh in each chunk, so that it decodes alone.
  struct Context {
    ThreadId thread{};
    Shapes shapes{};
    IdEncoder graph;
    IdEncoder accesses;
    std::uint64_t last_dead = 0;
    std::uint32_t far_stored = 0;
    std::uint32_t far_loaded = 0;
  };

  void make_room(std::size_t events);
  void put(Column column, std::uint64_t number);
  void put_event(const Event& event);
  void put_events(std::span<const Event> events);

  std::uint64_t events_ = 0;
  std::uint64_t objects_ = 0;
  Context context_;
  std::array<std::vector<char>, kColumnCount> columns_;
  std::array<char*, kColumnCount> ends_{};
};

}  // namespace heapwright::trace::native
