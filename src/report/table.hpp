#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace heapwright::report {

enum class Align : std::uint8_t { kLeft, kRight };

struct Column {
  std::string heading;
  Align align = Align::kRight;
};

/// Aligned text for a terminal. Cells may hold names from users' programs: they are made `printable`.
class Table {
 public:
  /// If every heading is empty, there is no line of headings.
  explicit Table(std::vector<Column> columns);
  /// Two columns without headings, for a label and its value.
  static Table of_facts() { return Table({{"", Align::kLeft}, {"", Align::kLeft}}); }

  /// One cell for each column.
  void add(std::vector<std::string> cells);
  [[nodiscard]] std::string text() const;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace heapwright::report
