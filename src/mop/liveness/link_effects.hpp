#pragma once

#include <boost/dynamic_bitset.hpp>
#include <vector>

#include "heapwright/mop/liveness/analysis.hpp"

namespace heapwright::mop::liveness {

/// Which links each part of a program reads and writes, and so which are dead where, whatever their holder.
class LinkEffects {
 public:
  /// The most methods times links.
  static constexpr std::uint64_t kMaxSize = 2'000'000'000;

  /// By link. One more bit stands for allocation, which is taken for a read.
  using Links = boost::dynamic_bitset<>;

  struct Effects {
    Links reads;  ///< Only by loads whose result is live.
    Links writes;
  };

  /// An `Error` if the program is too large.
  explicit LinkEffects(const Analysis& analysis);

  /// With the calls and spawns in it. The writes include those of any thread that may run beside it.
  [[nodiscard]] Effects of(Extent extent) const;
  [[nodiscard]] bool is_ever_read(Link link) const { return methods_[flow_.program.main].reads[link]; }

  /// The next two answer for the places of this method.
  void enter(std::uint32_t method);
  [[nodiscard]] bool is_read_after(Place place, Link link) const;
  [[nodiscard]] bool allocates_after(Place place) const { return is_read_after(place, allocation_); }

 private:
  void add(Place place, Effects& effects) const;
  void find_method_effects();
  void find_exits();
  /// Calls `visit` with each place, backward, and what the method reads later than it.
  template <typename Visit>
  void walk_back(std::uint32_t method, Visit&& visit) const;

  const Analysis& analysis_;
  const ControlFlow& flow_;
  Link allocation_;
  Effects none_;
  Effects parallel_;
  std::vector<Effects> methods_;
  std::vector<Links> exits_;     // By method: what its callers read after it returns.
  std::vector<Place> horizons_;  // By place: the first of its method that can still be reached.
  std::uint32_t method_ = 0;
  std::vector<Place> read_ends_;  // By link: the place after its last read in `method_`.
};

}  // namespace heapwright::mop::liveness
