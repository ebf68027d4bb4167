#pragma once

#include <bit>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <vector>

#include "heapwright/profile/retention.hpp"

namespace heapwright::profile {

/// What snapshots have seen of the objects that are not in use, and the estimates that follow.
///
/// The first pass knows each site's waste exactly, so snapshots only tell how to divide it among its holders.
class Samples {
 public:
  enum class Role : std::uint8_t {
    kWaiting,      ///< For its first use.
    kLoadBearing,  ///< Wasted, but it dominates an object that is not.
    kDead,
    kIdle,       ///< Dead, and nearly all that it dominates is never used.
    kIdleField,  ///< The same, where a field of the application names its structure with no collection
                 ///< between.
  };

  /// Objects that are alike in all that matters.
  struct Key {
    Owners owners{};
    ChainId head_chain{};
    ChainId chain{};
    SiteIndex site = 0;
    Phase phase{};
    Role role{};

    bool operator==(const Key&) const = default;
    friend std::size_t hash_value(const Key& key) {
      std::size_t hash = raw(key.role) + (raw(key.phase) << 3) + (std::size_t{key.site} << 8);
      for (const std::uint32_t part :
           {raw(key.owners[0]), raw(key.owners[1]), raw(key.head_chain), raw(key.chain)}) {
        hash = std::rotl(hash * 0x9e3779b97f4a7c15, 32) + part;
      }
      return hash;
    }
  };

  struct Sighting {
    std::uint32_t snapshot = 0;  ///< An index into `times`.
    Bytes bytes = 0;
    Bytes recent_bytes = 0;  ///< Of those born in the last quarter of the clock so far.
    Bytes last_use = 0;      ///< The latest of any.
    Bytes first_birth = Uses::kNever;
    Bytes last_birth = 0;
  };

  struct Cell {
    Key key;
    std::vector<Sighting> sightings;  ///< Without the peak's.
    Bytes at_peak = 0;
    Bytes last_use_at_peak = 0;
    /// As a program ends, all its structures die into a few larger ones. So what has a holder only at the
    /// peak is credited to the cell that otherwise has the same objects by the same chain.
    Bytes credited_at_peak = 0;
    double share = 0;  ///< Of its site's waste in its phase.

    [[nodiscard]] bool is_dead() const { return key.role >= Role::kDead; }
  };

  void add(const Snapshot& snapshot, const Retention& retention, const Lives& lives,
           const References& references, bool is_peak);
  /// Sets each `share` and `credited_at_peak`, once all snapshots are in.
  void weigh();

  std::vector<Bytes> times;  ///< Of the snapshots, without the peak.
  std::vector<Cell> cells;

 private:
  boost::unordered_flat_map<Key, std::uint32_t> indexes_;
};

}  // namespace heapwright::profile
