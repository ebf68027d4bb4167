#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "heapwright/profile/footprint.hpp"

namespace heapwright::profile {

/// One site in two runs.
struct SiteChange {
  // As the later run has them, unless the site is gone.
  std::string class_name;
  trace::Frame frame;
  std::optional<std::uint32_t> line_before;  ///< Nothing if the site is new.
  bool gone = false;
  Amounts before;
  Amounts after;
  /// Its greatest change in any measure, as a share of the greater of that measure's totals.
  double weight = 0;
};

/// A class's or method's name without the parts that compilers and JVMs number afresh: those of lambdas,
/// anonymous and hidden classes, proxies and mocks.
std::string stable_name(std::string_view name);

/// Every site of either run, by falling weight. Sites are matched by their stable names, and within one
/// method by their order and their sizes, so line numbers may shift. Waste counts only if both runs have it.
std::vector<SiteChange> compare_sites(const Footprint& before, const Footprint& after);

}  // namespace heapwright::profile
