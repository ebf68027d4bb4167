#include "heapwright/dist/barrier.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>

#include "heapwright/base/error.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/trace/event.hpp"

namespace heapwright::dist {
namespace {

constexpr Colours kEveryColour = kWhite | kGrey | kBlack;
constexpr std::array<std::pair<std::string_view, Colour>, 3> kColourNames{
    {{"black", kBlack}, {"grey", kGrey}, {"white", kWhite}}};
constexpr std::array<std::string_view, 2> kActionNames{"shade", "scan"};
constexpr std::array<std::string_view, 3> kUnitNames{"slot", "object", "card"};

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.push_back(text.substr(0, end));
  }
  return parts;
}

std::string spell(std::string_view access, Colours colours) {
  std::string text;
  for (const auto& [name, colour] : kColourNames) {
    if ((colours & colour) != 0) text += fmt::format("{}{}", text.empty() ? ':' : '+', name);
  }
  return text.empty() ? text : fmt::format("{}{}/", access, text);
}

Colours parse_colours(std::string_view list) {
  Colours colours = 0;
  for (const std::string_view word : split(list, '+')) {
    const auto found = std::ranges::find(kColourNames, word == "gray" ? "grey" : word,
                                         &decltype(kColourNames)::value_type::first);
    if (found == kColourNames.end()) fail("'{}' is not white, grey or black", printable(word));
    colours |= found->second;
  }
  return colours;
}

std::optional<Barrier> find_preset(std::string_view name) {
  for (const BarrierPreset& preset : kBarrierPresets) {
    if (preset.name == name) return preset.barrier;
  }
  return std::nullopt;
}

Barrier parse_barrier(std::string_view text) {
  Barrier barrier;
  std::optional<Action> action;
  std::optional<Unit> unit;
  for (const std::string_view word : split(text, '/')) {
    const auto named_action = std::ranges::find(kActionNames, word);
    const auto named_unit = std::ranges::find(kUnitNames, word);
    if (const auto preset = find_preset(word); preset && word.data() == text.data()) {
      barrier = *preset;
    } else if (word.starts_with("read:")) {
      barrier.reads |= parse_colours(word.substr(5));
    } else if (word.starts_with("write:")) {
      barrier.writes |= parse_colours(word.substr(6));
    } else if (named_action != kActionNames.end()) {
      if (action) fail("'{}' has two actions", printable(text));
      action = barrier.action = static_cast<Action>(named_action - kActionNames.begin());
    } else if (named_unit != kUnitNames.end()) {
      if (unit) fail("'{}' has two units to remember", printable(text));
      unit = barrier.unit = static_cast<Unit>(named_unit - kUnitNames.begin());
    } else {
      std::string presets;
      for (const BarrierPreset& each : kBarrierPresets) presets += fmt::format("{}, ", each.name);
      fail("'{}' is not a barrier: use {}paper, minimal, all, unsound, or such as write:grey+white/scan/card",
           printable(word), presets);
    }
  }
  if ((barrier.reads | barrier.writes) == 0 && (action || unit))
    fail("'{}' watches nothing: add such as read:grey or write:black", printable(text));
  return barrier;
}

/// Sound, and no longer if it watched any one colour less.
bool is_minimal(const Barrier& barrier) {
  for (Colours Barrier::*watched : {&Barrier::reads, &Barrier::writes}) {
    for (const auto& [name, colour] : kColourNames) {
      Barrier less = barrier;
      less.*watched &= ~colour;
      if (less != barrier && less.verdict().is_sound()) return false;
    }
  }
  return barrier.verdict().is_sound();
}

std::vector<Barrier> parse_group(std::string_view word) {
  std::vector<Barrier> group = design_space();
  if (word == "paper") return parse_barriers("c1,c2,c3,c4");
  if (word == "minimal") {
    std::erase_if(group, [](const Barrier& barrier) { return !is_minimal(barrier); });
  } else if (word == "all" || word == "unsound") {
    std::erase_if(group,
                  [&](const Barrier& barrier) { return barrier.verdict().is_sound() != (word == "all"); });
  } else {
    return {parse_barrier(word)};
  }
  std::ranges::stable_sort(group, {}, [](const Barrier& barrier) {
    return std::ranges::find(kBarrierPresets, barrier, &BarrierPreset::barrier);
  });
  return group;
}

}  // namespace

Verdict Barrier::verdict() const {
  // To shade an object or a card is to look at it later, when the reference at stake may be gone from it.
  const bool acts_in_time = action == Action::kScan || unit == Unit::kSlot;
  const bool guards_grey = (writes & kGrey) != 0;
  std::string_view protection;
  if (guards_grey && (reads & kWhite) != 0)
    protection = "a grey object refers to each white one that the program holds";
  if (guards_grey && (writes & kWhite) != 0) protection = "all that was reachable at the flip is marked";
  if ((reads & kGrey) != 0) protection = "the program never holds a white reference";

  if (!protection.empty() && acts_in_time)
    return {(reads & kGrey) != 0 ? Invariant::kStrong : Invariant::kWeak, false, protection};
  if ((writes & kBlack) != 0)
    return {Invariant::kStrong, true, "no white reference goes unseen into a black object"};
  if (!protection.empty()) {
    return {.reason =
                "it remembers only where a white reference was, and the program can move that reference "
                "to a black object before the collector looks there"};
  }
  if (guards_grey) {
    return {.reason =
                "the program can follow a grey object to a white one, and move a reference unseen from "
                "there to a black object"};
  }
  return {.reason = "the program can move a white reference unseen from a grey object to a black one"};
}

std::string Barrier::spelling() const {
  if ((reads | writes) == 0) return "none";
  return fmt::format("{}{}{}/{}", spell("read", reads), spell("write", writes), kActionNames.at(raw(action)),
                     kUnitNames.at(raw(unit)));
}

std::string Barrier::name() const {
  const auto* preset = std::ranges::find(kBarrierPresets, *this, &BarrierPreset::barrier);
  return preset == std::end(kBarrierPresets) ? spelling() : std::string(preset->name);
}

std::vector<Barrier> design_space() {
  std::vector<Barrier> all;
  for (Colours reads = 0; reads <= kEveryColour; ++reads) {
    for (Colours writes = reads == 0 ? 1 : 0; writes <= kEveryColour; ++writes) {
      for (const Action action : {Action::kShade, Action::kScan}) {
        for (const Unit unit : {Unit::kSlot, Unit::kObject, Unit::kCard})
          all.push_back({reads, writes, action, unit});
      }
    }
  }
  return all;
}

std::vector<Barrier> parse_barriers(std::string_view list) {
  std::string plain;
  for (const unsigned char letter : list) {
    if (std::isspace(letter) == 0) plain += static_cast<char>(std::tolower(letter));
  }
  std::vector<Barrier> barriers;
  for (const std::string_view word : split(plain, ',')) {
    for (const Barrier& barrier : parse_group(word)) {
      if (std::ranges::find(barriers, barrier) == barriers.end()) barriers.push_back(barrier);
    }
  }
  return barriers;
}

std::string_view name_of(Invariant invariant) {
  constexpr std::array<std::string_view, 3> kNames{"none", "weak", "strong"};
  return kNames.at(raw(invariant));
}

}  // namespace heapwright::dist
