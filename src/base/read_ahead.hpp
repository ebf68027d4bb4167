#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace heapwright {

/// Makes items on a thread of its own, a few ahead of their use. The items are reused in turn.
template <typename Item>
class ReadAhead {
 public:
  /// `make` fills an item, and returns whether another follows.
  explicit ReadAhead(std::function<bool(Item&)> make)
      : thread_([this, make = std::move(make)](const std::stop_token& stop) { run(make, stop); }) {}

  /// Valid until the next call. There must be another. Throws what `make` threw for it.
  Item& next() {
    std::unique_lock lock(mutex_);
    released_ = taken_;
    // Waking the other thread costs a system call, so it waits until there is room for several.
    if (made_ - released_ <= items_.size() / 2) changed_.notify_one();
    changed_.wait(lock, [this] { return made_ > taken_ || error_; });
    if (made_ == taken_) std::rethrow_exception(error_);
    return items_[taken_++ % items_.size()];
  }

 private:
  void run(const std::function<bool(Item&)>& make, const std::stop_token& stop) {
    try {
      for (bool more = true; more;) {
        more = make(items_[made_ % items_.size()]);
        std::unique_lock lock(mutex_);
        ++made_;
        changed_.notify_one();
        if (!changed_.wait(lock, stop, [this] { return made_ - released_ < items_.size(); })) return;
      }
    } catch (...) {
      const std::lock_guard lock(mutex_);
      error_ = std::current_exception();
      changed_.notify_one();
    }
  }

  std::array<Item, 8> items_{};
  std::size_t made_ = 0;
  std::size_t taken_ = 0;
  std::size_t released_ = 0;
  std::exception_ptr error_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::jthread thread_;  // Last, so that it ends before the rest is destroyed.
};

}  // namespace heapwright
