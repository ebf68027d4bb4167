#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <cstdint>
#include <vector>

#include "heapwright/dist/marker.hpp"

namespace heapwright::dist {

/// Any barrier at work on one node, with its remembered set. It runs where the holder is, since only there is
/// the holder's colour known.
class Guard {
 public:
  Guard(Host& host, Marker& marker) : host_(host), marker_(marker), barrier_(host.options.barrier) {}

  Ref load(Object& holder, std::uint32_t slot);
  void store(Object& holder, std::uint32_t slot, Ref target);

  /// A thread of this node has loaded the reference, here or elsewhere.
  void note_loaded(Ref ref);
  /// A thread of this node uses the reference. A trace may not show where it came from: the load was merged
  /// with one before the flip, or was never recorded. Then a read barrier assumes the worst, and shades it.
  void account_for(Ref ref);

  /// Hands the remembered set to the marker, and gives its size as part of a tally.
  Tally drain();
  void clear();

  /// Shaded by the barrier, and not yet known to the marker.
  [[nodiscard]] const std::vector<Ref>& references() const { return references_; }
  /// Whether the collector will look at the slot again.
  [[nodiscard]] bool covers(const Object& holder, std::uint32_t slot) const {
    return holder.remembered || cards_.contains(card_key(holder, slot));
  }

 private:
  static std::uint64_t card_key(const Object& holder, std::uint32_t slot) {
    return std::uint64_t{holder.card} << 32 | slot / kSlotsPerCard;
  }
  [[nodiscard]] bool watches_loads() const { return barrier_.reads != 0 && marker_.is_active(); }

  void count_check();
  void hit(Object& holder, std::uint32_t slot, Ref at_stake);
  void scan(Object& holder, std::uint32_t slot);
  void keep(std::span<const Ref> references);
  void revisit(std::span<const Ref> references);
  void count_entries(std::uint64_t entries);
  void forget_entries();

  Host& host_;
  Marker& marker_;
  const Barrier barrier_;
  boost::unordered_flat_set<std::uint64_t> loaded_;  // In this cycle, and not then shaded.

  std::vector<Ref> references_;
  std::vector<std::uint32_t> objects_;
  boost::unordered_flat_set<std::uint64_t> cards_;
  std::uint64_t scans_ = 0;  // Entries for an object or a card that head some of `references_`.
  std::uint64_t entries_ = 0;
};

}  // namespace heapwright::dist
