#include "heapwright/base/error.hpp"
#include "heapwright/sim/collector.hpp"
#include "heapwright/sim/liveness/knowledge.hpp"
#include "heapwright/sim/liveness/sliding_space.hpp"

namespace heapwright::sim {
namespace {

/// Mark-compact that knows the future: no collection of it keeps an object past its last use.
class LivenessOracle final : public Collector {
 public:
  LivenessOracle(Heap& heap, Settings& settings)
      : Collector(heap, {.steps = true}),
        last_uses_(settings.knowledge() ? settings.knowledge()->last_uses : nullptr),
        period_(settings.collect_every().value_or(~Bytes{0})),
        space_(heap) {
    if (!last_uses_) fail("liveness-oracle needs the trace's last uses, from gather_knowledge");
  }

  Address allocate(Object& object, ThreadId /*thread*/) override {
    const Address address = space_.allocate(object);
    if (address != kNoRoom) ++allocations_;
    return address;
  }
  FreeSpace free_space() override { return space_.free_space(); }

  bool step(const Object& /*object*/, ThreadId /*thread*/) override {
    return heap_.clock() - collected_at_ >= period_;
  }

  Scope collect(const Demand& /*demand*/) override {
    collected_at_ = heap_.clock();
    for (Object* object : space_.objects()) {
      if (last_uses_->is_needed(object->id(), allocations_)) heap_.mark(*object);
    }
    space_.compact();
    return kFullCollection;
  }

 private:
  std::shared_ptr<const LastUses> last_uses_;
  Bytes period_;
  SlidingSpace space_;
  std::uint64_t allocations_ = 0;
  Bytes collected_at_ = 0;
};

}  // namespace

CollectorType liveness_oracle() {
  CollectorType type = collector_type<LivenessOracle>(
      "liveness-oracle", "Keeps no object past its last use: a bound for all others");
  type.frees_reachable = true;
  return type;
}

}  // namespace heapwright::sim
