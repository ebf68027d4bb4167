#pragma once

#include <string>
#include <string_view>

namespace heapwright {

struct Quantity {
  double number = 0;
  std::string unit;  ///< In lower case, without blanks.
};

/// Reads a number that is not negative, with a decimal point or comma, and whatever follows it. The `Error`
/// says that `text` is not `expected`.
Quantity parse_quantity(std::string_view text, std::string_view expected);

}  // namespace heapwright
