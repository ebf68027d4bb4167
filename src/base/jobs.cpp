#include "heapwright/base/jobs.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace heapwright {

void run_jobs(std::span<const Job> jobs, std::size_t workers, const Progress& progress) {
  struct Cancelled {};
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  double done = 0;
  std::exception_ptr failure;

  const auto run = [&](const Job& job) {
    double own = 0;
    const Progress report = [&](double fraction) {
      const std::scoped_lock lock(mutex);
      if (failure) throw Cancelled{};
      done += fraction - std::exchange(own, fraction);
      progress(done / static_cast<double>(jobs.size()));
    };
    report(0);
    job(report);
    report(1);
  };
  const auto work = [&] {
    try {
      for (std::size_t index = next++; index < jobs.size(); index = next++) run(jobs[index]);
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (!failure) failure = std::current_exception();
    }
  };

  {
    std::vector<std::jthread> others;
    for (std::size_t count = 1; count < std::min(workers, jobs.size()); ++count) others.emplace_back(work);
    work();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace heapwright
