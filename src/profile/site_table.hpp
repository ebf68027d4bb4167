#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <tuple>

#include "heapwright/heap/summary.hpp"
#include "heapwright/profile/options.hpp"

namespace heapwright::profile {

/// An index into a summary's sites, in which those of a trace that read the same are one.
using SiteIndex = std::uint32_t;

/// A summary's sites, and which of them a filter admits. The summary must outlive it.
class SiteTable {
 public:
  static constexpr SiteIndex kLeftOut = ~SiteIndex{0};

  SiteTable(const heap::Summary& summary, Filter filter);

  /// Where the objects of a trace's site count, or `kLeftOut`.
  [[nodiscard]] SiteIndex find(const trace::Catalog& catalog, SiteId id) const;

 private:
  using Place = std::tuple<std::string_view, std::string_view, std::uint32_t>;

  Filter filter_;
  std::map<std::tuple<std::string_view, Place, Place>, SiteIndex> indexes_;
};

}  // namespace heapwright::profile
