#pragma once

#include <optional>
#include <string>
#include <vector>

#include "command.hpp"
#include "heapwright/hotspot/advice.hpp"

namespace heapwright::cli {

/// What predictions rest on, besides the trace. Files are read as their options are parsed.
class ForecastFlags {
 public:
  void add_costs(Command& command);
  void add_all(Command& command);

  [[nodiscard]] hotspot::Forecaster::Basis basis(const trace::Header& header) const;

 private:
  hotspot::Costs costs_ = hotspot::default_costs();
  std::optional<unsigned> jdk_;
  std::optional<double> run_ms_;
  std::vector<std::string> logs_;
};

void add_goals(Command& command, hotspot::Goals& goals);

}  // namespace heapwright::cli
