// The probe of `heapwright bench`. The runtime tells it of each pause.

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "heapwright/runtime/mop/mop.hpp"

namespace heapwright::runtime::mop::driver {
namespace {

struct Event {
  double start_ns;
  double end_ns;
};

const std::uint64_t epoch_ns = now_ns() - 1;  // So that no event begins at 0.
std::vector<Pause> pauses;
Event* events = nullptr;
Int wanted_events = 0;
Int event_count = 0;  // Changed atomically, and may pass what is wanted.

/// A thread hands in its events several at a time, so that threads do not contend at every request.
constexpr int kBatchSize = 256;
thread_local Event batch[kBatchSize];
thread_local int batch_count = 0;

void hand_in_batch() {
  const Int first = __atomic_fetch_add(&event_count, batch_count, __ATOMIC_RELAXED);
  for (int index = 0; index < batch_count && first + index < wanted_events; ++index)
    events[first + index] = batch[index];
  batch_count = 0;
}

int open_named(const char* variable, int mode) {
  const char* path = std::getenv(variable);
  const int file = path == nullptr ? -1 : open(path, mode);
  if (file < 0) fault("the probe cannot reach its harness");
  return file;
}

void map_events() {
  const int file = open_named("HEAPWRIGHT_EVENTS", O_RDWR);
  void* pages = mmap(nullptr, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (pages == MAP_FAILED) fault("the probe cannot map its events");
  events = static_cast<Event*>(pages);
}

class Harness {
 public:
  void say(const char* key, double value) const { std::fprintf(report_, "%s %.17g\n", key, value); }

  void meet(const char* key, double value) const {
    say(key, value);
    std::fflush(report_);
    if (char byte = 0; read(reply_, &byte, 1) != 1) fault("the probe has lost its harness");
  }

  void say_pauses() const {
    for (const Pause& pause : pauses) {
      std::fprintf(report_, "pause %.6f %.6f full\n", static_cast<double>(pause.start_ns - epoch_ns) / 1e6,
                   static_cast<double>(pause.duration_ns) / 1e6);
    }
    // Boehm's collector does not say what is live.
    if (pauses.empty() || pauses.front().live_bytes == 0) return;
    std::ranges::sort(pauses, {}, &Pause::live_bytes);
    say("heap_after_bytes", pauses[pauses.size() / 2].live_bytes);
  }

 private:
  std::FILE* report_ = fdopen(open_named("HEAPWRIGHT_REPORT", O_WRONLY), "w");
  int reply_ = open_named("HEAPWRIGHT_REPLY", O_RDONLY);
};

void iterate(Heap& heap, const Workload& workload, const Harness& harness, int left) {
  workload.clear();
  heap.collect();
  pauses.clear();
  event_count = 0;
  const Statistics before = heap.statistics();
  harness.meet("begin", left);
  const std::uint64_t start_ns = now_ns();
  workload.run();
  const std::uint64_t wall_ns = now_ns() - start_ns;
  harness.meet("end", left);

  const Statistics after = heap.statistics();
  harness.say("wall_s", static_cast<double>(wall_ns) / 1e9);
  harness.say("pause_counter_ms", static_cast<double>(after.pause_ns - before.pause_ns) / 1e6);
  harness.say("allocated_bytes", after.allocated_bytes - before.allocated_bytes);
  if (heap.options().collector == sogc)
    harness.say("promoted_bytes", after.promoted_bytes - before.promoted_bytes);
  harness.say("events", std::min(event_count, wanted_events));
  if (left == 0) harness.say_pauses();
}

}  // namespace

void configure(Options& options) {
  if (std::getenv("HEAPWRIGHT_BARE") == nullptr)
    options.on_pause = [](Pause pause) { pauses.push_back(pause); };
}

void drive(Heap& heap, const Workload& workload) {
  const Harness harness;
  harness.meet("start", getpid());
  harness.say("limit_bytes", heap.options().heap_bytes);
  if (std::getenv("HEAPWRIGHT_EVENTS") != nullptr) map_events();
  std::vector<Int> iterations;
  for (char* rest = std::getenv("HEAPWRIGHT_ITERATIONS"); rest != nullptr;
       rest = *rest == ',' ? rest + 1 : nullptr)
    iterations.push_back(std::strtoll(rest, &rest, 10));
  int left = static_cast<int>(iterations.size());
  for (const Int wanted : iterations) {
    wanted_events = wanted;
    iterate(heap, workload, harness, --left);
  }
  harness.say("done", 0);
}

Int event_begin() {
  if (__atomic_load_n(&event_count, __ATOMIC_RELAXED) >= wanted_events) return 0;
  return static_cast<Int>(now_ns() - epoch_ns);
}

void event_end(Int begin) {
  if (begin == 0) return;
  batch[batch_count] = {static_cast<double>(begin), static_cast<double>(now_ns() - epoch_ns)};
  if (++batch_count == kBatchSize) hand_in_batch();
}

void thread_end() { hand_in_batch(); }

}  // namespace heapwright::runtime::mop::driver
