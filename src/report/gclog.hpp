#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "heapwright/gclog/figures.hpp"
#include "heapwright/report/chapter.hpp"

namespace heapwright::report {

/// What `predict --json` printed.
struct SavedPrediction {
  struct Collection {
    Bytes clock = 0;
    gclog::Change used;
  };

  std::string collector;
  std::string outcome;
  std::string flags;
  std::uint64_t minor_collections = 0;
  std::uint64_t full_collections = 0;
  std::optional<Bytes> heap;
  std::optional<Bytes> allocated;
  std::optional<Bytes> promoted;
  std::optional<double> pause_total_ms;
  std::optional<double> pause_max_ms;
  std::vector<Collection> collections;
};

/// Throws an `Error` if the file holds anything else.
SavedPrediction read_prediction(const std::filesystem::path& path);

/// All that is shown of some logs.
struct GcLog {
  GcLog(std::vector<gclog::Run> all, std::optional<SavedPrediction> predicted);

  std::vector<gclog::Run> runs;
  gclog::Figures figures;
  std::optional<SavedPrediction> prediction;
  /// The run that stands beside the prediction: the last of its collector, or else the last.
  std::size_t compared = 0;
  bool of_recording = false;  ///< The JVM wrote it while it was being recorded.
};

std::string gclog_text(const GcLog& log);
std::string gclog_json(const GcLog& log);
/// A row for each pause.
void write_pauses_csv(const GcLog& log, const std::function<void(std::string_view)>& write);
Chapter gclog_chapter(const GcLog& log);

}  // namespace heapwright::report
