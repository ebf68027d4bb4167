#pragma once

#include <string>
#include <vector>

#include "heapwright/hotspot/forecaster.hpp"

namespace heapwright::report {

/// All that `predict` says.
struct Forecast {
  hotspot::Config config;
  hotspot::Prediction prediction;
  hotspot::Spread spread;
  double mutator_ms = 0;
  Bytes total_allocation = 0;
  bool costs_calibrated = false;
  bool allocation_calibrated = false;
  std::vector<hotspot::Promoter> promoters;
  std::vector<std::string> caveats;
};

std::string prediction_text(const Forecast& forecast);
std::string prediction_json(const Forecast& forecast);
/// A row, or an entry of `predictions`, for each.
std::string predictions_text(std::span<const Forecast> forecasts);
std::string predictions_json(std::span<const Forecast> forecasts);
/// A line that names the flags which changed nothing, if there are any.
std::string unmodelled_text(std::span<const Forecast> forecasts);

/// "3.2 ms", "1.50 s".
std::string format_ms(double ms);
/// "byte[] at a.B.read (B.java:12)".
std::string promoter_name(const hotspot::Promoter& promoter);
std::string promoter_table(const std::vector<hotspot::Promoter>& promoters, Bytes promoted);

}  // namespace heapwright::report
