#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <optional>
#include <utility>
#include <vector>

#include "heapwright/trace/source.hpp"

namespace heapwright::heap {

/// A value for each live object, for passes that look at an object only at its birth and its death.
///
/// Most objects die young, so the newest are in a ring that stays in cache, and only those that outlive it
/// are hashed. Unlike an `IdMap`, it costs no more when the survivors are scattered.
template <typename Value>
class LiveObjects {
 public:
  void add(const trace::Event& allocation, const Value& value) {
    newest_ = raw(allocation.object);
    std::optional<Value>& place = young_[newest_ % kYoung];
    if (place) old_.emplace(newest_ - kYoung, *place);
    place = value;
  }

  /// Rejects the death of an object that is not alive.
  Value remove(const trace::Event& death, const trace::Source& source) {
    const std::uint64_t id = raw(death.object);
    const std::optional<Value> value =
        newest_ - id < kYoung ? std::exchange(young_[id % kYoung], std::nullopt) : remove_old(id);
    if (!value) source.reject(death, "object " + std::to_string(id) + " dies twice");
    return *value;
  }

 private:
  static constexpr std::uint64_t kYoung = 1 << 14;

  std::optional<Value> remove_old(std::uint64_t id) {
    const auto found = old_.find(id);
    if (found == old_.end()) return std::nullopt;
    const Value value = found->second;
    old_.erase(found);
    return value;
  }

  std::vector<std::optional<Value>> young_ = std::vector<std::optional<Value>>(kYoung);
  boost::unordered_flat_map<std::uint64_t, Value> old_;
  std::uint64_t newest_ = 0;
};

}  // namespace heapwright::heap
