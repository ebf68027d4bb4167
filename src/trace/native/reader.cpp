#include "heapwright/trace/native/reader.hpp"

#include "heapwright/base/error.hpp"
#include "heapwright/trace/native/chunk_decoder.hpp"
#include "heapwright/trace/native/framing.hpp"
#include "heapwright/trace/native/metadata.hpp"

namespace heapwright::trace::native {
namespace {

class Reader final : public Source {
 public:
  Reader(File file, Parts parts) : chunks_(std::move(file)), decoder_(catalog_, parts) {
    const auto chunk = chunks_.next();
    if (!chunk) fail("{}: the file is cut short before the end of its header", chunks_.name());
    explaining_damage([&] {
      if (chunk->kind != ChunkKind::kHeader) throw Malformed{"it should be the header"};
      header_ = decode_header(chunk->payload);
    });
  }

  std::span<const Event> next() override {
    std::span<const Event> batch;
    explaining_damage([&] {
      while (batch.empty() && !ended_) {
        if (decoder_.done()) {
          read_chunk();
        } else {
          batch = decoder_.next();
        }
      }
    });
    return batch;
  }

  [[nodiscard]] const Header& header() const override { return header_; }
  [[nodiscard]] const Catalog& catalog() const override { return catalog_; }
  [[nodiscard]] const Ending& ending() const override { return ending_; }
  [[nodiscard]] std::uint64_t event_count() const override { return decoder_.event_count(); }
  [[nodiscard]] double fraction() const override { return chunks_.fraction(); }
  [[nodiscard]] std::string locate(const Event& event) const override {
    return fmt::format("{}: event {}", chunks_.name(), decoder_.number_of(event));
  }

 private:
  template <typename Decode>
  void explaining_damage(Decode decode) {
    try {
      decode();
    } catch (const Malformed& malformed) {
      fail("{} is damaged: {}", chunks_.place(), malformed.cause);
    } catch (const message::Invalid& invalid) {
      fail("{} is damaged: it does not decode ({})", chunks_.place(), invalid.what());
    }
  }

  void read_chunk() {
    const auto chunk = chunks_.next();
    if (!chunk) {
      ending_ = {.complete = false, .stop_reason = "the file is cut short"};
      ended_ = true;
      return;
    }
    switch (chunk->kind) {
      case ChunkKind::kHeader: throw Malformed{"it is a second header"};
      case ChunkKind::kDefinitions: decode_definitions(chunk->payload, catalog_); break;
      case ChunkKind::kEvents: decoder_.start(chunk->payload); break;
      case ChunkKind::kEnding: finish(decode_ending(chunk->payload)); break;
      default: break;  // A later release may add kinds that this one can do without.
    }
  }

  void finish(Trailer trailer) {
    if (trailer.event_count != event_count()) throw Malformed{"a chunk of events is missing before it"};
    if (!chunks_.exhausted()) throw Malformed{"it ends the trace, yet more bytes follow"};
    ending_ = std::move(trailer.ending);
    ended_ = true;
  }

  ChunkReader chunks_;
  Header header_;
  Catalog catalog_;
  Ending ending_;
  ChunkDecoder decoder_;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<Source> open(File file, Parts parts) {
  return std::make_unique<Reader>(std::move(file), parts);
}

}  // namespace heapwright::trace::native
