#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "heapwright/model/mutator.hpp"
#include "heapwright/report/chapter.hpp"

namespace heapwright::report {

/// What `model` was asked.
struct ModelQuery {
  model::Scenario scenario;
  std::string unit = "cycles";  ///< Of costs and times: that, or "ns".
  bool has_lambda = true;       ///< False while it is the default, and the unit is not the default's.
  std::optional<model::Collector> collector;
  std::optional<double> rho;
  std::optional<model::Mutator> mutator;
};

/// Sets what a file of measured costs names, as docs/model.md describes it.
void read_model_costs(const std::filesystem::path& path, ModelQuery& query);

std::string model_text(const ModelQuery& query);
std::string model_json(const ModelQuery& query);
/// The thesis's four figures, and the same tables.
Chapter model_chapter(const ModelQuery& query);

}  // namespace heapwright::report
