#pragma once

// The backward pass of finishing, which tells the forward pass what lies ahead of each record.
//
// The agent does not log stack slots. Instead, a thread *holds* an object from when it acquires it, by an
// allocation or a load, to its last mention of it before it next acquires it. Only a hold that spans an
// allocation can matter to a collector, so only such a one becomes a root.

#include <boost/unordered/unordered_flat_set.hpp>
#include <cstdint>

#include "heapwright/base/progress.hpp"
#include "heapwright/record/record_file.hpp"

namespace heapwright::record {

/// A byte of these for each record.
enum Ahead : std::uint8_t {
  kSubjectsLast = 1,  ///< No later record mentions the object.
  kValuesLast = 2,
  kSubjectsHoldEnds = 4,  ///< If the thread has a hold on it.
  kValuesHoldEnds = 8,
  kHoldStarts = 16,     ///< On the object that the record acquires.
  kInConstructor = 32,  ///< Of the subject. It must stay the highest.
};

struct Foresight {
  File flags;
  boost::unordered_flat_set<Identity> virtual_threads;
};

/// Without loads, a hold would last from an object's birth to its last mention, and half the heap would be
/// roots. So pass `find_holds` only for a recording with loads. `scratch` is an empty file, and `records` is
/// not.
Foresight look_ahead(const RecordFile& records, bool find_holds, File scratch, const Progress& progress);

/// Names a hold.
constexpr std::uint64_t hold_key(std::uint32_t thread, Identity object) {
  return std::uint64_t{thread} << 32 | object;
}

}  // namespace heapwright::record
