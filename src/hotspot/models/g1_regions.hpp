#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <vector>

#include "heapwright/hotspot/models/model.hpp"

namespace heapwright::hotspot {

struct Region {
  enum class Kind : std::uint8_t { kFree, kEden, kSurvivor, kOld, kHumongous, kContinued, kArchive };

  Kind kind = Kind::kFree;
  Bytes used = 0;  ///< Of a humongous object, all of it.
  Bytes live = 0;  ///< As of the last marking or failed evacuation.
  Samples objects;
  std::size_t marked_count = 0;  ///< How many of them were there when marking began.
};

/// G1's heap. Young regions are taken from the top and others from the bottom, which decides whether a
/// humongous object finds a run of free ones.
class Regions {
 public:
  explicit Regions(const Config& config)
      : size_(config.region_size), all_(config.max_heap / size_), committed_(config.initial_heap / size_) {
    for (std::size_t index = 0; index < all_.size(); ++index) free_.insert(free_.end(), index);
    for (Bytes bytes = 0; bytes < config.archived && !free_.empty(); bytes += size_) {
      all_[take(*free_.rbegin(), Region::Kind::kArchive)].used = kMiB / 2;
    }
  }

  Region& operator[](std::size_t index) { return all_[index]; }
  const Region& operator[](std::size_t index) const { return all_[index]; }
  [[nodiscard]] std::size_t count() const { return all_.size(); }
  [[nodiscard]] std::size_t committed() const { return committed_; }
  [[nodiscard]] std::size_t occupied() const { return all_.size() - free_.size(); }
  [[nodiscard]] std::size_t free() const { return committed_ - occupied(); }
  /// Counting those that are not yet committed.
  [[nodiscard]] std::size_t available() const { return free_.size(); }
  [[nodiscard]] std::size_t length_of(Bytes bytes) const { return (bytes + size_ - 1) / size_; }

  void commit(std::size_t count) { committed_ = std::clamp(count, occupied(), all_.size()); }

  /// One must be available.
  std::size_t take(Region::Kind kind) {
    const bool young = kind == Region::Kind::kEden || kind == Region::Kind::kSurvivor;
    return take(young ? *free_.rbegin() : *free_.begin(), kind);
  }

  std::optional<std::size_t> take_humongous(Bytes bytes) {
    const std::size_t length = length_of(bytes);
    std::size_t first = 0;
    std::size_t run = 0;
    for (const std::size_t index : free_) {
      if (index != first + run) std::tie(first, run) = std::pair(index, 0);
      if (++run == length) break;
    }
    if (run < length) return std::nullopt;
    for (std::size_t i = 0; i < length; ++i)
      take(first + i, i == 0 ? Region::Kind::kHumongous : Region::Kind::kContinued);
    all_[first].used = bytes;
    return first;
  }

  void release(std::size_t first) {
    const std::size_t length = all_[first].kind == Region::Kind::kHumongous ? length_of(all_[first].used) : 1;
    for (std::size_t index = first; index < first + length; ++index) {
      all_[index] = {};
      free_.insert(index);
    }
  }

  [[nodiscard]] std::vector<std::size_t> of_kind(Region::Kind kind) const {
    std::vector<std::size_t> found;
    for (std::size_t index = 0; index < all_.size(); ++index) {
      if (all_[index].kind == kind) found.push_back(index);
    }
    return found;
  }

  [[nodiscard]] Bytes used() const {
    Bytes bytes = 0;
    for (const Region& region : all_) bytes += region.used;
    return bytes;
  }

 private:
  std::size_t take(std::size_t index, Region::Kind kind) {
    free_.erase(index);
    all_[index].kind = kind;
    commit(committed_);
    return index;
  }

  Bytes size_;
  std::vector<Region> all_;
  std::set<std::size_t> free_;
  std::size_t committed_;
};

}  // namespace heapwright::hotspot
