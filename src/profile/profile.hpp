#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "heapwright/heap/summary.hpp"
#include "heapwright/profile/heap_view.hpp"
#include "heapwright/profile/options.hpp"
#include "heapwright/profile/waste.hpp"

// In these results a frame has no `caller`, and no `method` if it is unknown.

namespace heapwright::profile {

/// What became of a group of objects.
struct Tally {
  heap::Volume allocated;
  heap::Volume never_used;
  Waste waste;
  Phases<Bytes> at_peak;  ///< Its live bytes when the whole heap was at its peak.

  Tally& operator+=(const Tally& other) {
    allocated += other.allocated;
    never_used += other.never_used;
    waste += other.waste;
    at_peak += other.at_peak;
    return *this;
  }
  bool operator==(const Tally&) const = default;
};

struct KeptBy {
  Chain chain;
  Bytes bytes = 0;  ///< That it held after their last use, on average. Estimated from the snapshots.
};

/// Sites that read the same are one.
struct SiteProfile {
  std::string class_name;
  trace::Frame frame;
  trace::Frame application_frame;
  Tally tally;
  std::vector<KeptBy> kept_by;  ///< The main ones, by falling bytes.
};

struct ClassProfile {
  std::string name;
  Tally tally;
};

/// All that is allocated by one line of application code, or by library code that it calls.
struct LineProfile {
  trace::Frame frame;      ///< Without a `method` for what is allocated outside application code.
  std::string main_class;  ///< The one that wastes the most.
  Tally tally;
};

/// The part of a site that was reached by one chain of calls. A site's contexts add up to it exactly.
struct Context {
  std::size_t site = 0;  ///< An index into `Profile::sites`.
  /// Indexes into `Profile::frames`, outermost first. Without a recorded stack, they are the nearest
  /// application frame and the allocating one, as far as those are known.
  std::vector<std::uint32_t> frames;
  heap::Volume allocated;
  Waste waste;
  bool sampled = false;  ///< Whether `frames` is a recorded stack.
};

/// One object's life, on the clock.
struct ObjectProfile {
  ObjectId id{};
  std::size_t site = 0;
  Bytes size = 0;
  Bytes birth = 0;
  std::optional<Bytes> first_use;
  std::optional<Bytes> last_use;
  Bytes death = 0;
  Waste waste;
};

struct SiteShare {
  std::size_t site = 0;
  Bytes bytes = 0;
};

/// A field or a root, with the dead structures that it keeps alive: objects that will not be used again, and
/// dominate none that will. Figures are estimated from the snapshots.
struct Holder {
  /// Such as "Cache.entries". If there are several, all must let go.
  std::vector<std::string> references;
  Bytes bytes = 0;  ///< The subtree drag and void, as an average.
  Bytes at_peak = 0;
  std::vector<KeptBy> kept_by;   ///< The main chains through it.
  std::vector<SiteShare> sites;  ///< Where most of what it keeps was allocated.
};

enum class FindingKind : std::uint8_t { kNeverUsed, kAllocatedTooEarly, kHeldTooLong, kLeak };

/// Something worth fixing. No byte is in two findings.
struct Finding {
  FindingKind kind{};
  /// The site that has the most of its bytes. Its `application_frame`, or else its `frame`, is the line to
  /// show.
  std::size_t site = 0;
  Bytes average_saving = 0;
  Bytes peak_saving = 0;             ///< How much lower the peak live size would be.
  std::vector<std::string> holders;  ///< As `Holder::references`.
  Chain kept_by;
  /// Of a leak: the bytes that it gains for each byte that the program allocates.
  double growth = 0;
  /// Of what is held too long: a line of the application that ran before its last use, and one of the same
  /// method that was first seen after it. Unknown if there are no such.
  trace::Frame last_use_after;
  trace::Frame last_use_before;
};

struct Profile {
  static constexpr std::size_t kMaxBands = 512;

  // Of the whole trace, whatever the filter.
  trace::Header header;
  trace::Ending ending;
  Bytes clock = 0;  ///< At the end.
  heap::Moment peak;

  Tally total;
  /// The average live bytes in each span of `band_width` on the clock. The last span may be shorter.
  std::vector<Phases<Bytes>> bands;
  Bytes band_width = 0;

  // Each by falling drag + void.
  std::vector<SiteProfile> sites;
  std::vector<ClassProfile> classes;
  std::vector<LineProfile> lines;
  std::vector<Context> contexts;
  std::vector<ObjectProfile> objects;
  std::vector<trace::Frame> frames;

  // These and each `kept_by` are empty without `Options::retention`.
  std::size_t snapshots = 0;
  std::vector<Holder> holders;    ///< By falling bytes.
  std::vector<Finding> findings;  ///< By falling average saving.
  HeapView heap_at_peak;
};

/// Why such a trace cannot be profiled, as a clause. Nothing if it can.
std::optional<std::string> why_no_profile(const trace::Header& header);

/// Profiles a trace that has lifetimes, given its summary. Memory follows the live heap.
Profile analyze(const trace::Opener& open, const heap::Summary& summary, const Options& options,
                const Progress& progress = no_progress);

}  // namespace heapwright::profile
