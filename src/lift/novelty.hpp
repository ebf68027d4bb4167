#pragma once

#include <algorithm>
#include <array>
#include <boost/unordered/unordered_flat_set.hpp>
#include <cstdint>
#include <utility>
#include <vector>

#include "heapwright/trace/catalog.hpp"

namespace heapwright::lift {

/// Estimates how many different runs of eight allocations and stores a trace has. That is its substring
/// complexity, with which the smallest grammar grows, and it takes a fraction of the time of making one.
class Novelty {
 public:
  void see(const trace::Event& write, const trace::Catalog& catalog) {
    const bool allocates = write.op == trace::Op::kAllocate;
    if (allocates) newest_ = raw(write.object);
    std::uint64_t shape = raw(write.op);
    if (allocates) {
      shape = mixed(shape << 32 | raw(catalog.sites[write.site()].type));
    } else {
      const std::uint64_t field = write.op == trace::Op::kStaticStore ? write.index : 0;
      shape = mixed(((field << 8 | shape) << 8 | age(write.object)) << 8 | age(write.target()));
    }
    Recent& recent = threads_[raw(write.thread) % threads_.size()];
    recent.shapes = (recent.shapes << 16) + shape;
    // An integer counts by its change since the last time here, so that a stride is nothing new.
    const std::uint32_t number = write.slot + write.count;
    const std::uint32_t change =
        number - std::exchange(numbers_[mixed(recent.shapes) % numbers_.size()], number);
    recent.run = (recent.run << 8) + mixed(shape + change);
    if (const std::uint64_t hash = mixed(recent.run); hash % kSampling == 0) runs_.insert(hash);
  }

  [[nodiscard]] std::uint64_t distinct_runs() const { return runs_.size() * kSampling; }

 private:
  static constexpr std::uint64_t kSampling = 64;
  static constexpr std::uint64_t kOld = 8;

  /// Hashes of a thread's latest writes, from which earlier ones are shifted out.
  struct Recent {
    std::uint64_t shapes = 0;
    std::uint64_t run = 0;
  };

  static std::uint64_t mixed(std::uint64_t bits) {
    bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
    return bits ^ bits >> 29;
  }
  [[nodiscard]] std::uint64_t age(ObjectId object) const {
    return object == ObjectId::kNull ? kOld + 1 : std::min(newest_ - raw(object), kOld);
  }

  std::uint64_t newest_ = 0;
  std::array<Recent, 256> threads_{};
  std::vector<std::uint32_t> numbers_ = std::vector<std::uint32_t>(1 << 16);
  boost::unordered_flat_set<std::uint64_t> runs_;
};

}  // namespace heapwright::lift
