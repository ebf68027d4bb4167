// The serverless-optimized collector. A request allocates in a handler pool, which is freed at once when it
// ends. All else is the set-up pool, from whose free memory the handler pools are cut.
//
// Nothing refers into a handler pool but its own objects, and the roots of its thread. The write barrier
// keeps that so: it promotes what is about to escape *before* the store. No other thread can have seen those
// objects, so none need be stopped, and loads need no barrier.

#include <utility>

#include "heapwright/runtime/marks.hpp"

namespace heapwright::runtime {
namespace {

/// The set-up pool, and its backup collector: one pass of sliding compaction, with new addresses from the
/// mark bits, as in Kermany and Petrank's Compressor. It dissolves the handler pools.
class Sogc final : public Collector {
 public:
  explicit Sogc(World& owner)
      : world(owner),
        poisoner(owner.options()),
        memory(owner.options().heap_bytes),
        space(memory.range()),
        marks_(memory.range()),
        destinations_(Marks::blocks_in(memory.range()) * sizeof(Address)),
        room_(memory.range().size()) {
    learn_pool_size(0);
  }

  std::unique_ptr<Mutator> attach() override;

  std::size_t collect() override {
    const Range used = space.used();
    marks_.mark(world, used);
    Address top = used.begin;
    for (std::size_t block = 0; block < Marks::blocks_in(used); ++block) {
      destinations_.as<Address>()[block] = top;
      top += marks_.bytes_in(block);
    }
    slide(used);
    poisoner.poison({top, used.end});
    space.reset(memory.range(), top);
    room_ = memory.range().end - top;
    idle_.clear();
    learn_pool_size(0);
    return space.used().size();
  }

  void for_each_object(Visit visit, void* closure) override { for_each_in(space.used(), visit, closure); }

  [[nodiscard]] std::size_t pool_size() const { return pool_size_.load(std::memory_order_relaxed); }

  /// Unless the user chose, pools fit the largest request so far, but take at most half of the free memory.
  void learn_pool_size(std::size_t request_bytes) {
    const std::lock_guard lock(mutex_);
    needed_ = std::max(needed_, request_bytes + request_bytes / 4);
    const std::size_t share = room_ / 2 / std::max<std::size_t>(handlers, 1);
    const std::size_t chosen = world.options().pool_bytes;
    pool_size_ = chosen != 0 ? chosen : std::max(std::min(needed_, share) / kWord * kWord, kWord);
  }

  /// Empty if there is no room.
  Range take_pool() {
    const std::lock_guard lock(mutex_);
    while (!idle_.empty()) {
      const Range pool = idle_.back();
      idle_.pop_back();
      if (pool.size() >= pool_size()) return pool;
    }
    return space.take(pool_size(), pool_size());
  }

  void give_back(Range pool) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(pool);
  }

  /// Whether a collection is likely to make room for every thread's pool.
  [[nodiscard]] bool could_make_room() const { return room_ / handlers >= 2 * pool_size(); }

  World& world;
  const Poisoner poisoner;
  const Mapping memory;
  BumpSpace space;
  std::atomic<std::size_t> handlers = 0;  ///< The threads that have begun a request. No other needs a pool.

 private:
  static constexpr std::size_t kFirstPoolSize = 16 << 10;

  void slide(Range used) {
    // What the set-up phase built stays where it is, as a rule.
    const Address first_hole = marks_.next_free(used);
    const auto update = [&](Ref& place) {
      const Address old = address_of(place);
      if (old > first_hole)
        place = object_at(destinations_.as<Address>()[marks_.block_of(old)] + marks_.bytes_before(old));
    };
    world.for_each_root(update);
    Address top = used.begin;
    marks_.for_each_run(used, [&](Range run) {
      for (Address at = run.begin; at < run.end; at += object_at(at)->type.size())
        std::ranges::for_each(references_of(object_at(at)), update);
      if (top != run.begin)
        move_object(object_at(run.begin), object_at(Poisoner::cure({top, top + run.size()}).begin),
                    run.size());
      top += run.size();
    });
  }

  Marks marks_;
  Mapping destinations_;  // For each block of the marks, where its first live word goes.
  std::size_t room_;      // Free after the last collection.

  std::mutex mutex_;
  std::vector<Range> idle_;  // The pools of threads that have gone.
  std::size_t needed_ = kFirstPoolSize;
  alignas(64) std::atomic<std::size_t> pool_size_;
};

/// A thread keeps its handler pool from one request to the next, so that neither takes a lock.
class Handler final : public Mutator {
 public:
  explicit Handler(Sogc& heap) : heap_(heap), buffer_(buffer_size(heap.world.options())) {}

  ~Handler() override {
    if (!pool_.empty()) heap_.give_back(pool_);
    if (serves_) --heap_.handlers;
  }

  void begin_request() override {
    if (!std::exchange(serves_, true)) {
      ++heap_.handlers;
      heap_.learn_pool_size(0);
    }
    request_ = {.bytes_before = allocated_bytes()};
    if (!open_pool() && heap_.could_make_room()) {
      // Better now than within the request.
      if (World::Stop stop(heap_.world, false); stop) stop.collect();
      open_pool();
    }
    request_.wants_pool = true;
    request_.overflowed = !fills_pool_;
  }

