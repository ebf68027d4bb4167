#include "heapwright/report/table.hpp"

#include <algorithm>
#include <utility>

#include "heapwright/base/text.hpp"

namespace heapwright::report {
namespace {

std::size_t width_of(const std::string& cell) {
  const auto starts_letter = [](char byte) { return (byte & 0xc0) != 0x80; };
  return static_cast<std::size_t>(std::ranges::count_if(cell, starts_letter));
}

}  // namespace

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)) {
  if (std::ranges::all_of(columns_, [](const Column& column) { return column.heading.empty(); })) return;
  auto& headings = rows_.emplace_back();
  for (const Column& column : columns_) headings.push_back(column.heading);
}

void Table::add(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = printable(cell);
  rows_.push_back(std::move(cells));
}

std::string Table::text() const {
  std::vector<std::size_t> widths(columns_.size());
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], width_of(row.at(i)));
  }
  std::string text;
  for (const auto& row : rows_) {
    std::size_t gap = 0;  // Written only before more text, so that no line ends in spaces.
    for (std::size_t i = 0; i < widths.size(); ++i) {
      const std::size_t padding = widths[i] - width_of(row[i]);
      const bool right = columns_[i].align == Align::kRight;
      if (right) gap += padding;
      if (!row[i].empty()) text.append(std::exchange(gap, 0), ' ').append(row[i]);
      gap += (right ? 0 : padding) + 2;
    }
    text += '\n';
  }
  return text;
}

}  // namespace heapwright::report
