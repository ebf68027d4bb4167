#pragma once

#include <algorithm>
#include <functional>
#include <future>
#include <memory>
#include <string_view>
#include <vector>

#include "heapwright/trace/catalog.hpp"
#include "heapwright/trace/header.hpp"

namespace heapwright::trace::native {

class ChunkEncoder;
class DefinitionEncoder;

/// Streams a `.hwt` file. Each chunk is encoded on a second thread while the next one fills.
class Writer {
 public:
  /// Takes the file's bytes, in order, on either thread.
  using Output = std::function<void(std::string_view)>;

  static constexpr std::size_t kChunkEvents = 1 << 18;

  /// `catalog` may grow meanwhile, as long as an entry is there before an event names it.
  Writer(Output output, const Header& header, const Catalog& catalog,
         std::size_t chunk_events = kChunkEvents);
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer();

  [[gnu::always_inline]] void append(const Event& event) {
    // The other thread read this memory last, so a store to it would wait. It is not worth a place in the
    // caches.
    __builtin_prefetch(filling_.data() + std::min(filled_ + 32, chunk_size_), 1, 0);
    filling_[filled_] = event;
    if (++filled_ == chunk_size_) flush();
  }

  /// Without this, the file reads as cut short.
  void finish(const Ending& ending);

 private:
  void flush();
  void wait();

  Output output_;
  const Catalog& catalog_;
  std::unique_ptr<DefinitionEncoder> definitions_;
  std::unique_ptr<ChunkEncoder> encoder_;
  std::size_t chunk_size_;
  std::size_t full_chunk_size_;
  std::size_t filled_ = 0;
  std::vector<Event> filling_;
  std::vector<Event> encoding_;
  std::future<void> written_;  // Last, so that it is waited for before the rest is destroyed.
};

}  // namespace heapwright::trace::native
