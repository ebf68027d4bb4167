#include "heapwright/sim/lifetimes/trial.hpp"

#include <utility>

#include "heapwright/sim/simulate.hpp"

namespace heapwright::sim {

Trial::Trial(const Ledger& ledger, const Options& options, Bytes capacity)
    : ledger_(ledger),
      capacity_(capacity),
      options_(options),
      result_{.collector = options.collector,
              .heap_bytes = options.heap_bytes,
              .settings = settings_of(options).finish(),
              .costs = options.costs},
      watermark_(watermark_bytes(options, capacity)),
      trigger_(watermark_) {
  if (options.occupancy_map && options.heap_bytes > 0) occupancy_.emplace().start(options.heap_bytes);
}

void Trial::collect(Cause cause, Bytes needed) {
  const heap::Volume& allocated = ledger_.allocated();
  const heap::Volume& live = ledger_.live();
  Totals& totals = result_.totals;
  Collection collection{
      .scope = kFullCollection,
      .cause = cause,
      .after_objects = allocated.objects,
      .clock = allocated.bytes,
      .bytes_before = used(),
      .live_objects = live.objects,
      .live_bytes = live.bytes,
      .work = {.roots_scanned = ledger_.rooted_objects(),
               .slots_scanned = ledger_.live_slots(),
               .objects_marked = live.objects,
               .bytes_marked = live.bytes,
               .objects_freed = allocated.objects - totals.work.objects_freed - live.objects,
               .bytes_freed = used() - live.bytes}};
  add_point();
  reclaim(collection);
  collection.pause_ms = options_.costs.pause_ms(collection.work);
  trigger_ = live.bytes + needed <= watermark_ ? watermark_ : ~Bytes{0};

  ++totals.full_collections;
  totals.work = totals.work + collection.work;
  totals.pause_ms += collection.pause_ms;
  totals.max_pause_ms = std::max(totals.max_pause_ms, collection.pause_ms);
  totals.max_fragmentation = std::max(totals.max_fragmentation, collection.fragmentation);
  if (result_.collections.size() < options_.max_listed_collections) result_.collections.push_back(collection);
  add_point();
}

void Trial::add_point() {
  if (options_.timeline) timeline_.add({ledger_.allocated().bytes, used()});
}

void Trial::sample() {
  add_point();
  if (!occupancy_) return;
  show_occupancy();
  occupancy_->sample(ledger_.allocated().bytes);
}

Result Trial::finish(const trace::Ending& ending) {
  result_.ending = ending;
  if (options_.final_collection) collect(Cause::kFinal, 0);
  return take_result();
}

Result Trial::run_out(const std::string& place, Bytes size) {
  result_.outcome = Outcome::kOutOfMemory;
  result_.failure = no_room_text(place, size, used(), options_.heap_bytes);
  return take_result();
}

Result Trial::take_result() {
  result_.objects = ledger_.allocated().objects;
  result_.allocated_bytes = ledger_.allocated().bytes;
  result_.objects_at_end = result_.objects - result_.totals.work.objects_freed;
  result_.bytes_at_end = used();
  add_point();
  if (options_.timeline) result_.timeline = timeline_.points();
  if (occupancy_) {
    show_occupancy();
    occupancy_->take_snapshot(result_.allocated_bytes);
    result_.occupancy = occupancy_->map();
  }
  return std::move(result_);
}

CompactingTrial::CompactingTrial(const Ledger& ledger, const Options& options)
    : Trial(ledger, options, options.collector == "semispace" ? options.heap_bytes / 2 : options.heap_bytes),
      copies_(options.collector == "semispace") {}

void CompactingTrial::reclaim(Collection& collection) {
  Work& work = collection.work;
  heap::Volume moved = ledger_.live();
  if (copies_) {
    start_ = capacity_ - start_;
  } else {
    collection.scope.name = "compact";
    work.objects_swept = work.objects_marked + work.objects_freed;
    work.slots_scanned *= 2;  // Once to mark, and once to update.
    // Sliding keeps objects in order of age, so all that are older than the oldest dead one stay put.
    moved -= ledger_.live_older_than(std::exchange(oldest_dead_, kNoDeath));
  }
  work.objects_copied = moved.objects;
  work.bytes_copied = moved.bytes;
}

void CompactingTrial::show_occupancy() {
  occupancy_->count(std::exchange(shown_start_, start_), std::exchange(shown_size_, used()), -1);
  occupancy_->count(shown_start_, shown_size_, 1);
}

SweepingTrial::SweepingTrial(const Ledger& ledger, const Options& options)
    : Trial(ledger, options, options.heap_bytes),
      allocator_(make_allocator(options.tuning.allocator.value_or(AllocatorKind::kFirstFit), 0, capacity_)) {}

bool SweepingTrial::place(Bytes size) {
  const Address address = allocator_->allocate(size);
  if (address == kNoRoom) return false;
  objects_.push_back({ObjectId{ledger_.allocated().objects + 1}, address, size});
  if (occupancy_) occupancy_->count(address, size, 1);
  return true;
}

void SweepingTrial::reclaim(Collection& collection) {
  collection.work.objects_swept = objects_.size();
  // Both lists are by id, so one walk matches them.
  const std::span<const Ledger::Entry> entries = ledger_.entries();
  auto entry = entries.begin();
  std::size_t kept = 0;
  for (const Placed& object : objects_) {
    while (entry != entries.end() && entry->id < object.id) ++entry;
    if (entry != entries.end() && entry->id == object.id && entry->size != 0) {
      objects_[kept++] = object;
      continue;
    }
    allocator_->free(object.address, object.size);
    if (occupancy_) occupancy_->count(object.address, object.size, -1);
  }
  objects_.resize(kept);
  allocator_->rewind();
  collection.fragmentation = allocator_->free_space().fragmentation();
}

}  // namespace heapwright::sim
