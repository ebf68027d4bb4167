#include "heapwright/runtime/marks.hpp"

namespace heapwright::runtime {
namespace {

/// Marks in a bitmap, moves nothing, and sweeps lazily: a thread claims a stretch of the heap, and
/// bump-allocates through the holes that the bitmap shows there. No dead object is ever touched.
class MarkSweep final : public Collector {
 public:
  explicit MarkSweep(World& world)
      : world_(world),
        poisoner_(world.options()),
        memory_(world.options().heap_bytes),
        marks_(memory_.range()),
        stretch_size_((buffer_size(world.options()) / Marks::kBlockBytes + 1) * Marks::kBlockBytes),
        unclaimed_(memory_.range()),
        rover_(unclaimed_.begin),
        high_water_(unclaimed_.begin) {}

  std::unique_ptr<Mutator> attach() override { return std::make_unique<Sweeper>(*this); }

  std::size_t collect() override {
    const std::size_t live = marks_.mark(world_, used());
    if (poisoner_.is_on()) poison_holes();
    unclaimed_ = memory_.range();
    rover_ = unclaimed_.begin;
    return live;
  }

  void for_each_object(Visit visit, void* closure) override {
    marks_.for_each_run(used(), [&](Range run) { for_each_in(run, visit, closure); });
  }

 private:
  /// A larger object would make its thread pass over too many holes.
  static constexpr std::size_t kMostSmall = 256;

  class Sweeper final : public Mutator {
   public:
    explicit Sweeper(MarkSweep& heap) : heap_(heap) {}

    void* allocate(Type type) override {
      const std::size_t size = type.size();
      if (size > kMostSmall) return alone(heap_.place_large(size));
      for (;;) {
        if (unswept_.empty() && (unswept_ = heap_.claim()).empty()) return nullptr;
        const Address start = heap_.marks_.next_free(unswept_);
        unswept_.begin = heap_.marks_.next_marked({start, unswept_.end});
        if (unswept_.begin - start < size) continue;
        use(Poisoner::cure({start, unswept_.begin}));
        return bump(size);
      }
    }

    void flush() override {
      use({});
      unswept_ = {};
    }

   private:
    MarkSweep& heap_;
    Range unswept_;
  };

  [[nodiscard]] Range used() const { return {memory_.range().begin, high_water_}; }

  /// Whole blocks of the bitmap, so that no other thread writes those that its new owner reads.
  Range claim() {
    const std::lock_guard lock(mutex_);
    const Address start = marks_.next_free(unclaimed_);
    const Address block = memory_.range().begin + marks_.block_of(start) * Marks::kBlockBytes;
    unclaimed_.begin = std::min(block + stretch_size_, unclaimed_.end);
    high_water_ = std::max(high_water_, unclaimed_.begin);
    return {start, unclaimed_.begin};
  }

  /// Next fit, ahead of the sweep. The object is marked, so that the sweep passes over it.
  Range place_large(std::size_t size) {
    const std::lock_guard lock(mutex_);
    Address start = std::max(rover_, unclaimed_.begin);
    for (;;) {
      start = marks_.next_free({start, unclaimed_.end});
      if (size > unclaimed_.end - start) return {};
      const Address obstacle = marks_.next_marked({start, start + size});
      if (obstacle == start + size) break;
      start = obstacle;
    }
    rover_ = start + size;
    high_water_ = std::max(high_water_, rover_);
    marks_.set({start, rover_});
    return Poisoner::cure({start, rover_});
  }

  void poison_holes() {
    Address hole = used().begin;
    marks_.for_each_run(used(), [&](Range run) {
      poisoner_.poison({hole, run.begin});
      hole = run.end;
    });
    poisoner_.poison({hole, used().end});
  }

  World& world_;
  Poisoner poisoner_;
  Mapping memory_;
  Marks marks_;
  std::size_t stretch_size_;

  std::mutex mutex_;
  Range unclaimed_;
  Address rover_;
  Address high_water_;
};

}  // namespace

Collector* mark_sweep(World& world) { return new MarkSweep(world); }

}  // namespace heapwright::runtime
