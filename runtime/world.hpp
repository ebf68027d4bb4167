#pragma once

#include <condition_variable>
#include <mutex>
#include <vector>

#include "heapwright/runtime/collector.hpp"

namespace heapwright::runtime {

/// Every `Global` of the process. They may be older than the heap.
class Globals {
 public:
  static void add(Global& global);
  static void remove(Global& global);

  /// With `mutex` held, calls `visit` with a `Ref&` for each that is not null.
  template <typename Visit>
  static void for_each(Visit&& visit) {
    for (Global* global = first_; global != nullptr; global = global->next_) {
      if (global->value_ != nullptr) visit(global->value_);
    }
  }

  static inline constinit std::mutex mutex;

 private:
  static inline constinit Global* first_ = nullptr;
};

/// The attached threads, and the protocol by which one of them stops the others.
class World {
 public:
  explicit World(const Options& options);

  [[nodiscard]] const Options& options() const { return options_; }
  Collector& collector() { return *collector_; }

  /// These act on the calling thread. A stop waits for those that have entered, and not left.
  void attach();
  void detach();
  void enter();
  void leave();
  /// Waits until the stop is over.
  void park();

  /// The other threads stand at safepoints while it lasts.
  class Stop {
   public:
    /// If another thread is first, it waits for that one, and then gives up unless it `insists`.
    explicit Stop(World& world, bool insists = true);
    Stop(const Stop&) = delete;
    Stop& operator=(const Stop&) = delete;
    ~Stop();

    explicit operator bool() const { return holds_; }
    void collect();
    [[nodiscard]] Statistics statistics() const;

   private:
    World& world_;
    bool holds_ = false;
    std::uint64_t start_ns_ = 0;
  };

  /// Counts a collection that ends now.
  void record(std::uint64_t start_ns, std::size_t live_bytes);

  /// With the world stopped, calls `visit` with a `Ref&` for each root that is not null.
  template <typename Visit>
  void for_each_root(Visit&& visit) {
    for (const auto& mutator : mutators_) mutator->for_each_root(visit);
    const std::lock_guard lock(Globals::mutex);
    Globals::for_each(visit);
  }

 private:
  bool try_to_stop();
  /// To sleep and be woken takes as long as a short collection, so a thread with a core of its own spins
  /// first.
  template <typename Condition>
  void spin_until(Condition&& holds) const;

  Options options_;
  std::size_t cores_;
  std::unique_ptr<Collector> collector_;

  std::mutex mutex_;  // For changes to all that follows, and to `detail::is_stopping`.
  std::condition_variable stopped_;
  std::condition_variable resumed_;
  std::atomic<std::size_t> running_ = 0;
  std::atomic<std::size_t> parked_ = 0;
  std::vector<std::unique_ptr<Mutator>> mutators_;
  Statistics totals_;  // Of collections, and of the threads that have gone.
};

}  // namespace heapwright::runtime
