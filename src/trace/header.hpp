#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "heapwright/base/units.hpp"

namespace heapwright::trace {

/// What a trace holds beyond allocations, stores and roots. The bits are stored in files.
enum Feature : std::uint32_t {
  kHasLifetimes = 1,  ///< Every death has its event.
  kHasUses = 2,
  kHasLoads = 4,    ///< Reference loads, with holder and slot.
  kHasOffsets = 8,  ///< Primitive accesses are reads and writes, with offset and width.
  kHasCalls = 16,
  kHasRequests = 32,
};

/// How the traced runtime lays objects out. Zero if unknown.
struct Layout {
  std::uint32_t header_size = 0;
  std::uint32_t reference_size = 0;
  std::uint32_t alignment = 0;

  bool operator==(const Layout&) const = default;
};

struct Header {
  std::uint32_t features = 0;
  /// A thread's repeated loads and uses of an object may be left out until some thread has allocated this
  /// much more. Zero if none is left out.
  Bytes merge_span = 0;
  Layout layout;
  /// Where the trace came from, such as "producer" and "command". docs/trace-format.md lists them.
  std::map<std::string, std::string> properties;
  /// About one object in this many bytes has a site whose frame has its callers. Zero if none has.
  Bytes stack_span = 0;
  /// Without `kHasUses`: the trace still has the uses of instances whose class has one of these in its name.
  std::vector<std::string> classes_with_uses;

  [[nodiscard]] bool has(Feature feature) const { return (features & feature) != 0; }
  bool operator==(const Header&) const = default;
};

/// What is known only at the end of a trace.
struct Ending {
  /// False if the file was cut short, or the recorded program was killed.
  bool complete = true;
  /// Why the trace ends before its program did, as a clause: "the size limit was reached". Else empty.
  std::string stop_reason;
  /// Objects that the trace's origin mentioned after their death. Inferred roots now hold them until then.
  std::uint64_t zombies = 0;
  /// What a user should know about the trace's accuracy, a sentence each.
  std::vector<std::string> warnings;
  std::optional<int> exit_status;

  bool operator==(const Ending&) const = default;
};

}  // namespace heapwright::trace
