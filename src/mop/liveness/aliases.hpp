#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "heapwright/mop/liveness/control_flow.hpp"

namespace heapwright::mop::liveness {

/// Objects that the analysis does not tell apart. Two references of different groups are never aliases.
using Group = std::uint32_t;
/// One field of a group, or all its elements. They are numbered from 0.
using Link = std::uint32_t;
inline constexpr Link kNoLink = UINT32_MAX;

/// Stands for a field where the holder is an array.
inline constexpr std::uint32_t kElements = INT32_MAX;

/// Steensgaard's points-to analysis, with fields. It takes almost linear time.
class Aliases {
 public:
  /// The holder of the static fields.
  static constexpr Group kStatics = 0;

  explicit Aliases(const ControlFlow& flow);

  [[nodiscard]] Group of_local(std::uint32_t method, Register local) const {
    return parents_[locals_[method] + local];
  }
  [[nodiscard]] Group of_allocation(std::uint32_t allocation) const { return allocations_[allocation]; }

  [[nodiscard]] Link link_count() const { return static_cast<Link>(targets_.size()); }
  /// `kNoLink` if the program neither reads nor writes it.
  [[nodiscard]] Link link(Group holder, std::uint32_t field) const;
  [[nodiscard]] Group target(Link link) const { return targets_[link]; }
  /// `kNoLink` if the instruction reads none, writes none or cannot be reached. Weak fields are no links.
  [[nodiscard]] Link read_at(Place place) const { return reads_[place]; }
  [[nodiscard]] Link written_at(Place place) const { return writes_[place]; }

  /// By allocation: the chosen ones, and all whose objects may lead to theirs.
  [[nodiscard]] std::vector<bool> with_ancestors(std::vector<bool> chosen) const;

 private:
  friend class Unifier;

  std::vector<Group> parents_;  // A union-find forest, which is flat in the end.
  std::vector<Group> locals_;   // The first of each method.
  std::vector<Group> allocations_;
  std::map<std::pair<Group, std::uint32_t>, Link> links_;
  std::vector<Group> targets_;
  std::multimap<Group, Group> holders_;  // By target.
  std::vector<Link> reads_;
  std::vector<Link> writes_;
};

}  // namespace heapwright::mop::liveness
