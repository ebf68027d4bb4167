#pragma once

// What else the commands' own declarations give, so that none of it can fall behind `--help`.

#include <span>
#include <string>

#include "command.hpp"

namespace heapwright::cli {

/// heapwright(1), in roff.
std::string man_page(const CLI::App& program);

/// The commands or flags that the last of `words` may be the start of: a line for each, with a tab before its
/// help. Nothing where a file or a value is due.
std::string completions(const CLI::App& program, std::span<char* const> words);

/// Names the first of the words left over that looks like a flag, and the flag that it may be a slip for.
/// Empty if there is none.
std::string unknown_flag(const CLI::App& command);

}  // namespace heapwright::cli
