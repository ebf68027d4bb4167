#include <algorithm>
#include <bit>
#include <bitset>
#include <vector>

#include "heapwright/sim/collector.hpp"
#include "heapwright/sim/space.hpp"
#include "heapwright/sim/tracer.hpp"

namespace heapwright::sim {
namespace {

/// Mark-region collection (Blackburn and McKinley, 2008): bump allocation into the free lines of blocks, and
/// evacuation of the sparsest blocks while marking. Unlike the paper's, it marks lines exactly.
///
/// Blocks lie below the heap's size. Large objects have as much address space again above them, and the two
/// share one budget of pages.
class Immix final : public Collector {
 public:
  Immix(Heap& heap, Settings& settings)
      : Collector(heap),
        block_size_(std::clamp<Bytes>(std::bit_floor(heap.size() / 64), 128, 32 * kKiB)),
        block_shift_(std::countr_zero(block_size_)),
        line_shift_(std::countr_zero(std::clamp<Bytes>(block_size_ / 32, 16, 128))),
        headroom_(round_up(heap.size() / 40 + 1, block_size_)),
        large_(make_allocator(AllocatorKind::kFirstFit, heap.size(), heap.size())),
        tracer_(heap, settings.order()) {
    settings.only_allocator(AllocatorKind::kBump);
  }

  Address allocate(Object& object, ThreadId /*thread*/) override {
    const Address address =
        is_large(object.size()) ? allocate_large(object.size()) : allocate_small(object.size());
    if (address != kNoRoom) objects_.push_back(&object);
    return address;
  }

  [[nodiscard]] Bytes capacity() const override { return heap_.size() - std::min(headroom_, heap_.size()); }
  [[nodiscard]] Address address_limit() const override { return 2 * heap_.size(); }

  FreeSpace free_space() override {
    Bytes in_lines = 0;
    for (const std::size_t index : recyclable_)
      in_lines += block_size_ - (blocks_[index].marks.count() << line_shift_);
    return {available() + in_lines, available()};
  }

  Scope collect(const Demand& demand) override {
    // The paper's triggers: the allocator could not use the lines it had, or the last collection freed no
    // block.
    // Its figures are a collection old, so evacuation may free nothing: it leaves half the headroom
    // untouched.
    const bool defragment = !recyclable_.empty() || starved_;
    bool evacuated = mark_and_sweep(defragment ? capacity() + headroom_ / 2 : 0);
    starved_ = available() < block_size_;
    // Rather than run out, evacuate again with what the last pass has freed, while that frees more.
    constexpr int kMaxPasses = 16;
    for (int pass = 0; pass < kMaxPasses && !has_room(demand.size); ++pass) {
      const Bytes before = committed_;
      evacuated = mark_and_sweep(heap_.size()) || evacuated;
      if (committed_ >= before) break;
    }
    return {.name = evacuated ? "defragment" : "full", .full = true, .complete = true};
  }

 private:
  struct Block {
    std::bitset<256> marks;  // By line, as of the last collection.
    Bytes live_bytes = 0;
    bool in_use = false;
    bool evacuate = false;
  };

  /// A stretch of free lines.
  struct Run {
    Address cursor = 0;
    Address end = 0;

    [[nodiscard]] bool fits(Bytes size) const { return size <= end - cursor; }
    Address take(Bytes size) { return (cursor += size) - size; }
  };

  [[nodiscard]] bool is_large(Bytes size) const { return size > block_size_ / 4; }
  [[nodiscard]] Bytes in_pages(Bytes size) const { return round_up(size, block_size_ / 8); }
  [[nodiscard]] Bytes available() const { return capacity() - std::min(committed_, capacity()); }
  Block& block_of(const Object& object) { return blocks_[object.address() >> block_shift_]; }

  [[nodiscard]] bool has_room(Bytes size) const {
    if (is_large(size)) return in_pages(size) <= available();
    return size == 0 || block_size_ <= available() ||
           (size <= Bytes{1} << line_shift_ && !recyclable_.empty());
  }

  Address allocate_large(Bytes size) {
    const Address address = has_room(size) ? large_->allocate(in_pages(size)) : kNoRoom;
    if (address != kNoRoom) committed_ += in_pages(size);
    return address;
  }

  Address allocate_small(Bytes size) {
    if (run_.fits(size)) return run_.take(size);
    // An object of several lines would skip many holes, so it overflows into a free block while there is one.
    if (size > Bytes{1} << line_shift_ && (overflow_.fits(size) || take_block(overflow_, capacity()))) {
      return overflow_.take(size);
    }
    while (next_hole() || take_block(run_, capacity())) {
      if (run_.fits(size)) return run_.take(size);
    }
    return kNoRoom;
  }

