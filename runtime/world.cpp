#include "heapwright/runtime/world.hpp"

#include <sched.h>

#include <stdexcept>

namespace heapwright::runtime {
namespace {

bool stop_is_wanted() { return __atomic_load_n(&detail::is_stopping, __ATOMIC_RELAXED); }
void want_stop(bool wanted) { __atomic_store_n(&detail::is_stopping, wanted, __ATOMIC_RELAXED); }

std::size_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void add_counts(Statistics& totals, const Mutator& mutator) {
  totals.allocated_bytes += mutator.allocated_bytes();
  totals.requests += mutator.counts.requests;
  totals.escapes += mutator.counts.escapes;
  totals.overflows += mutator.counts.overflows;
  totals.promoted_bytes += mutator.counts.promoted_bytes;
}

}  // namespace

void Globals::add(Global& global) {
  const std::lock_guard lock(mutex);
  if (first_ != nullptr) first_->previous_ = &global;
  global.next_ = first_;
  first_ = &global;
}

void Globals::remove(Global& global) {
  const std::lock_guard lock(mutex);
  (global.previous_ == nullptr ? first_ : global.previous_->next_) = global.next_;
  if (global.next_ != nullptr) global.next_->previous_ = global.previous_;
}

World::World(const Options& options) : options_(options), cores_(usable_cores()) {
  collector_.reset(options.collector(*this));  // Last, since it may read the other members.
}

template <typename Condition>
void World::spin_until(Condition&& holds) const {
  constexpr std::uint64_t kPatienceNs = 1'000'000;
  if (holds() || running_ + parked_ > cores_) return;
  for (const std::uint64_t start = now_ns(); !holds() && now_ns() - start < kPatienceNs;) sched_yield();
}

void World::attach() {
  if (detail::context.mutator != nullptr) throw std::logic_error("the thread is already attached");
  std::unique_ptr<Mutator> mutator = collector_->attach();
  enter();
  const std::lock_guard lock(mutex_);
  detail::context.mutator = mutators_.emplace_back(std::move(mutator)).get();
}

void World::detach() {
  std::unique_ptr<Mutator> own;  // Boehm's takes a lock as it goes, which a pause holds while it wants ours.
  {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(mutators_, detail::context.mutator, &std::unique_ptr<Mutator>::get);
    own = std::move(*found);
    mutators_.erase(found);
    add_counts(totals_, *own);
  }
  own.reset();
  detail::context = {.roots = detail::context.roots};
  leave();
}

void World::enter() {
  std::unique_lock lock(mutex_);
  resumed_.wait(lock, [] { return !stop_is_wanted(); });
  ++running_;
}

void World::leave() {
  const std::lock_guard lock(mutex_);
  if (--running_ == 1) stopped_.notify_one();
}

void World::park() {
  leave();
  ++parked_;
  spin_until([] { return !stop_is_wanted(); });
  --parked_;
  enter();
}

bool World::try_to_stop() {
  std::unique_lock lock(mutex_);
  if (stop_is_wanted()) return false;
  want_stop(true);
  for (const auto& mutator : mutators_) mutator->interrupt();
  lock.unlock();
  const auto is_alone = [&] { return running_ == 1; };
  spin_until(is_alone);
  lock.lock();
  stopped_.wait(lock, is_alone);
  return true;
}

void World::record(std::uint64_t start_ns, std::size_t live_bytes) {
  const Pause pause{start_ns, now_ns() - start_ns, live_bytes};
  const std::lock_guard lock(mutex_);
  ++totals_.collections;
  totals_.collections_in_requests +=
      std::ranges::any_of(mutators_, [](const auto& mutator) { return mutator->open_requests > 0; });
  totals_.pause_ns += pause.duration_ns;
  totals_.live_bytes = live_bytes;
  if (options_.on_pause != nullptr) options_.on_pause(pause);
}

World::Stop::Stop(World& world, bool insists) : world_(world) {
  do {
    start_ns_ = now_ns();
    holds_ = world.try_to_stop();
    if (!holds_) world.park();
  } while (insists && !holds_);
}

World::Stop::~Stop() {
  if (!holds_) return;
  const std::lock_guard lock(world_.mutex_);
  want_stop(false);
  world_.resumed_.notify_all();
}

void World::Stop::collect() {
  for (const auto& mutator : world_.mutators_) mutator->flush();
  const std::size_t live_bytes = world_.collector_->collect();
  if (!world_.collector_->records_pauses()) world_.record(start_ns_, live_bytes);
}

Statistics World::Stop::statistics() const {
  Statistics totals = world_.totals_;
  for (const auto& mutator : world_.mutators_) add_counts(totals, *mutator);
  return totals;
}

}  // namespace heapwright::runtime
