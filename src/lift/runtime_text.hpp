#pragma once

#include <cstdint>
#include <string>

// The methods that every replay has, whatever it replays.
namespace heapwright::lift {

/// Numbered static places. Each copy of the run has its own, which a thread finds from `me`:
/// (round × copies + copy) × threads + its own number.
struct Bank {
  std::string name;  ///< Of the class that has them.
  std::uint32_t size = 0;
  /// Further places, after those, that are needed only if there are copies.
  std::uint32_t size_for_copies = 0;
  std::uint32_t threads = 1;

  [[nodiscard]] std::string declaration() const;
  [[nodiscard]] std::string set_up() const;
  /// `void NAME(int me, int slot, Object x)`.
  [[nodiscard]] std::string setter(const std::string& method) const;
  /// `Object NAME(int me, int slot)`.
  [[nodiscard]] std::string getter(const std::string& method, bool clears) const;
};

/// How `play` reads an entry of the table `steps`: as digits, from the lowest, in these bases.
struct StepFormat {
  static constexpr std::int64_t kTargets = 32;  ///< The local for the result, plus one.
  static constexpr std::int64_t kArities = 16;  ///< How many integers follow in `script`.
  static constexpr std::int64_t kOperands =
      64;  ///< Twice a local, plus two if it is then cleared and else one.

  /// The first digit. 0 returns the first operand, those below `calls` are for `apply`, and the rest play
  /// `script` from that much further on.
  std::int64_t operations = 1;
  std::int64_t calls = 1;
  std::uint32_t locals = 0;
  std::uint32_t most_operands = 0;
  std::size_t longest = 0;
};

/// `play`, which does what a stretch of `script` says, to objects in its locals.
std::string player_text(const StepFormat& format);

}  // namespace heapwright::lift