  void end_request() override {
    request_.wants_pool = false;
    if (context.pool_size != 0) evacuate_pool();
    counts.escapes += request_.promotions > 0;
    if (!request_.overflowed) return;
    ++counts.overflows;
    heap_.learn_pool_size(allocated_bytes() - request_.bytes_before);
  }

  void* allocate(Type type) override {
    if (request_.wants_pool) {
      // A collection may have taken the pool away.
      if (context.pool_size == 0 && type.size() <= heap_.pool_size() && open_pool()) return bump(type.size());
      request_.wants_pool = false;
      request_.overflowed = true;
      stop_filling_pool();
      if (void* object = bump(type.size())) return object;
    }
    return allocate_from(heap_.space, type.size(), buffer_);
  }

  void flush() override {
    use({});
    pool_ = set_up_ = {};
    fills_pool_ = false;
    context.pool_size = 0;
  }

  void promote(std::span<Ref> places) override {
    for (Ref object : places) gather(object);
    if (escaping_.empty()) return;
    if (request_.promotions >= kMostPromotions) {
      request_.wants_pool = false;
      evacuate_pool();
    } else if (move_escaping()) {
      update_pool();
    }
  }

 private:
  /// Each promotion scans the pool. A request that needs more is unfit for one, and goes on in the set-up
  /// pool.
  static constexpr unsigned kMostPromotions = 4;

  struct RequestState {
    std::uint64_t bytes_before = 0;
    unsigned promotions = 0;
    bool wants_pool = false;
    bool overflowed = false;
  };

  bool open_pool() {
    if (pool_.size() < heap_.pool_size()) {
      if (const Range larger = heap_.take_pool(); !larger.empty()) pool_ = larger;
      if (pool_.empty()) return false;
    }
    set_up_ = use(Poisoner::cure(pool_));
    fills_pool_ = true;
    context.pool = pool_.begin;
    context.pool_size = pool_.size();
    return true;
  }

  void stop_filling_pool() {
    if (std::exchange(fills_pool_, false)) pool_top_ = use(set_up_).begin;
  }

  /// Promotes what the thread's roots reach, which is nothing as a rule, and frees the pool.
  void evacuate_pool() {
    for_each_root([&](Ref object) { gather(object); });
    if (!escaping_.empty() && !move_escaping()) return;
    stop_filling_pool();
    context.pool_size = 0;
    heap_.poisoner.poison({pool_.begin, pool_top_});
  }

  void gather(Ref object) {
    if (!context.in_pool(object) || Header::is_visited(object)) return;
    Header::flip_visited(object);
    escaping_.push_back(object);
  }

  void update(Ref& place) const {
    if (context.in_pool(place) && !Header::is_valid(place)) place = Header::forwarding(place);
  }

  /// In the set-up pool. Null if that is full.
  void* reserve(std::size_t size) {
    const Range current = use({});
    Range& buffer = fills_pool_ ? set_up_ : (set_up_ = current);
    Range room = buffer;
    if (size > buffer_ / 8) {
      room = heap_.space.take(size, size);
    } else {
      if (buffer.size() < size) room = buffer = heap_.space.take(size, buffer_);
      if (!buffer.empty()) buffer.begin += size;
    }
    use(fills_pool_ ? current : set_up_);
    return room.empty() ? nullptr : object_at(room.begin);
  }

  /// Moves what was gathered, with all that it reaches, and updates the roots. If there is no room, it gives
  /// false after a collection, which leaves no pool to escape from.
  bool move_escaping() {
    ++request_.promotions;
    std::size_t bytes = 0;
    for (std::size_t next = 0; next < escaping_.size(); ++next) {
      bytes += escaping_[next]->type.size();
      for (Ref target : references_of(escaping_[next])) gather(target);
    }
    std::ranges::for_each(escaping_, Header::flip_visited);
    Address top = address_of(reserve(bytes));
    if (top == 0) {
      escaping_.clear();
      World::Stop(heap_.world).collect();
      return false;
    }
    for (Ref object : escaping_) {
      const std::size_t size = object->type.size();
      move_object(object, object_at(top), size);
      Header::forward(object, object_at(std::exchange(top, top + size)));
    }
    for (Ref object : escaping_) {
      for (Ref& place : references_of(Header::forwarding(object))) update(place);
    }
    for_each_root([&](Ref& place) { update(place); });
    escaping_.clear();
    counts.promoted_bytes += bytes;
    return true;
  }

  /// Afterwards nothing refers to what was moved. It keeps its forwarding address, which gives its size to
  /// later scans: the copy stays in place for as long as the pool does.
  void update_pool() {
    const Address top = fills_pool_ ? context.cursor : pool_top_;
    for (Address at = pool_.begin; at < top;) {
      Ref object = object_at(at);
      if (Header::is_valid(object)) {
        for (Ref& place : references_of(object)) update(place);
      } else {
        object = Header::forwarding(object);
      }
      at += object->type.size();
    }
  }

  Sogc& heap_;
  std::size_t buffer_;
  bool serves_ = false;
  Range pool_;
  bool fills_pool_ = false;  // Whether the pool is the thread's buffer.
  Range set_up_;             // If so, the buffer that it had before.
  Address pool_top_ = 0;     // If not, how far the pool was filled.
  RequestState request_;
  std::vector<Ref> escaping_;
};

std::unique_ptr<Mutator> Sogc::attach() { return std::make_unique<Handler>(*this); }

}  // namespace

Collector* sogc(World& world) { return new Sogc(world); }

}  // namespace heapwright::runtime
