#include "heapwright/trace/native/writer.hpp"

#include <algorithm>
#include <utility>

#include "heapwright/trace/native/chunk_encoder.hpp"
#include "heapwright/trace/native/framing.hpp"
#include "heapwright/trace/native/metadata.hpp"

namespace heapwright::trace::native {

// Chunks start small, so that a short trace too loses only its tail when it is cut, and grow to compress
// better.
constexpr std::size_t kFirstChunkSize = 1 << 12;

Writer::Writer(Output output, const Header& header, const Catalog& catalog, std::size_t chunk_events)
    : output_(std::move(output)),
      catalog_(catalog),
      definitions_(std::make_unique<DefinitionEncoder>()),
      encoder_(std::make_unique<ChunkEncoder>()),
      chunk_size_(kFirstChunkSize),
      full_chunk_size_(chunk_events),
      filling_(chunk_size_) {
  output_(preamble() + frame(ChunkKind::kHeader, encode_header(header)));
}

Writer::~Writer() = default;

void Writer::flush() {
  std::string definitions;
  for (std::string more; !(more = definitions_->encode_new(catalog_)).empty();) {
    definitions += frame(ChunkKind::kDefinitions, more);
  }
  wait();
  std::swap(filling_, encoding_);
  encoding_.resize(std::exchange(filled_, 0));
  chunk_size_ = std::min(chunk_size_ * 2, full_chunk_size_);
  filling_.resize(chunk_size_);
  written_ = std::async(std::launch::async, [this, definitions = std::move(definitions)] {
    output_(definitions);
    if (!encoding_.empty()) output_(frame(ChunkKind::kEvents, encoder_->encode(encoding_)));
  });
}

void Writer::wait() {
  if (written_.valid()) written_.get();
}

void Writer::finish(const Ending& ending) {
  flush();
  wait();
  output_(frame(ChunkKind::kEnding, encode_ending({ending, encoder_->event_count()})));
}

}  // namespace heapwright::trace::native
