#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "command.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/sweep/grid.hpp"

// What `sim`, `sweep` and `minheap` share. Whatever is declared must outlive the parsing.

namespace heapwright::cli {

/// The flags that tune a collector, with one value each.
void declare_tuning(Command& command, sweep::Config& config);
/// The same flags with lists of values. Each that is given adds an axis.
void declare_axes(Command& command, std::vector<sweep::Axis>& axes);
/// The flags that change what is counted, and never the outcome.
void declare_accounting(Command& command, sweep::Config& config);
void declare_verify(Command& command, sweep::Config& config);
void declare_resources(Command& command, sweep::Resources& resources);

/// A line for each collector, each after a line end.
std::string collectors_help();

/// "80%", "80" and "0.8" are the same.
double parse_share(std::string_view text);

/// `parse(text)`, with the flag's name in any error.
template <typename Parse>
auto parse_flag(std::string_view flag, std::string_view text, Parse parse) {
  try {
    return parse(text);
  } catch (const Error& error) {
    fail("{}: {}", flag, error.what());
  }
}

/// On standard error, after all that has been printed.
void print_caveats(const trace::Ending& ending);

}  // namespace heapwright::cli
