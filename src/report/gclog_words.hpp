#pragma once

// The tables and sentences about a GC log, which the terminal and the page share.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "heapwright/report/gclog.hpp"

namespace heapwright::report {

/// Its first column holds names, and the others figures.
struct LogTable {
  std::vector<std::string> headings;
  std::vector<std::vector<std::string>> rows;
};

/// A figure of the prediction beside the same figure of the log.
struct Compared {
  enum class Unit : std::uint8_t { kCount, kBytes, kMilliseconds };

  std::string_view key;
  std::string_view label;
  Unit unit = Unit::kCount;
  std::optional<double> predicted;
  std::optional<double> logged;
};

/// "0.012 ms", "12.5 ms", "14.3 s", "3 min 20 s", "2 h 5 min".
std::string format_span(double ms);
/// "98.52%".
std::string format_throughput(double share);

/// Labels and values.
std::vector<std::pair<std::string, std::string>> log_facts(const GcLog& log);
/// Those that have rows, of at most 20 each.
std::vector<LogTable> log_tables(const GcLog& log);
/// What deserves attention, a sentence or two each.
std::vector<std::string> log_findings(const GcLog& log);
/// What limits the figures.
std::vector<std::string> log_caveats(const GcLog& log);
std::string log_summary(const GcLog& log);

// These need a prediction.
std::vector<Compared> compare_prediction(const GcLog& log);
LogTable prediction_table(const GcLog& log);
std::vector<std::string> prediction_caveats(const GcLog& log);

}  // namespace heapwright::report
