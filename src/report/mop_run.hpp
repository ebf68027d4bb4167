#pragma once

#include <string>

#include "heapwright/emit/census.hpp"

namespace heapwright::report {

/// What `mop run` found.
struct MopRun {
  struct Comparison {
    mop::Census expected;
    emit::RuntimeCensus found;
    std::vector<std::string> differences;
  };

  std::string runtime;
  emit::Build build;
  emit::Outcome outcome;
  std::optional<Comparison> census;
};

std::string mop_run_text(const MopRun& run);
std::string mop_run_json(const mop::Program& program, const MopRun& run);

}  // namespace heapwright::report
