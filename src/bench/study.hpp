#pragma once

// A study as its author states it, in a file or in flags. `prepare` turns it into cells.

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "heapwright/bench/plan.hpp"

namespace heapwright::bench {

/// A value for a `param`: a number, or a multiple of the program's own.
struct Level {
  std::int64_t value = 0;
  double multiple = 0;

  /// Reads "1000" or "1.5x".
  static Level parse(std::string_view text);
  [[nodiscard]] std::string label() const;
};

/// Every combination of these is a cell.
struct Grid {
  std::vector<std::string> workloads;  ///< None for all.
  std::vector<std::string> runtimes;   ///< None for all that are installed.
  std::vector<Level> sizes{{.multiple = 1}};
  std::vector<Level> threads{{.multiple = 1}};
  std::vector<Size> heaps{{.multiple = 1}, {.multiple = 2}, {.multiple = 3}};
  std::vector<bool> compressed_references{true};
  std::vector<bool> escape_analysis{false};
};

struct Study {
  std::string title;
  Method method;
  double scale = 1;              ///< Of every workload's `size`.
  std::string jdk;               ///< For the Java runtimes that name none.
  std::vector<std::string> set;  ///< NAME=VALUE, for each workload that has the `param`.
  bool skip_missing = false;
  std::vector<Workload> workloads;
  std::vector<Configuration> runtimes;  ///< The user's own.
  std::vector<Grid> grids{Grid()};
  std::vector<Claim> claims;
};

/// What both a study file and a flag can set.
struct Setting {
  std::string_view key;
  std::string_view flag;
  std::string_view placeholder;
  std::string_view help;
  /// One of these is set. A list's items are parted by commas.
  void (*of_study)(Study&, const std::string& text);
  void (*of_grid)(Grid&, const std::string& text);
};

std::span<const Setting> settings();

/// Reads "on" or "off", "true" or "false".
bool parse_switch(std::string_view text);

/// Adds what a TOML file says to `study`. docs/bench.md describes the file.
void read_study_file(const std::filesystem::path& path, Study& study);

}  // namespace heapwright::bench
