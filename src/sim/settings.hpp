#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "heapwright/sim/options.hpp"

namespace heapwright::sim {

/// Hands a new collector its tuning. Each call gives the user's choice, or else `usual`, and notes it. So a
/// result can state what was used, and a choice that the collector never asked for can be refused.
class Settings {
 public:
  using List = std::vector<std::pair<std::string, std::string>>;

  Settings(std::string_view collector, const Tuning& tuning) : collector_(collector), unread_(tuning) {}

  AllocatorKind allocator(AllocatorKind usual);
  /// For a collector whose design leaves no choice.
  void only_allocator(AllocatorKind kind);
  Order order(Order usual = Order::kBreadthFirst);
  /// The first of those `allowed` is the usual one.
  Barrier barrier(std::initializer_list<Barrier> allowed);
  Cycles cycles(Cycles usual);
  std::optional<double> compact_above();
  /// The user's choice must be smaller than the heap.
  Bytes nursery(Bytes usual, Bytes heap_bytes);
  std::uint32_t tenuring_age(std::uint32_t usual);
  Bytes region_size(Bytes usual);
  double mark_at(double usual);
  double mark_rate(double usual);
  /// The user's choice must be smaller than the heap.
  std::optional<Bytes> pool_size(Bytes heap_bytes);
  std::optional<std::uint32_t> pools();
  Policy policy();
  std::uint32_t depth(std::uint32_t usual);
  Bytes large_size(Bytes usual);
  Bytes idle(Bytes usual);
  Rank rank();
  Ancestors ancestors(Ancestors usual);
  std::optional<Bytes> collect_every();
  [[nodiscard]] const std::shared_ptr<const Knowledge>& knowledge() const { return unread_.knowledge; }

  /// The flags that the user chose, and that the collector has not asked for.
  [[nodiscard]] std::vector<std::string_view> unread() const;
  /// What was read, by flag. Throws an `Error` if the user chose anything else.
  [[nodiscard]] List finish() const;

 private:
  std::string collector_;
  Tuning unread_;
  List read_;
};

inline constexpr std::uint32_t kMaxTenuringAge = 15;

/// The bytes in use past which `Options::watermark` calls for a collection. Refuses a share out of range.
Bytes watermark_bytes(const Options& options, Bytes capacity);

}  // namespace heapwright::sim
