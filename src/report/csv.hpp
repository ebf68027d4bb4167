#pragma once

#include <string>
#include <string_view>

#include "heapwright/base/text.hpp"

namespace heapwright::report {

/// A name as a cell. A spreadsheet would run a cell that begins as a formula does.
inline std::string csv_cell(std::string_view name) {
  const std::string text = printable(to_utf8(name));
  std::string cell = text.find_first_of("=+-@") == 0 ? "\"'" : "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

}  // namespace heapwright::report
