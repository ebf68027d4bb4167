#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Pieces of MOP that replays and models share. They are not laid out, as the printer does that.
namespace heapwright::lift {

std::string joined(const std::vector<std::string>& items);
std::string table_text(std::string_view name, std::span<const std::int64_t> values);

/// A balanced tree of `If`s that runs `leaf(k)` when `variable` is k, from `first` up to `last`.
std::string choice_text(std::string_view variable, std::size_t first, std::size_t last,
                        const std::function<std::string(std::size_t)>& leaf);

/// A method that runs one of many statements, split up so that no compiler finds it too large.
struct Dispatcher {
  std::string name;
  std::string parameters;  ///< With `int operation` among them.
  std::string arguments;
  bool has_result = false;              ///< If so, a statement may assign it to `x`.
  std::vector<std::string> statements;  ///< The earlier are quicker to reach.

  [[nodiscard]] std::string text() const;
};

/// The parameters `rounds` and `copies`, which every lifted program has.
inline constexpr std::string_view kParameters =
    "param rounds = 1  // How many times the run is repeated.\n"
    "param copies = 1  // How many runs go on side by side, each with its own heap.\n\n";

/// `main`, which does `set_up` and then calls `run(copy)` for each copy.
std::string main_text(std::string_view set_up);

}  // namespace heapwright::lift
