#include <algorithm>
#include <deque>
#include <vector>

#include "heapwright/sim/collector.hpp"
#include "heapwright/sim/remembered_set.hpp"
#include "heapwright/sim/space.hpp"
#include "heapwright/sim/tracer.hpp"

namespace heapwright::sim {
namespace {

/// The serverless-optimized collector. A request allocates in a handler pool, which is freed at once when it
/// ends. All else is the set-up pool, from whose free memory the handler pools are cut.
///
/// The thesis assumes that nothing escapes and that no pool overflows. Here a barrier remembers each slot
/// that points into a pool from outside, and what those and the roots reach is promoted before the pool is
/// freed. What does not fit in a pool goes to the set-up pool, and mark-compact backs that up.
///
/// An object's tag is its pool's index plus one, or `kSetUp`.
class Sogc final : public Collector {
 public:
  Sogc(Heap& heap, Settings& settings)
      : Collector(heap,
                  {.stores = settings.barrier({Barrier::kRememberedSet, Barrier::kNone}) != Barrier::kNone,
                   .requests = true}),
        allocator_(make_allocator(AllocatorKind::kBump, 0, heap.size())),
        chosen_size_(settings.pool_size(heap.size())),
        max_pools_(settings.pools().value_or(kMaxPools)),
        tracer_(heap, settings.order()) {
    settings.only_allocator(AllocatorKind::kBump);
  }

  Address allocate(Object& object, ThreadId thread) override {
    if (raw(thread) >= requests_.size() || !requests_[raw(thread)].open) return allocate_set_up(object);
    Request& request = requests_[raw(thread)];
    Address address = allocate_in_pool(object, request);
    if (address == kNoRoom) {
      address = allocate_set_up(object);
      // With neither a pool nor room, it may yet get a pool after the collection.
      request.overflowed |= request.tag != kSetUp || address != kNoRoom;
    }
    if (address != kNoRoom) request.allocated += object.size();
    return address;
  }

  FreeSpace free_space() override { return allocator_->free_space(); }

  void on_store(Object& holder, std::uint32_t slot, Object* /*old_target*/, Object* target) override {
    if (heap_.count_barrier(target != nullptr && target->tag != kSetUp && target->tag != holder.tag))
      pools_[target->tag - 1].incoming.add(holder, slot);
  }

  void on_request_begin(ThreadId thread) override {
    if (raw(thread) >= requests_.size()) requests_.resize(raw(thread) + 1);
    requests_[raw(thread)] = {.open = true};
    if (!resident_) resident_ = heap_.used();
    most_open_ = std::max(most_open_, ++open_);
  }

  void on_request_end(ThreadId thread) override {
    const Request request = std::exchange(requests_[raw(thread)], {});
    --open_;
    use_.overflows += request.overflowed ? 1 : 0;
    any_overflowed_ |= request.overflowed;
    if (request.tag != kSetUp) finished_.push_back(request.tag);
    learn_size(request.allocated);
  }

  bool after_requests() override {
    bool all_promoted = true;
    for (const std::uint32_t tag : finished_) all_promoted &= release(tag);
    finished_.clear();
    const bool overflowed = std::exchange(any_overflowed_, false);
    return !all_promoted || (overflowed && needs_room_for_pool());
  }

  /// Dissolves the handler pools, so that it needs no more room than the live objects take.
  Scope collect(const Demand& /*demand*/) override {
    tracer_.mark_from_roots();
    idle_.clear();
    for (Pool& pool : pools_) set_up_.insert(set_up_.end(), pool.objects.begin(), pool.objects.end());
    pools_.clear();
    finished_.clear();
    for (Request& request : requests_) request = {request.open, request.overflowed, request.allocated};
    retain(set_up_, [&](Object& object) {
      heap_.count_swept(object);
      const bool survives = object.unmark();
      if (!survives) heap_.free(object);
      return survives;
    });
    const auto lower = [](const Object* a, const Object* b) { return a->address() < b->address(); };
    const auto unsorted = std::is_sorted_until(set_up_.begin(), set_up_.end(), lower);
    std::sort(unsorted, set_up_.end(), lower);
    std::inplace_merge(set_up_.begin(), unsorted, set_up_.end(), lower);
    allocator_->reset();
    for (Object* object : set_up_) {
      heap_.scan(*object, [](Object& /*target*/) {});  // Its references would have to be updated.
      heap_.move(*object, allocator_->allocate(object->size()));
      if (std::exchange(object->tag, kSetUp) != kSetUp) heap_.count_promoted(*object);
    }
    if (resident_) resident_ = heap_.used();
    return kFullCollection;
  }

  [[nodiscard]] std::optional<PoolUse> pool_use() const override { return use_; }

 private:
  static constexpr std::uint32_t kSetUp = 0;
  static constexpr Bytes kFirstPoolSize = 64 * kKiB;

  struct Pool {
    Address start = 0;
    Bytes size = 0;  // Zero while it has no memory.
    Bytes used = 0;
    std::vector<Object*> objects;
    RememberedSet incoming;
  };

  struct Request {
    bool open = false;
    bool overflowed = false;
    Bytes allocated = 0;
    bool refused = false;  // There was no pool for it.
    std::uint32_t tag = kSetUp;
  };

  Address allocate_set_up(Object& object) {
    const Address address = allocator_->allocate(object.size());
    if (address != kNoRoom) set_up_.push_back(&object);
    return address;
  }

