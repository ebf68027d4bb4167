#include "heapwright/trace/native/spool.hpp"

#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/trace/native/reader.hpp"

namespace heapwright::trace::native {
namespace {

class SpooledSource final : public Source {
 public:
  SpooledSource(std::unique_ptr<Source> file, std::uint64_t events)
      : file_(std::move(file)), events_(events) {}

  std::span<const Event> next() override {
    const auto batch = file_->next();
    ended_ = batch.empty();
    return batch;
  }

  [[nodiscard]] const Header& header() const override { return file_->header(); }
  [[nodiscard]] const Catalog& catalog() const override { return file_->catalog(); }
  [[nodiscard]] const Ending& ending() const override { return file_->ending(); }
  [[nodiscard]] std::uint64_t event_count() const override { return ended_ ? events_ : file_->event_count(); }
  [[nodiscard]] double fraction() const override { return file_->fraction(); }
  /// Events have other numbers here than in the trace, but objects have the same.
  [[nodiscard]] std::string locate(const Event& event) const override {
    if (event.op == Op::kAllocate) return fmt::format("allocation {}", raw(event.object));
    return event.object == ObjectId::kNull ? "the trace"
                                           : fmt::format("the object of allocation {}", raw(event.object));
  }

 private:
  std::unique_ptr<Source> file_;
  std::uint64_t events_;
  bool ended_ = false;
};

}  // namespace

void write(Source& source, Writer::Output output, const Progress& progress, std::size_t chunk_events) {
  Writer writer(std::move(output), source.header(), source.catalog(), chunk_events);
  for_each_event(source, progress, [&](const Event& event) { writer.append(event); });
  writer.finish(source.ending());
}

Opener spool(Source& source, const Progress& progress) {
  constexpr std::size_t kChunkEvents = 1 << 15;  // They compress less well, but stay in cache.
  const auto file = std::make_shared<File>(File::scratch(std::filesystem::temp_directory_path()));
  write(
      source, [&](std::string_view bytes) { file->write(bytes); }, progress, kChunkEvents);
  return [file, events = source.event_count()](Parts parts) {
    // Opened anew, so that each pass has a position of its own.
    return std::make_unique<SpooledSource>(open(fmt::format("/proc/self/fd/{}", file->descriptor()), parts),
                                           events);
  };
}

}  // namespace heapwright::trace::native