  /// Moves `run_` on to the next free lines of the recyclable blocks.
  bool next_hole() {
    const std::size_t lines = block_size_ >> line_shift_;
    for (; !recyclable_.empty(); recyclable_.pop_back(), line_ = 0) {
      const auto& marks = blocks_[recyclable_.back()].marks;
      while (line_ < lines && marks[line_]) ++line_;
      if (line_ == lines) continue;
      const Address start = recyclable_.back() << block_shift_;
      run_.cursor = start + (line_ << line_shift_);
      while (line_ < lines && !marks[line_]) ++line_;
      run_.end = start + (line_ << line_shift_);
      return true;
    }
    return false;
  }

  bool take_block(Run& run, Bytes budget) {
    if (committed_ + block_size_ > budget) return false;
    committed_ += block_size_;
    if (free_.empty()) {
      free_.push_back(blocks_.size());
      blocks_.emplace_back();
    }
    blocks_[free_.back()].in_use = true;
    run = {free_.back() << block_shift_, (free_.back() + 1) << block_shift_};
    free_.pop_back();
    return true;
  }

  /// Picks the blocks that were sparsest at the last collection, as many as the free blocks could take in.
  void choose_blocks_to_evacuate(Bytes free_blocks) {
    std::vector<Block*> sparse;
    for (Block& block : blocks_) {
      if (block.live_bytes > 0 && block.live_bytes < block_size_ / 4 * 3) sparse.push_back(&block);
    }
    std::ranges::stable_sort(sparse, {}, &Block::live_bytes);
    // The end of a block is wasted when the next object does not fit, and that is a quarter at most.
    Bytes room = free_blocks * block_size_ / 4 * 3;
    for (Block* block : sparse) {
      if (block->live_bytes > room) break;
      room -= block->live_bytes;
      block->evacuate = true;
    }
  }

  /// Evacuation may commit up to `budget`. True if it moved anything.
  bool mark_and_sweep(Bytes budget) {
    if (budget > committed_) choose_blocks_to_evacuate((budget - committed_) / block_size_);
    for (Block& block : blocks_) block = {.in_use = block.in_use, .evacuate = block.evacuate};
    Run copies;
    bool moved = false;
    tracer_.add_roots();
    tracer_.run([&](Object& object) {
      if (!heap_.mark(object)) return false;
      const Bytes size = object.size();
      if (is_large(size)) return true;
      if (block_of(object).evacuate && (copies.fits(size) || take_block(copies, budget))) {
        heap_.move(object, copies.take(size));
        moved = true;
      }
      mark_lines(object);
      return true;
    });
    sweep();
    return moved;
  }

  void mark_lines(const Object& object) {
    Block& block = block_of(object);
    const Bytes offset = object.address() & (block_size_ - 1);
    const Bytes last = (offset + object.size() - 1) >> line_shift_;
    for (Bytes line = offset >> line_shift_; line <= last; ++line) block.marks[line] = true;
    block.live_bytes += object.size();
  }

  /// Small objects are reclaimed by the line, so only large ones count as swept.
  void sweep() {
    retain(objects_, [&](Object& object) {
      const bool survives = object.unmark();
      if (is_large(object.size())) {
        heap_.count_swept(object);
        if (!survives) {
          large_->free(object.address(), in_pages(object.size()));
          committed_ -= in_pages(object.size());
        }
      }
      if (!survives) heap_.free(object);
      return survives;
    });

    free_.clear();
    recyclable_.clear();
    run_ = overflow_ = {};
    line_ = 0;
    for (std::size_t index = blocks_.size(); index-- > 0;) {
      Block& block = blocks_[index];
      block.evacuate = false;
      if (block.live_bytes == 0) {
        if (std::exchange(block.in_use, false)) committed_ -= block_size_;
        free_.push_back(index);
      } else if (block.marks.count() < block_size_ >> line_shift_) {
        recyclable_.push_back(index);
      }
    }
  }

  Bytes block_size_;
  int block_shift_;
  int line_shift_;
  Bytes headroom_;       // Kept free for evacuation.
  Bytes committed_ = 0;  // Blocks in use, and the pages of large objects.
  bool starved_ = false;
  std::unique_ptr<Allocator> large_;
  Tracer tracer_;
  std::vector<Object*> objects_;

  std::vector<Block> blocks_;
  // Indexes of blocks, each used from its back, where the lowest is.
  std::vector<std::size_t> free_;
  std::vector<std::size_t> recyclable_;
  std::size_t line_ = 0;  // How far the search for holes has come in the current recyclable block.
  Run run_;
  Run overflow_;
};

}  // namespace

CollectorType immix() {
  return collector_type<Immix>("immix", "Marks lines in blocks, and evacuates the blocks that are sparsest");
}

}  // namespace heapwright::sim
