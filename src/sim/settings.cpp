#include "heapwright/sim/settings.hpp"

#include <algorithm>
#include <bit>

#include "heapwright/base/error.hpp"
#include "heapwright/trace/event.hpp"

namespace heapwright::sim {
namespace {

template <typename T>
T take(std::optional<T>& choice, T usual) {
  return std::exchange(choice, std::nullopt).value_or(usual);
}

std::string share_text(std::string_view flag, double share) {
  if (!(share >= 0 && share <= 1)) fail("--{} must be from 0% to 100%", flag);
  return fmt::format("{:g}%", 100 * share);
}

}  // namespace

AllocatorKind Settings::allocator(AllocatorKind usual) {
  const AllocatorKind kind = take(unread_.allocator, usual);
  read_.emplace_back("allocator", kAllocatorNames[raw(kind)]);
  return kind;
}

void Settings::only_allocator(AllocatorKind kind) {
  if (allocator(kind) != kind) fail("{} takes only --allocator {}", collector_, kAllocatorNames[raw(kind)]);
}

Order Settings::order(Order usual) {
  const Order order = take(unread_.order, usual);
  read_.emplace_back("order", kOrderNames[raw(order)]);
  return order;
}

Barrier Settings::barrier(std::initializer_list<Barrier> allowed) {
  const Barrier barrier = take(unread_.barrier, *allowed.begin());
  if (std::ranges::find(allowed, barrier) == allowed.end()) {
    std::string names;
    for (const Barrier other : allowed) {
      names += fmt::format("{}{}", names.empty() ? "" : ", ", kBarrierNames[raw(other)]);
    }
    fail("{} has no {} barrier; it has {}", collector_, kBarrierNames[raw(barrier)], names);
  }
  read_.emplace_back("barrier", kBarrierNames[raw(barrier)]);
  return barrier;
}

Cycles Settings::cycles(Cycles usual) {
  const Cycles cycles = take(unread_.cycles, usual);
  read_.emplace_back("cycles", kCyclesNames[raw(cycles)]);
  return cycles;
}

std::optional<double> Settings::compact_above() {
  const std::optional<double> share = std::exchange(unread_.compact_above, std::nullopt);
  if (share) read_.emplace_back("compact-above", share_text("compact-above", *share));
  return share;
}

Bytes Settings::nursery(Bytes usual, Bytes heap_bytes) {
  if (unread_.nursery && *unread_.nursery >= heap_bytes) {
    fail("--nursery ({}) must be smaller than the heap ({})", format_bytes(*unread_.nursery),
         format_bytes(heap_bytes));
  }
  const Bytes size = take(unread_.nursery, usual);
  read_.emplace_back("nursery", std::to_string(size));
  return size;
}

std::uint32_t Settings::tenuring_age(std::uint32_t usual) {
  const std::uint32_t age = take(unread_.tenuring_age, usual);
  if (age < 1 || age > kMaxTenuringAge) fail("--tenuring-age must be from 1 to {}", kMaxTenuringAge);
  read_.emplace_back("tenuring-age", std::to_string(age));
  return age;
}

Bytes Settings::region_size(Bytes usual) {
  const Bytes size = take(unread_.region_size, usual);
  if (!std::has_single_bit(size)) fail("--region-size must be a power of two");
  read_.emplace_back("region-size", std::to_string(size));
  return size;
}

double Settings::mark_at(double usual) {
  const double share = take(unread_.mark_at, usual);
  read_.emplace_back("mark-at", share_text("mark-at", share));
  return share;
}

double Settings::mark_rate(double usual) {
  const double rate = take(unread_.mark_rate, usual);
  if (!(rate > 0)) fail("--mark-rate must be above 0");
  read_.emplace_back("mark-rate", fmt::format("{:g}", rate));
  return rate;
}

std::optional<Bytes> Settings::pool_size(Bytes heap_bytes) {
  const std::optional<Bytes> size = std::exchange(unread_.pool_size, std::nullopt);
  if (!size) return size;
  if (*size >= heap_bytes) {
    fail("--pool-size ({}) must be smaller than the heap ({})", format_bytes(*size),
         format_bytes(heap_bytes));
  }
  read_.emplace_back("pool-size", std::to_string(*size));
  return size;
}

std::optional<std::uint32_t> Settings::pools() {
  const std::optional<std::uint32_t> count = std::exchange(unread_.pools, std::nullopt);
  if (count == 0U) fail("--pools must be at least 1");
  if (count) read_.emplace_back("pools", std::to_string(*count));
  return count;
}

Policy Settings::policy() {
  const Policy policy = take(unread_.policy, Policy::kFull);
  read_.emplace_back("policy", kPolicyNames[raw(policy)]);
  collector_ += fmt::format(" --policy {}", kPolicyNames[raw(policy)]);  // It decides which flags apply.
  return policy;
}

std::uint32_t Settings::depth(std::uint32_t usual) {
  const std::uint32_t depth = take(unread_.depth, usual);
  read_.emplace_back("depth", std::to_string(depth));
  return depth;
}

Bytes Settings::large_size(Bytes usual) {
  const Bytes size = take(unread_.large_size, usual);
  read_.emplace_back("large", std::to_string(size));
  return size;
}

Bytes Settings::idle(Bytes usual) {
  const Bytes span = take(unread_.idle, usual);
  read_.emplace_back("idle", std::to_string(span));
  return span;
}

Rank Settings::rank() {
  const Rank rank = take(unread_.rank, Rank::kDrag);
  read_.emplace_back("rank", kRankNames[raw(rank)]);
  return rank;
}

Ancestors Settings::ancestors(Ancestors usual) {
  const Ancestors ancestors = take(unread_.ancestors, usual);
  read_.emplace_back("ancestors", kAncestorsNames[raw(ancestors)]);
  return ancestors;
}

std::optional<Bytes> Settings::collect_every() {
  const std::optional<Bytes> span = std::exchange(unread_.collect_every, std::nullopt);
  if (span == Bytes{0}) fail("--collect-every must be above 0");
  if (span) read_.emplace_back("collect-every", std::to_string(*span));
  return span;
}

std::vector<std::string_view> Settings::unread() const {
  std::vector<std::string_view> flags;
  const auto note = [&](const auto& choice, std::string_view flag) {
    if (choice) flags.push_back(flag);
  };
  note(unread_.allocator, "allocator");
  note(unread_.order, "order");
  note(unread_.barrier, "barrier");
  note(unread_.cycles, "cycles");
  note(unread_.compact_above, "compact-above");
  note(unread_.nursery, "nursery");
  note(unread_.tenuring_age, "tenuring-age");
  note(unread_.region_size, "region-size");
  note(unread_.mark_at, "mark-at");
  note(unread_.mark_rate, "mark-rate");
  note(unread_.pool_size, "pool-size");
  note(unread_.pools, "pools");
  note(unread_.policy, "policy");
  note(unread_.depth, "depth");
  note(unread_.large_size, "large");
  note(unread_.idle, "idle");
  note(unread_.rank, "rank");
  note(unread_.ancestors, "ancestors");
  note(unread_.collect_every, "collect-every");
  return flags;
}

Settings::List Settings::finish() const {
  if (const auto flags = unread(); !flags.empty())
    fail("--{} does not apply to {}", flags.front(), collector_);
  List sorted = read_;
  std::ranges::sort(sorted);
  return sorted;
}

Bytes watermark_bytes(const Options& options, Bytes capacity) {
  if (!options.watermark) return ~Bytes{0};
  if (!(*options.watermark > 0 && *options.watermark <= 1))
    fail("--watermark must be above 0% and at most 100%");
  return static_cast<Bytes>(*options.watermark * static_cast<double>(capacity));
}

}  // namespace heapwright::sim
