#include "heapwright/sim/lifetimes/trials.hpp"

#include <utility>

#include "heapwright/base/error.hpp"

namespace heapwright::sim {

using trace::Event;
using trace::Op;

namespace {

/// Offers an allocation to each trial, and retires those that run out.
template <typename Running>
void offer(std::vector<Running>& trials, const Event& event, const trace::Source& source) {
  const Bytes size = simulated_size(event);
  bool ran_out = false;
  for (auto& [trial, result] : trials) {
    if (trial->allocate(size)) continue;
    *result = std::exchange(trial, nullptr)->run_out(source.locate(event), size);
    ran_out = true;
  }
  if (ran_out) std::erase_if(trials, [](const Running& running) { return !running.trial; });
}

}  // namespace

void Trials::add(const Options& options, Method method, Result& result) {
  if (method == Method::kCompacting) {
    compacting_.push_back({std::make_unique<CompactingTrial>(ledger_, options), &result});
  } else {
    sweeping_.push_back({std::make_unique<SweepingTrial>(ledger_, options), &result});
  }
  counts_roots_ = counts_roots_ || !options.outcome_only;
  charted_ = charted_ || options.timeline || options.occupancy_map;
}

trace::Parts Trials::parts() const {
  if (!running()) return trace::kAllocations;
  return counts_roots_ ? trace::kDeaths | trace::kGraph : trace::kDeaths;
}

void Trials::wake_compacting(const Event& event, const trace::Source& source) {
  for (auto& [trial, result] : compacting_) trial->note_death(oldest_dead_);
  oldest_dead_ = CompactingTrial::kNoDeath;
  offer(compacting_, event, source);
  wake_at_ = ~Bytes{0};
  for (const auto& [trial, result] : compacting_) wake_at_ = std::min(wake_at_, trial->full_at());
}

[[gnu::always_inline]] inline void Trials::allocate(const Event& event, const trace::Source& source) {
  const Bytes size = simulated_size(event);
  const Bytes clock = ledger_.allocated().bytes + size;
  if (clock > wake_at_) wake_compacting(event, source);
  offer(sweeping_, event, source);
  ledger_.add({event.object, size, has_slots_[raw(event.site())] ? event.count : 0});
  if (!charted_ || clock < next_sample_) return;
  next_sample_ = next_sample(clock);
  for (auto& [trial, result] : compacting_) trial->sample();
  for (auto& [trial, result] : sweeping_) trial->sample();
}

[[gnu::always_inline]] inline void Trials::count_roots(const Event& event, const trace::Source& source) {
  ObjectId added = event.op == Op::kRootAdd ? event.object : ObjectId::kNull;
  ObjectId dropped = event.op == Op::kRootDrop ? event.object : ObjectId::kNull;
  if (event.op == Op::kStaticStore) {
    added = event.target();
    dropped = std::exchange(statics_[raw(event.field())], added);
  }
  if (added != ObjectId::kNull) ledger_.add_root(added);
  if (dropped != ObjectId::kNull && !ledger_.drop_root(dropped)) {
    source.reject(event, "a root is dropped that was never added");
  }
}

void Trials::feed(std::span<const Event> batch, const trace::Source& source) {
  const trace::Catalog& catalog = source.catalog();
  statics_.resize(catalog.statics.size());
  while (has_slots_.size() < catalog.sites.size()) {
    const SiteId site{static_cast<std::uint32_t>(has_slots_.size())};
    has_slots_.push_back(catalog.class_of(site).kind != trace::ClassKind::kPrimitiveArray);
  }
  for (const Event& event : batch) {
    switch (event.op) {
      case Op::kAllocate: allocate(event, source); break;
      case Op::kDeath:
        if (!ledger_.bury(event.object))
          source.reject(event, fmt::format("object {} dies twice", raw(event.object)));
        oldest_dead_ = std::min(oldest_dead_, event.object);
        break;
      case Op::kRootAdd:
      case Op::kRootDrop:
      case Op::kStaticStore:
        if (counts_roots_) count_roots(event, source);
        break;
      default: break;
    }
  }
}

void Trials::finish(const trace::Source& source) {
  for (auto& [trial, result] : compacting_) {
    trial->note_death(oldest_dead_);
    *result = trial->finish(source.ending());
  }
  for (auto& [trial, result] : sweeping_) *result = trial->finish(source.ending());
}

}  // namespace heapwright::sim
