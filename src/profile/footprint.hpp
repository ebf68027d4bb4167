#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "heapwright/profile/profile.hpp"

namespace heapwright::profile {

enum class Measure : std::uint8_t {
  kPeak,        ///< Bytes live when the whole heap is at its peak.
  kAllocation,  ///< Bytes allocated.
  kWaste,       ///< Drag and void, as an average.
};
inline constexpr std::array kMeasures{Measure::kPeak, Measure::kAllocation, Measure::kWaste};

/// Bytes, by `Measure`.
struct Amounts {
  std::array<Bytes, kMeasures.size()> bytes{};

  Bytes& operator[](Measure measure) { return bytes.at(raw(measure)); }
  Bytes operator[](Measure measure) const { return bytes.at(raw(measure)); }
  Amounts& operator+=(const Amounts& other) {
    for (const Measure measure : kMeasures) (*this)[measure] += other[measure];
    return *this;
  }
  bool operator==(const Amounts&) const = default;
};

/// The objects of one class from one line: the nearest line of the application, if there is one.
struct SiteFootprint {
  std::string class_name;
  trace::Frame frame;
  Amounts amounts;
};

/// What is kept of a run to compare it with another.
struct Footprint {
  trace::Ending ending;
  Filter filter;  ///< Its lists are sorted.
  /// What moves the figures though the program is the same, such as "JVM".
  std::map<std::string, std::string> conditions;
  bool has_waste = false;
  Amounts total;  ///< The peak is that of the whole heap, whatever the filter.
  std::vector<SiteFootprint> sites;
};

/// Without waste, so any trace will do.
Footprint footprint_of(const heap::Summary& summary);
Footprint footprint_of(const Profile& profile, const Filter& filter);
/// The sizes of all classes, with the waste of those that the profile covers.
Footprint footprint_of(const heap::Summary& summary, const Profile& profile);

/// With its lists sorted and without repeats, so that filters that mean the same read the same.
Filter normalized(Filter filter);

/// Whether the trace covers a run up to its end, and the program succeeded.
bool is_whole_run(const trace::Ending& ending);

}  // namespace heapwright::profile
