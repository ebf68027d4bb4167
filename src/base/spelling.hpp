#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heapwright {

/// ". Did you mean 'name'?" for the one of `names` that `typed` is most likely a slip for, or else nothing.
std::string suggestion(std::string_view typed, const std::vector<std::string_view>& names);

/// "there is no collector 'x'; there are a, b", with a suggestion. `kind` is "collector".
std::string no_such(std::string_view kind, std::string_view typed,
                    const std::vector<std::string_view>& names);

/// The index of the one of `names` that was typed, in any letter case. Otherwise an `Error` lists them.
std::size_t parse_choice(std::string_view typed, std::span<const std::string_view> names);

}  // namespace heapwright
