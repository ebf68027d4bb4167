#include "heapwright/trace/text/reader.hpp"

#include <algorithm>
#include <cstring>
#include <optional>

#include "heapwright/base/error.hpp"
#include "heapwright/base/read_ahead.hpp"
#include "heapwright/trace/text/line_scanner.hpp"
#include "heapwright/trace/text/resolver.hpp"
#include "heapwright/trace/text/stream.hpp"

namespace heapwright::trace::text {
namespace {

/// A draft for each of a run of lines.
struct Block {
  std::vector<Draft> drafts;
  std::size_t count = 0;
  std::optional<BadLine> error;  // Of the line after them.
  bool last = false;
  double fraction = 0;
};

/// Cuts a file into blocks of whole lines.
class BlockReader {
 public:
  explicit BlockReader(File file) : stream_(std::move(file)) {}

  /// Returns whether another block follows.
  bool read(Block& block) {
    char* const start = &buffer_[LineScanner::kMargin];
    std::memmove(start, unfinished_.data(), unfinished_.size());
    std::size_t size = unfinished_.size();
    size += stream_.read({start + size, kBlockSize - size});
    block.last = size < kBlockSize;
    block.fraction = stream_.fraction();
    block.count = 0;
    if (block.last) start[size++] = '\n';
    std::string_view text(start, size);
    try {
      if (std::exchange(at_start_, false)) skip_byte_order_mark(text);
      const std::size_t whole = text.rfind('\n') + 1;
      unfinished_ = text.substr(whole);
      scanner_.scan(text.substr(0, whole), block.drafts, block.count);
      if (unfinished_.size() > kMaxLineLength) throw line_too_long();
      stream_.refuse_bomb(std::ranges::any_of(std::span(block.drafts).first(block.count),
                                              [](const Draft& draft) { return draft.op != Op{}; }));
    } catch (const BadLine& bad) {
      block.error = bad;
    }
    return !block.last && !block.error;
  }

  [[nodiscard]] const LineScanner& scanner() const { return scanner_; }

 private:
  static constexpr std::size_t kBlockSize = 1 << 17;

  InputStream stream_;
  LineScanner scanner_;
  std::string buffer_ = std::string(kBlockSize + 2 * LineScanner::kMargin, '\0');
  std::string_view unfinished_ = "";
  bool at_start_ = true;
};

class Reader final : public Source {
 public:
  explicit Reader(const std::filesystem::path& path)
      : name_(path.string()),
        blocks_(File::open(path)),
        resolver_(read_class_file(class_file_beside(path))) {}

  std::span<const Event> next() override {
    while (position_ < block_->count || next_block()) {
      const auto drafts =
          std::span(block_->drafts).subspan(position_, std::min(batch_.size(), block_->count - position_));
      batch_start_ = position_;
      std::size_t count = 0;
      try {
        resolver_.resolve(drafts, batch_.data(), count);
      } catch (const BadLine& bad) {
        fail("{}: {}", place(position_ + count), bad.cause);
      }
      position_ += std::min(count + 1, drafts.size());  // A line that is no event ends the batch.
      events_ += count;
      if (count > 0) return {batch_.data(), count};
    }
    ending_.warnings = warnings();
    return {};
  }

  [[nodiscard]] const Header& header() const override { return header_; }
  [[nodiscard]] const Catalog& catalog() const override { return resolver_.catalog(); }
  [[nodiscard]] const Ending& ending() const override { return ending_; }
  [[nodiscard]] std::uint64_t event_count() const override { return events_; }
  [[nodiscard]] double fraction() const override { return block_->fraction; }
  [[nodiscard]] std::string locate(const Event& event) const override {
    return place(batch_start_ + static_cast<std::size_t>(&event - batch_.data()));
  }

 private:
  [[nodiscard]] std::string place(std::size_t position) const {
    return fmt::format("{}: line {}", name_, lines_before_ + position + 1);
  }

  bool next_block() {
    if (block_->error) fail("{}: {}", place(block_->count), block_->error->cause);
    if (block_->last) return false;
    lines_before_ += block_->count;
    position_ = 0;
    block_ = &ahead_.next();
    return true;
  }

  [[nodiscard]] std::vector<std::string> warnings() const {
    std::vector<std::string> warnings;
    const auto& unknown = blocks_.scanner().unknown_attributes();
    for (std::size_t letter = 0; letter < unknown.size(); ++letter) {
      if (unknown[letter])
        warnings.push_back(fmt::format("The unknown attribute {} was ignored.", static_cast<char>(letter)));
    }
    if (const std::uint64_t drops = resolver_.unmatched_drops(); drops > 0) {
      warnings.push_back(fmt::format("Lines ignored for dropping a root that their thread did not hold: {}.",
                                     format_count(drops)));
    }
    return warnings;
  }

  std::string name_;
  Header header_{.features = kHasUses | kHasOffsets, .properties = {{"producer", "a GarCoSim text trace"}}};
  Ending ending_;
  BlockReader blocks_;
  Resolver resolver_;
  Block no_block_;
  Block* block_ = &no_block_;
  std::size_t position_ = 0;
  std::size_t batch_start_ = 0;
  std::array<Event, 256> batch_;
  std::uint64_t lines_before_ = 0;
  std::uint64_t events_ = 0;
  ReadAhead<Block> ahead_{[this](Block& block) { return blocks_.read(block); }};
};

}  // namespace

std::unique_ptr<Source> open(const std::filesystem::path& path) { return std::make_unique<Reader>(path); }

}  // namespace heapwright::trace::text
