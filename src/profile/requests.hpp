#pragma once

// What each request allocates, and what of that outlives it. A request within another is part of that one.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "heapwright/heap/summary.hpp"

namespace heapwright::profile {

/// How some objects got out of their requests.
struct Exit {
  /// The slot outside the request that they were stored in, or that reaches them, such as "static a.B.field",
  /// "a.B.field" or "a.B[] element". Or else the root that held them, such as "a thread's stack".
  std::string place;
  bool is_store = false;
  /// The method that made the store, if the trace has calls.
  std::string method;
  /// For one such store, the slots that led to its holder, outermost first, as far as they are known.
  std::vector<std::string> path;
  std::uint64_t objects = 0;
};

/// Sites that read the same are one.
struct Escape {
  std::string class_name;
  trace::Frame frame;
  trace::Frame application_frame;
  heap::Volume escaped;
  heap::Volume live_at_end;
  std::uint64_t requests = 0;
  std::vector<Exit> exits;  ///< By falling objects.
  /// From a root to one of those that are live at the end, by way of the holder that keeps the most.
  std::vector<std::string> kept_by;
};

/// What keeps escaped objects at the end: on the path to them, the last field of the application in an object
/// that did not escape, or else the root.
struct EscapeHolder {
  std::string reference;
  std::vector<std::string> kept_by;  ///< From a root to one of the objects.
  heap::Volume live_at_end;
};

struct Handler {
  std::string method;
  std::uint64_t requests = 0;
  Bytes bytes = 0;
  Bytes max_bytes = 0;
};

/// All but `skipped`, `unfinished` and the two sizes outside requests are of the requests that count.
struct Requests {
  trace::Ending ending;
  std::uint64_t skipped = 0;
  std::uint64_t unfinished = 0;
  Bytes set_up_bytes = 0;   ///< Allocated before the first request that counts, or in a skipped one.
  Bytes between_bytes = 0;  ///< Allocated outside requests after that.

  std::vector<Bytes> sizes;  ///< What each request allocated, from the least.
  heap::Volume allocated;
  std::uint64_t threads = 0;
  std::uint64_t most_open = 0;
  std::vector<Handler> handlers;  ///< By falling requests.

  std::uint64_t with_escapes = 0;
  heap::Volume escaped;
  heap::Volume live_at_end;
  std::vector<Escape> escapes;        ///< By falling bytes live at the end, then escaped.
  std::vector<EscapeHolder> holders;  ///< By falling bytes.

  /// The smallest pool that holds all that this share of the requests allocate.
  [[nodiscard]] Bytes pool_for(double share) const;
};

/// One pass over a trace that has lifetimes. The first `skip` requests to begin do not count. Memory follows
/// the live heap, and 8 bytes a request. Gives nothing for a trace that does not mark requests.
std::optional<Requests> analyze_requests(const trace::Opener& open, std::uint64_t skip,
                                         const Progress& progress = no_progress);

}  // namespace heapwright::profile