  Address allocate_in_pool(Object& object, Request& request) {
    if (request.tag == kSetUp) {
      // A pool that could not hold the object might take the room that it needs.
      if (request.refused || object.size() > pool_size()) return kNoRoom;
      request.tag = acquire();
      request.refused = request.tag == kSetUp;
      if (request.refused) return kNoRoom;
    }
    Pool& pool = pools_[request.tag - 1];
    if (object.size() > pool.size - pool.used) return kNoRoom;
    object.tag = request.tag;
    pool.objects.push_back(&object);
    return pool.start + std::exchange(pool.used, pool.used + object.size());
  }

  /// The size grows at once, and shrinks only when it has long been far too large, as after a first request
  /// that loaded classes. It waits twice as long each time, so that it settles where large requests recur.
  void learn_size(Bytes allocated) {
    const auto with_margin = [](Bytes size) { return size + size / 8; };
    if (allocated > needed_) needed_ = with_margin(allocated);
    recent_ = std::max(recent_, allocated);
    if (++ended_ < window_) return;
    if (recent_ < needed_ / 4) {
      needed_ = with_margin(recent_);
      window_ *= 2;
    }
    recent_ = ended_ = 0;
  }

  /// The memory that was free, for each pool that may be in use at once.
  [[nodiscard]] Bytes share() const { return (heap_.size() - *resident_) / std::min(most_open_, max_pools_); }

  /// Unless the user chose: what requests need, but so that a fifth of each share is left to the set-up pool.
  [[nodiscard]] Bytes pool_size() const {
    return chosen_size_.value_or(std::min(needed_ == 0 ? kFirstPoolSize : needed_, share() / 5 * 4));
  }

  void give_back(Pool& pool) {
    if (pool.size != 0) allocator_->free(pool.start, std::exchange(pool.size, 0));
  }

  /// Tries to make the last idle pool one of the right size.
  bool prepare_pool() {
    const Bytes size = pool_size();
    if (std::exchange(use_.size, size) != size) {
      for (const std::uint32_t tag : idle_) give_back(pools_[tag - 1]);
    }
    if (idle_.empty()) {
      if (pools_.size() == max_pools_) return false;
      pools_.emplace_back();
      idle_.push_back(static_cast<std::uint32_t>(pools_.size()));
    }
    Pool& pool = pools_[idle_.back() - 1];
    if (pool.size != 0) return true;
    pool.start = allocator_->allocate(size);
    if (pool.start != kNoRoom) pool.size = size;
    return pool.size != 0;
  }

  /// Whether only a collection would give the next request a pool. Without one, requests would fill the
  /// set-up pool, and the collection would come in the middle of one.
  bool needs_room_for_pool() {
    return pool_size() != 0 && pool_size() <= share() && !prepare_pool() && !idle_.empty();
  }

  /// Gives `kSetUp` if no pool is to be had.
  std::uint32_t acquire() {
    if (!prepare_pool()) return kSetUp;
    const std::uint32_t tag = idle_.back();
    idle_.pop_back();
    use_.most = std::max<std::uint64_t>(use_.most, pools_.size() - idle_.size());
    return tag;
  }

  void mark_escaped(Pool& pool, std::uint32_t tag) {
    std::exchange(pool.incoming, {}).for_each([&](Object& holder, std::uint32_t slot) {
      heap_.scan(holder, slot, 1, [&](Object& target) { tracer_.add(target); });
    });
    for (Object* object : pool.objects) {
      if (!object->rooted()) continue;
      heap_.count_root();
      tracer_.add(*object);
    }
    tracer_.run([&](Object& object) { return object.tag == tag && heap_.mark(object); });
  }

  /// False if something that escaped finds no room. It then stays where it is, for the backup collector.
  bool release(std::uint32_t tag) {
    Pool& pool = pools_[tag - 1];
    mark_escaped(pool, tag);
    bool any_escaped = false;
    retain(pool.objects, [&](Object& object) {
      if (!object.unmark()) {
        heap_.free(object);  // At no cost: a real pool is freed without a look at its objects.
        return false;
      }
      any_escaped = true;
      const Address address = allocate_set_up(object);
      if (address == kNoRoom) return true;
      heap_.move(object, address);
      heap_.count_promoted(object);
      object.tag = kSetUp;
      return false;
    });
    use_.escapes += any_escaped ? 1 : 0;
    if (!pool.objects.empty()) return false;
    pool.used = 0;
    if (pool.size == use_.size) {
      idle_.push_back(tag);
    } else {
      give_back(pool);
      idle_.push_front(tag);
    }
    return true;
  }

  std::unique_ptr<Allocator> allocator_;
  std::optional<Bytes> chosen_size_;
  std::uint32_t max_pools_;
  Tracer tracer_;

  std::vector<Object*> set_up_;
  std::vector<Pool> pools_;
  std::deque<std::uint32_t> idle_;       // Tags. Those that have memory come last.
  std::vector<std::uint32_t> finished_;  // Tags, of the pools whose requests have ended.
  std::vector<Request> requests_;        // By thread.

  std::optional<Bytes> resident_;  // In use at the first request, or after the last collection since.
  Bytes needed_ = 0;
  Bytes recent_ = 0;  // The largest request of this window.
  std::uint64_t window_ = 64;
  std::uint64_t ended_ = 0;      // In this window.
  bool any_overflowed_ = false;  // Since the last allocation.
  std::uint32_t open_ = 0;
  std::uint32_t most_open_ = 0;
  PoolUse use_;
};

}  // namespace

CollectorType sogc() {
  return collector_type<Sogc>("sogc", "Gives each request a pool, and frees that at once when it ends");
}

}  // namespace heapwright::sim
