#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <tuple>
#include <vector>

#include "heapwright/record/notes.hpp"
#include "heapwright/trace/catalog.hpp"

namespace heapwright::record {

/// Turns the agent's numbers and offsets into a trace's catalog, which gets only the sites that are used.
class Names {
 public:
  static constexpr std::uint32_t kNoSlot = ~std::uint32_t{0};

  Names(const Notes& notes, const boost::unordered_flat_set<Identity>& virtual_threads);

  [[nodiscard]] const trace::Catalog& catalog() const { return catalog_; }

  SiteId site(ClassId type, std::uint32_t site, std::uint32_t caller);
  FrameId frame(std::uint32_t site);
  ThreadId thread(Identity identity);

  /// The reference slot of an instance at an offset.
  [[nodiscard]] std::uint32_t slot_at(ClassId type, std::uint32_t offset) const {
    const std::vector<std::uint32_t>& slots = slots_[raw(type)];
    return offset / kSlotUnit < slots.size() ? slots[offset / kSlotUnit] : kNoSlot;
  }
  /// The static field at an offset of a class's own object, or none.
  [[nodiscard]] StaticId static_at(Identity mirror, std::uint32_t offset) const;

 private:
  static constexpr std::uint32_t kSlotUnit = 4;

  struct LastSite {
    ClassId type{};
    std::uint32_t caller = 0;
    SiteId id{};
  };

  FrameId callers_of(const SiteNote& sample);
  FrameId intern(const trace::Frame& frame);

  const Notes& notes_;
  const boost::unordered_flat_set<Identity>& virtual_threads_;
  trace::Catalog catalog_;
  std::vector<std::vector<std::uint32_t>> slots_;  // By class, then by offset.
  std::vector<FrameId> frames_;                    // By a site's index.
  std::vector<LastSite> last_sites_;               // Likewise.
  boost::unordered_flat_map<std::tuple<std::string, std::string, std::uint32_t, bool, FrameId>, FrameId>
      frame_ids_;
  boost::unordered_flat_map<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>, SiteId> site_ids_;
  boost::unordered_flat_map<std::pair<Identity, std::uint32_t>, StaticId> static_ids_;
  boost::unordered_flat_map<Identity, ThreadId> thread_ids_;
};

}  // namespace heapwright::record
