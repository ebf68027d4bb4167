#pragma once

// The memory that the agent shares with the Java hooks, which repeat these offsets and numbers.

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "heapwright/record/spool.hpp"

namespace heapwright::agent {

using record::Identity;
using record::Kind;
using record::Record;

/// The hooks count identities up from here. Those below are the VM's own hashes, which it counts from 1.
inline constexpr Identity kFirstIdentity = 1 << 27;
inline constexpr Identity kIdentityLimit = 0x7fffffff;
/// Of sites, and of fields and constants.
inline constexpr std::uint32_t kMaxNumbers = 1 << 26;

enum class Acquaintance : std::uint8_t { kUnknown = 0, kBeingAdopted = 1, kKnown = 2 };

struct Shared {
  /// A thread takes a new turn whenever it logs after another has, so turns order all that threads can
  /// observe of each other, and a thread that runs alone pays one load for that.
  alignas(64) std::atomic<std::uint64_t> turn{1};
  /// Changes with each merge span that a thread allocates, which empties every thread's caches.
  alignas(64) std::atomic<std::uint64_t> window{};
  alignas(64) std::atomic<Acquaintance>* known = nullptr;  ///< By the VM's hash.
  std::uint32_t* numbers = nullptr;       ///< A field's offset, a static's index, or 1 for a pinned constant.
  std::uint32_t* site_classes = nullptr;  ///< By a site's index.
  std::uint32_t element_base = 0;         ///< Of an array of references.
  std::uint32_t element_size = 0;
  bool uses = false;
  bool merges = false;
  bool calls = false;
  bool requests = false;
};
static_assert(offsetof(Shared, known) == 128 && offsetof(Shared, calls) == 162);

inline constinit Shared shared;

/// The records of one operating-system thread that are not yet in the spool. Each run of them starts with a
/// `kThread` record that has its turn in `subject` and `value`.
struct ThreadLog {
  static constexpr std::size_t kCapacity = 1 << 14;
  static constexpr std::size_t kSlack = 4;

  std::atomic<Record*> cursor;
  Record* limit;
  std::uint64_t turn;
  std::int64_t budget;  ///< Bytes that it may allocate before the window changes.
  Identity thread;
  std::uint32_t is_virtual;
  Identity next_identity;
  Identity last_identity;
  std::uint32_t pending_top;
  std::int32_t stack_size;
  void* stack_start;
  alignas(64) std::array<std::uint32_t, 16> pending_sites;
  std::array<std::uint64_t, 4096> used;
  std::array<std::uint64_t, 4096> loaded;
  std::uint32_t waiting_count;
  std::array<std::uint32_t, 64> waiting;  ///< The sites of the innermost calls, which are not yet logged.

  // The hooks see nothing below.
  bool is_carrier;
  std::int64_t until_sample;  ///< Bytes that it may allocate before its stack is sampled.
  std::uint32_t samples;
  Record* drained;     ///< Those before this are in the spool.
  Record drained_run;  ///< The start of the run that `drained` is in.
  std::array<Record, kCapacity + kSlack> records;
};
static_assert(offsetof(ThreadLog, stack_start) == 56 && offsetof(ThreadLog, used) == 128);

}  // namespace heapwright::agent
