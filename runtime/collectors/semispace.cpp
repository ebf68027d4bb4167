#include "heapwright/runtime/world.hpp"

namespace heapwright::runtime {
namespace {

/// Cheney's copying collector.
class Semispace final : public Collector {
 public:
  explicit Semispace(World& world)
      : world_(world),
        poisoner_(world.options()),
        memory_(world.options().heap_bytes),
        current_{memory_.range().begin, memory_.range().begin + memory_.range().size() / 2},
        reserve_{current_.end, memory_.range().end},
        space_(current_) {}

  std::unique_ptr<Mutator> attach() override { return std::make_unique<Bumper>(*this); }

  std::size_t collect() override {
    Address top = reserve_.begin;
    const auto evacuate = [&](Ref& place) {
      Ref object = place;
      if (Header::is_valid(object)) {
        const std::size_t size = object->type.size();
        move_object(object, object_at(Poisoner::cure({top, top + size}).begin), size);
        Header::forward(object, object_at(top));
        top += size;
      }
      place = Header::forwarding(object);
    };
    world_.for_each_root(evacuate);
    for (Address scan = reserve_.begin; scan < top; scan += object_at(scan)->type.size()) {
      for (Ref& place : references_of(object_at(scan))) {
        if (place != nullptr) evacuate(place);
      }
    }
    poisoner_.poison(space_.used());
    std::swap(current_, reserve_);
    space_.reset(current_, top);
    return space_.used().size();
  }

  void for_each_object(Visit visit, void* closure) override { for_each_in(space_.used(), visit, closure); }

 private:
  class Bumper final : public Mutator {
   public:
    explicit Bumper(Semispace& heap) : space_(heap.space_), buffer_(buffer_size(heap.world_.options())) {}

    void* allocate(Type type) override { return allocate_from(space_, type.size(), buffer_); }

   private:
    BumpSpace& space_;
    std::size_t buffer_;
  };

  World& world_;
  Poisoner poisoner_;
  Mapping memory_;
  Range current_;
  Range reserve_;
  BumpSpace space_;
};

}  // namespace

Collector* semispace(World& world) { return new Semispace(world); }

}  // namespace heapwright::runtime
