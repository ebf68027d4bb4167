#include "heapwright/sim/heap_needs.hpp"

#include <algorithm>
#include <list>

#include "heapwright/base/id_map.hpp"
#include "heapwright/sim/allocators/sequential_fit.hpp"

namespace heapwright::sim {
namespace {

/// `mark-sweep` as it is by default, but told of deaths, so that it needs no graph.
class Trial {
 public:
  Trial(unsigned step, Bytes heap_bytes) : step_(step), allocator_(AllocatorKind::kFirstFit, 0, heap_bytes) {}

  [[nodiscard]] unsigned step() const { return step_; }

  bool allocate(ObjectId id, Bytes size, const IdMap<bool>& alive) {
    Address address = allocator_.allocate(size);
    if (address == kNoRoom) {
      std::erase_if(objects_, [&](const Placed& object) {
        if (alive.get(raw(object.id))) return false;
        allocator_.free(object.address, object.size);
        return true;
      });
      address = allocator_.allocate(size);
    }
    objects_.push_back({id, address, size});
    return address != kNoRoom;
  }

 private:
  struct Placed {
    ObjectId id;
    Address address;
    Bytes size;
  };

  unsigned step_;
  SequentialFit allocator_;
  std::vector<Placed> objects_;
};

/// The sizes tried are a ladder, each step the tolerance above the last. Step 0 is known to be too small.
Bytes size_at(unsigned step, Bytes peak_live_bytes) {
  Bytes size = peak_live_bytes - 1;
  for (; step > 0; --step) {
    size += std::max<Bytes>(static_cast<Bytes>(static_cast<double>(size) * kHeapNeedTolerance), 1);
  }
  return size;
}

/// One pass. Drops the trials that run out.
void run(const trace::Opener& open, std::list<Trial>& trials, const Progress& progress) {
  const auto source = open(trace::kDeaths);
  IdMap<bool> alive;
  for (auto batch = source->next(); !batch.empty() && !trials.empty(); batch = source->next()) {
    for (const trace::Event& event : batch) {
      if (event.op == trace::Op::kDeath) {
        if (!alive.get(raw(event.object))) source->reject(event, "an object dies twice");
        alive.erase(raw(event.object));
        continue;
      }
      alive.insert(raw(event.object), true);
      for (auto trial = trials.begin(); trial != trials.end();) {
        trial = trial->allocate(event.object, simulated_size(event), alive) ? std::next(trial)
                                                                            : trials.erase(trial);
      }
    }
    progress(source->fraction());
  }
}

Bytes mark_sweep_need(const trace::Opener& open, Bytes peak_live_bytes, const Progress& progress) {
  constexpr double kUsualPasses = 3;
  unsigned fails = 0;
  unsigned fits = 0;  // Zero until one does.
  for (unsigned pass = 0; fits != fails + 1; ++pass) {
    const unsigned stride = fits == 0 ? 16 : (fits - fails + 3) / 4;
    std::vector<unsigned> steps;
    std::list<Trial> trials;
    for (unsigned step = fails + stride; steps.size() < 3 && (fits == 0 || step < fits); step += stride) {
      steps.push_back(step);
      trials.emplace_back(step, size_at(step, peak_live_bytes));
    }
    run(open, trials, [&](double fraction) { progress(std::min((pass + fraction) / kUsualPasses, 1.0)); });
    if (!trials.empty()) fits = trials.front().step();
    for (const unsigned step : steps) {
      if (fits == 0 || step < fits) fails = step;
    }
  }
  return size_at(fits, peak_live_bytes);
}

}  // namespace

std::vector<HeapNeed> heap_needs(const trace::Opener& open, Bytes peak_live_bytes, const Progress& progress) {
  return {{"mark-sweep", peak_live_bytes == 0 ? 0 : mark_sweep_need(open, peak_live_bytes, progress), false},
          {"mark-compact", peak_live_bytes, true},
          {"semispace", 2 * peak_live_bytes, true}};
}

}  // namespace heapwright::sim
