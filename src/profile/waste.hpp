#pragma once

#include <array>
#include <cstdint>

#include "heapwright/base/units.hpp"

namespace heapwright::profile {

/// Bytes times bytes of the clock, which can pass 2^64.
__extension__ using Area = unsigned __int128;

/// The size that makes up `area` if it lasts for all of `clock`. This is what people are shown.
constexpr Bytes average(Area area, Bytes clock) { return clock == 0 ? 0 : static_cast<Bytes>(area / clock); }

enum class Phase : std::uint8_t { kLag, kUse, kDrag, kUnused };
inline constexpr std::array kPhases{Phase::kLag, Phase::kUse, Phase::kDrag, Phase::kUnused};

constexpr bool is_wasted(Phase phase) { return phase >= Phase::kDrag; }

/// Something for each phase of an object's life, after Röjemo and Runciman (1996).
template <typename Amount>
struct Phases {
  Amount lag{};     ///< From birth to the first use.
  Amount use{};     ///< From the first use to the last.
  Amount drag{};    ///< From the last use to death.
  Amount unused{};  ///< From birth to death, if there is no use. The literature calls it void.

  Amount& operator[](Phase phase) { return this->*member(phase); }
  const Amount& operator[](Phase phase) const { return this->*member(phase); }

  [[nodiscard]] Amount total() const { return lag + use + drag + unused; }
  /// What will never be used again. Rankings go by this.
  [[nodiscard]] Amount wasted() const { return drag + unused; }

  Phases& operator+=(const Phases& other) {
    lag += other.lag;
    use += other.use;
    drag += other.drag;
    unused += other.unused;
    return *this;
  }
  bool operator==(const Phases&) const = default;

 private:
  static constexpr auto member(Phase phase) {
    constexpr std::array kMembers{&Phases::lag, &Phases::use, &Phases::drag, &Phases::unused};
    return kMembers[static_cast<std::size_t>(phase)];
  }
};

using Waste = Phases<Area>;

}  // namespace heapwright::profile
