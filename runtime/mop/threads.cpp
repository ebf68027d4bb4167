// MOP's threads and latches. It counts the threads that can run, so a deadlock is a fault and not a hang.

#include <pthread.h>
#include <unistd.h>

#include <condition_variable>
#include <cstdio>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <utility>
#include <vector>

#include "heapwright/runtime/mop/mop.hpp"

namespace heapwright::runtime::mop {
namespace {

/// What threads wait at, with `Schedule::mutex` held.
struct Gate {
  std::condition_variable opened;
  std::size_t waiters = 0;
  bool is_open = false;
};

/// A thread's children, which may outlive it.
struct Family {
  std::size_t children = 0;
  Gate joining;
};

struct Schedule {
  std::mutex mutex;  // No one reaches a safepoint with it.
  const Workload* workload = nullptr;
  std::size_t alive = 0;
  std::size_t runnable = 0;
  std::unordered_map<Int, std::uint64_t> open_latches;  // 64 to an entry.
  std::unordered_map<Int, std::shared_ptr<Gate>> awaited;
  std::condition_variable all_ended;
  std::vector<pthread_t> ended;  // And not yet joined.

  void stop_running() {
    if (--runnable == 0) fault("deadlock: no thread is left to signal a latch");
  }

  void wait_at(Gate& gate, std::unique_lock<std::mutex>& lock) {
    gate.is_open = false;
    ++gate.waiters;
    stop_running();
    gate.opened.wait(lock, [&] { return gate.is_open; });
  }

  void open(Gate& gate) {
    runnable += std::exchange(gate.waiters, 0);
    gate.is_open = true;
    gate.opened.notify_all();
  }

  void join_ended() {
    for (const pthread_t thread : std::exchange(ended, {})) pthread_join(thread, nullptr);
  }
} schedule;

thread_local std::shared_ptr<Family> own_family;

class Carrier final : public Task {
 public:
  Carrier(void (*call)(Task&), std::initializer_list<Root> references, std::initializer_list<Int> integers)
      : call_(call), references_(references.size()), integers_(integers) {
    for (std::size_t index = 0; index < references.size(); ++index)
      references_[index] = references.begin()[index];
  }

  Ref take(int index) override {
    Ref argument = references_[index];
    references_[index] = nullptr;
    return argument;
  }

  [[nodiscard]] Int integer(int index) const override { return integers_[index]; }

  static void launch(std::unique_ptr<Carrier> carrier, std::shared_ptr<Family> parent) {
    const std::lock_guard lock(schedule.mutex);
    schedule.join_ended();
    ++schedule.alive;
    ++schedule.runnable;
    ++parent->children;
    carrier->parent_ = std::move(parent);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, schedule.workload->stack_bytes);
    pthread_t thread{};
    if (pthread_create(&thread, &attributes, run, carrier.release()) != 0)
      fault("the system refuses to start another thread");
    pthread_attr_destroy(&attributes);
  }

 private:
  static void* run(void* argument) {
    std::unique_ptr<Carrier> self(static_cast<Carrier*>(argument));
    const std::shared_ptr<Family> parent = self->parent_;
    {
      const Thread attached;
      self->call_or_exit();
      self.reset();
      driver::thread_end();
    }
    const std::lock_guard lock(schedule.mutex);
    schedule.ended.push_back(pthread_self());
    if (--parent->children == 0) schedule.open(parent->joining);
    if (--schedule.alive == 0) {
      schedule.runnable = 0;
      schedule.all_ended.notify_one();
    } else {
      schedule.stop_running();
    }
    return nullptr;
  }

  /// Emitted code does not unwind its roots, so the process must end before the next safepoint.
  void call_or_exit() try { call_(*this); } catch (const std::bad_alloc&) {
    std::fputs("out of memory: the heap is full. --heap=SIZE sets its size\n", stderr);
    _exit(3);
  } catch (const std::exception& error) {
    fault(error.what());
  }

  void (*call_)(Task&);
  std::vector<Global> references_;
  std::vector<Int> integers_;
  std::shared_ptr<Family> parent_;
};

}  // namespace

void Workload::clear() const {
  clear_statics();
  schedule.open_latches.clear();
}

void Workload::run() const {
  clear();
  schedule.workload = this;
  const auto call = [](Task& /*task*/) { schedule.workload->main(); };
  Carrier::launch(std::unique_ptr<Carrier>(new Carrier(call, {}, {})), std::make_shared<Family>());
  const Blocking blocking;
  std::unique_lock lock(schedule.mutex);
  schedule.all_ended.wait(lock, [] { return schedule.alive == 0; });
  schedule.join_ended();
}

void spawn(void (*call)(Task&), std::initializer_list<Root> references, std::initializer_list<Int> integers) {
  if (!own_family) own_family = std::make_shared<Family>();
  Carrier::launch(std::make_unique<Carrier>(call, references, integers), own_family);
}

void join() {
  const Blocking blocking;
  std::unique_lock lock(schedule.mutex);
  if (own_family && own_family->children > 0) schedule.wait_at(own_family->joining, lock);
}

void signal(Int latch) {
  const std::lock_guard lock(schedule.mutex);
  schedule.open_latches[latch >> 6] |= std::uint64_t{1} << (latch & 63);
  if (const auto waiting = schedule.awaited.extract(latch)) schedule.open(*waiting.mapped());
}

void await(Int latch) {
  const Blocking blocking;
  std::unique_lock lock(schedule.mutex);
  if ((schedule.open_latches[latch >> 6] >> (latch & 63) & 1) != 0) return;
  const std::shared_ptr<Gate> gate =
      schedule.awaited.try_emplace(latch, std::make_shared<Gate>()).first->second;
  schedule.wait_at(*gate, lock);
}

}  // namespace heapwright::runtime::mop
