#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "heapwright/heap/summary.hpp"
#include "heapwright/profile/options.hpp"
#include "heapwright/profile/waste.hpp"

namespace heapwright::profile {

/// References from a root down to some objects: "Cache.entries", "HashMap.table[]", "Node.value".
using Chain = std::vector<std::string>;

/// The heap at one time, and why it is alive. If the trace has no uses, all counts as in use.
struct HeapView {
  /// The objects of one class that one kind of reference keeps. Together, groups are the dominator tree.
  struct Group {
    std::uint32_t depth = 0;
    std::string reference;  ///< Empty if they are reached by several paths.
    std::string class_name;
    std::uint64_t objects = 0;
    Phases<Bytes> retained;  ///< What would be freed with them.
  };

  /// A field or a root, with the dead structures that it keeps alive.
  struct Holder {
    std::vector<std::string> references;  ///< If there are several, all must let go.
    heap::Volume kept;
    Chain kept_by;           ///< The chain that keeps the most,
    std::string class_name;  ///< and the site that has the most.
    trace::Frame line;
  };

  struct Class {
    std::string name;
    std::uint64_t objects = 0;
    Phases<Bytes> bytes;
  };

  Bytes clock = 0;
  bool has_uses = true;
  std::uint64_t objects = 0;
  Phases<Bytes> bytes;
  /// Each group is followed by those that it dominates, the largest first. Those that retain under a
  /// thousandth of the heap are left out.
  std::vector<Group> tree;
  // By falling bytes.
  std::vector<Holder> holders;
  std::vector<Class> classes;
};

/// The heap at the allocation that takes the clock to `time`, with that allocation's object. A time past the
/// final clock is the end of the trace. Objects that the filter leaves out still keep others alive.
HeapView view_heap(const trace::Opener& open, const heap::Summary& summary, const Filter& filter, Bytes time,
                   const Progress& progress = no_progress);

/// The time for `view_heap` at which this much of the recording had passed.
Bytes time_after(const trace::Opener& open, std::chrono::microseconds elapsed);

}  // namespace heapwright::profile
