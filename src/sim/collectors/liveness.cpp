#include <algorithm>

#include "heapwright/base/error.hpp"
#include "heapwright/sim/collector.hpp"
#include "heapwright/sim/liveness/policies.hpp"

namespace heapwright::sim {
namespace {

const AnalyzedProgram& analyzed_program(const Settings& settings) {
  if (!settings.knowledge() || !settings.knowledge()->program)
    fail("liveness needs the analysis of the program, from gather_knowledge");
  return *settings.knowledge()->program;
}

/// Mark-compact that follows only the paths which the program may still take. With a nursery, whatever
/// survives one collection is old.
class Liveness final : public Collector {
 public:
  Liveness(Heap& heap, Settings& settings)
      : Collector(heap, {.steps = true, .stores = true, .events = true}),
        knowledge_(settings.knowledge()),
        space_(heap),
        marker_(heap, analyzed_program(settings)),
        kind_(settings.policy()),
        policy_(make_policy(kind_, heap, settings)),
        has_nursery_(kind_ == Policy::kNursery ||
                     (kind_ == Policy::kNone && std::ranges::count(settings.unread(), "nursery") > 0)),
        period_(has_nursery_ ? settings.nursery(heap.size() / 4, heap.size())
                             : settings.collect_every().value_or(~Bytes{0})) {}

  Address allocate(Object& object, ThreadId /*thread*/) override { return space_.allocate(object); }
  FreeSpace free_space() override { return space_.free_space(); }

  bool step(const Object& /*object*/, ThreadId /*thread*/) override {
    return heap_.clock() - collected_at_ >= period_;
  }

  void on_event(const trace::Event& event) override {
    marker_.on_event(event);
    policy_->on_event(event);
  }

  void on_store(Object& holder, std::uint32_t slot, Object* old_target, Object* target) override {
    if (has_nursery_ && heap_.count_barrier(!is_young(&holder) && is_young(target) && !is_young(old_target)))
      remembered_.add(holder, slot);
  }

  Scope collect(const Demand& demand) override {
    collected_at_ = heap_.clock();
    const RememberedSet remembered = std::exchange(remembered_, {});
    if (has_nursery_ && demand.cause == Cause::kPolicy && ++collections_ % kMajorPeriod != 0) {
      marker_.mark(kind_ == Policy::kNursery ? Selection{} : kByReachability, space_.young_start(),
                   remembered);
      space_.compact_young(remembered);
      return kYoungCollection;
    }
    std::string_view name;
    do {
      name = policy_->mark(marker_, space_);
      space_.compact();
    } while (space_.free_space().total < demand.size && policy_->insist());
    return {.name = name, .full = true, .complete = true};
  }

 private:
  static constexpr std::uint64_t kMajorPeriod = 8;

  bool is_young(const Object* object) const {
    return object != nullptr && object->address() >= space_.young_start();
  }

  std::shared_ptr<const Knowledge> knowledge_;
  SlidingSpace space_;
  PathMarker marker_;
  Policy kind_;
  std::unique_ptr<LivenessPolicy> policy_;
  bool has_nursery_;
  Bytes period_;
  RememberedSet remembered_;
  Bytes collected_at_ = 0;
  std::uint64_t collections_ = 0;
};

}  // namespace

CollectorType liveness() {
  CollectorType type =
      collector_type<Liveness>("liveness", "Marks only the paths that a MOP program may still follow");
  type.frees_reachable = true;
  return type;
}

}  // namespace heapwright::sim
