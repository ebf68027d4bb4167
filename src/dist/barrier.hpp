#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace heapwright::dist {

enum Colour : std::uint8_t { kWhite = 1, kGrey = 2, kBlack = 4 };
/// A set of them.
using Colours = std::uint8_t;

enum class Action : std::uint8_t { kShade, kScan };
enum class Unit : std::uint8_t { kSlot, kObject, kCard };
enum class Invariant : std::uint8_t { kNone, kWeak, kStrong };

/// What follows from a barrier's four choices.
struct Verdict {
  Invariant invariant = Invariant::kNone;
  /// The program may hold white references that nothing protects, so each wave scans the roots again.
  bool rescans_roots = false;
  /// Why it is sound, or how it loses an object. A clause.
  std::string_view reason;

  [[nodiscard]] bool is_sound() const { return invariant != Invariant::kNone; }
};

/// A point in the design space of Velasco, Atienza, Olcoz and Catthoor.
struct Barrier {
  Colours reads = 0;   ///< The holders whose loads it watches.
  Colours writes = 0;  ///< Those whose stores it watches.
  Action action = Action::kShade;
  Unit unit = Unit::kSlot;

  [[nodiscard]] Verdict verdict() const;
  /// Such as "write:grey+white/shade/slot".
  [[nodiscard]] std::string spelling() const;
  /// That of its preset, or else its spelling.
  [[nodiscard]] std::string name() const;

  bool operator==(const Barrier&) const = default;
};

struct BarrierPreset {
  std::string_view name;
  Barrier barrier;
};

/// The first is the one that the others are compared with.
inline constexpr BarrierPreset kBarrierPresets[]{
    {"c1", {.reads = kGrey}},
    {"c2", {.writes = kBlack}},
    {"c3", {.writes = kGrey | kWhite}},
    {"c4", {.reads = kWhite, .writes = kGrey}},
    {"none", {}},
};

/// Every combination that watches something, sound or not.
std::vector<Barrier> design_space();

/// Reads presets, spellings and the groups "paper", "minimal", "all" and "unsound", with commas between.
std::vector<Barrier> parse_barriers(std::string_view list);

std::string_view name_of(Invariant invariant);

}  // namespace heapwright::dist
