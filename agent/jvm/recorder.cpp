#include "jvm/recorder.hpp"

#include <algorithm>
#include <chrono>
#include <mutex>
#include <thread>

#include "jvm/adoption.hpp"
#include "jvm/java_classes.hpp"
#include "jvm/resources.hpp"
#include "jvm/roots.hpp"
#include "jvm/spool.hpp"
#include "jvm/stacks.hpp"
#include "jvm/threads.hpp"

namespace heapwright::agent::recorder {
namespace {

using std::chrono::milliseconds;
using Clock = std::chrono::steady_clock;

constexpr milliseconds kTick{20};
/// Resident memory is measured this far apart, or after a quarter more of the time if that is longer.
constexpr milliseconds kMeasureSpacing{500};
constexpr Identity kIdentityBlock = 1024;
/// What is left to give out while recording stops.
constexpr Identity kSpareIdentities = 1 << 26;
/// Snapshots are this far apart on the allocation clock, or a quarter of the clock if that is more.
constexpr Bytes kSnapshotSpacing = kMiB;
/// Each window salts the keys in the hooks' caches with a different multiple of this.
constexpr std::uint64_t kSalt = 0x9e3779b97f4a7c15;

struct State {
  JavaVM* vm = nullptr;
  record::Settings settings;
  std::mutex lock;  // Held while recording starts or stops.
  std::atomic<bool> over;
  std::atomic<std::uint64_t> identities_taken;
  std::atomic<std::uint64_t> identities_used;  // In whole blocks.
  std::atomic<Bytes> allocated;
  std::atomic<Bytes> next_snapshot{kSnapshotSpacing};
};

State& state = *new State;

void start(JNIEnv* jni) {
  const std::scoped_lock guard(state.lock);
  if (state.over) return;
  shared.window = kSalt;
  // The hooks come first. Whatever they meet before the snapshot does, they adopt as it then is.
  java_classes::turn_hooks(jni, true);
  roots::take_snapshot(jni, roots::Occasion::kStart);
}

void stop(JNIEnv* jni, const std::string& reason) {
  const std::scoped_lock guard(state.lock);
  if (state.over.exchange(true)) return;
  if (recording) {
    spool::note({.non_heap = resources::non_heap()});
    java_classes::turn_hooks(jni, false);
    roots::take_snapshot(jni, roots::Occasion::kEnd);
  }
  spool::close(reason);
}

/// The watcher is a Java thread only for as long as it must be, so that the program hardly ever sees it.
template <typename Act>
void attached(Act act) {
  JNIEnv* jni = nullptr;
  std::string name = "heapwright";
  JavaVMAttachArgs arguments{JNI_VERSION_10, name.data(), nullptr};
  if (state.over) return;
  if (state.vm->AttachCurrentThreadAsDaemon(reinterpret_cast<void**>(&jni), &arguments) != JNI_OK) return;
  act(jni);
  state.vm->DetachCurrentThread();
}

std::string reason_to_stop(milliseconds elapsed) {
  const record::Settings& settings = state.settings;
  if (settings.duration_ms != 0 && elapsed >= milliseconds(settings.duration_ms)) {
    return "the time limit was reached";
  }
  // Finishing cuts off what passes the user's limit.
  if ((settings.max_objects != 0 && state.identities_used > settings.max_objects) ||
      state.identities_taken > kIdentityLimit - kFirstIdentity - kSpareIdentities || hashes_run_out()) {
    return record::kObjectsReached;
  }
  return spool::why_full();
}

/// Otherwise a virtual thread may be halfway on or off its carrier.
bool can_walk_stack(const ThreadLog& log, std::uint32_t site) {
  return !log.is_carrier || record::is_application_site(site);
}

void watch() {
  if (state.settings.delay_ms != 0) {
    std::this_thread::sleep_for(milliseconds(state.settings.delay_ms));
    attached(start);
  }
  const auto started = Clock::now();
  milliseconds next_measure{};
  while (!state.over) {
    std::this_thread::sleep_for(kTick);
    const auto elapsed = std::chrono::duration_cast<milliseconds>(Clock::now() - started);
    spool::mark_time(static_cast<std::uint32_t>(elapsed.count()));
    if (elapsed >= next_measure) {
      spool::note({.non_heap = resources::non_heap()});
      next_measure = elapsed + std::max(kMeasureSpacing, elapsed / 4);
    }
    if (const std::string reason = reason_to_stop(elapsed); !reason.empty()) {
      attached([&](JNIEnv* jni) { stop(jni, reason); });
    }
  }
}

}  // namespace

void begin(JNIEnv* jni, const record::Settings& settings) {
  state.settings = settings;
  jni->GetJavaVM(&state.vm);
  if (settings.delay_ms == 0) start(jni);
  std::thread(watch).detach();
}

void end(JNIEnv* jni) { stop(jni, ""); }

void take_identities(JNIEnv* jni) {
  const std::uint64_t taken = state.identities_taken.fetch_add(kIdentityBlock);
  const std::uint64_t last_block = kIdentityLimit - kIdentityBlock;
  if (kFirstIdentity + taken > last_block) spool::close(record::kObjectsReached);  // The watcher is late.
  ThreadLog& log = threads::current_log(jni);
  if (log.last_identity != 0) state.identities_used += kIdentityBlock;
  log.next_identity = static_cast<Identity>(std::min(kFirstIdentity + taken, last_block));
  log.last_identity = log.next_identity + kIdentityBlock;
}

std::uint32_t sample(JNIEnv* jni, std::uint32_t site) {
  const auto span = static_cast<std::int64_t>(state.settings.stack_span);
  if (span == 0) return site;
  ThreadLog& log = threads::current_log(jni);
  log.until_sample -= static_cast<std::int64_t>(state.settings.merge_span) - log.budget;
  if (log.until_sample > 0 || site == 0 || !can_walk_stack(log, site)) return site;
  // From half the span to one and a half, so as to keep in step with no loop.
  const auto jitter = static_cast<std::int64_t>(++log.samples * kSalt >> 56);
  log.until_sample = span / 2 + span / 256 * jitter;
  return stacks::sample(jni, site);
}

void end_window(JNIEnv* jni, std::uint32_t site) {
  ThreadLog& log = threads::current_log(jni);
  const Bytes allocated = state.allocated += state.settings.merge_span - log.budget;
  log.budget = static_cast<std::int64_t>(state.settings.merge_span);
  shared.window += kSalt;
  if (allocated < state.next_snapshot || !can_walk_stack(log, site)) return;
  state.next_snapshot = allocated + std::max(kSnapshotSpacing, allocated / 4);
  roots::take_snapshot(jni, roots::Occasion::kMidway);
}

}  // namespace heapwright::agent::recorder
