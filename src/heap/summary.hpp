#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "heapwright/trace/source.hpp"

namespace heapwright::heap {

/// What stands for a class that has no name.
inline constexpr std::string_view kUnknownClass = "(unknown)";

/// Some objects, and their total size.
struct Volume {
  std::uint64_t objects = 0;
  Bytes bytes = 0;

  Volume& operator+=(const Volume& other) {
    objects += other.objects;
    bytes += other.bytes;
    return *this;
  }
  Volume& operator-=(const Volume& other) {
    objects -= other.objects;
    bytes -= other.bytes;
    return *this;
  }
  bool operator==(const Volume&) const = default;
};

/// What became of a group of objects.
struct Usage {
  Volume allocated;
  Volume live_at_peak;  ///< When the whole heap was at its peak.
  Volume live_at_end;

  Usage& operator+=(const Usage& other) {
    allocated += other.allocated;
    live_at_peak += other.live_at_peak;
    live_at_end += other.live_at_end;
    return *this;
  }
  bool operator==(const Usage&) const = default;
};

struct ClassUsage {
  std::string name;
  Usage usage;
};

/// Sites that read the same are one. A frame has no `caller`, and no `method` if it is unknown.
struct SiteUsage {
  std::string class_name;
  trace::Frame frame;
  trace::Frame application_frame;
  Usage usage;
};

/// All that is allocated by one line of application code, or by library code that it calls.
struct LineUsage {
  trace::Frame frame;  ///< Without a `method` for what is allocated outside application code.
  Usage usage;
  /// The class that takes the most of its bytes.
  std::string main_class;
  Bytes main_class_bytes = 0;
};

struct ThreadUsage {
  std::string name;
  std::uint64_t threads = 0;  ///< How many of that name allocated.
  Volume allocated;
};

/// The heap just after an allocation.
struct Moment {
  Bytes clock = 0;
  std::chrono::microseconds time{};  ///< Of the last time mark before it.
  Bytes live_bytes = 0;

  bool operator==(const Moment&) const = default;
};

/// What a trace's allocations and deaths add up to.
struct Summary {
  static constexpr std::size_t kMaxTimeline = 2048;

  trace::Header header;
  trace::Ending ending;
  std::uint64_t events = 0;
  std::uint64_t thread_count = 0;
  std::uint64_t virtual_thread_count = 0;             ///< Among `thread_count`.
  std::optional<std::chrono::microseconds> duration;  ///< The last time mark, if there is one.

  Usage total;
  Moment peak;  ///< The first at which the live size was greatest.
  /// The highest moment in each of at most `kMaxTimeline` equal spans of the clock, so `peak` is among them.
  std::vector<Moment> timeline;
  /// The objects that died, by age on the clock: entry 0 holds age 0, and entry k ages from 2^(k-1) to under
  /// 2^k. The last entry is not empty.
  std::vector<Volume> lifetimes;

  // Each by falling bytes allocated, without those that allocated nothing. Those that share a name are one.
  std::vector<ClassUsage> classes;
  std::vector<SiteUsage> sites;
  std::vector<LineUsage> lines;
  std::vector<ThreadUsage> threads;
};

/// One pass over a trace that has lifetimes. Memory follows the live heap.
Summary summarize(const trace::Opener& open, const Progress& progress = no_progress);

/// The same with `threads` empty, since a trace may name millions of threads.
Summary summarize_without_threads(const trace::Opener& open, const Progress& progress = no_progress);

/// `summarize(open).peak.live_bytes`, for less work.
Bytes peak_live_bytes(const trace::Opener& open, const Progress& progress = no_progress);

}  // namespace heapwright::heap
