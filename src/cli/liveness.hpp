#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "heapwright/report/liveness.hpp"
#include "heapwright/sim/result.hpp"
#include "input.hpp"

// What the commands about liveness share. Here the profiler meets the simulator.

namespace heapwright::cli {

/// For `Tuning::knowledge`. It warns where the analysis fell back.
std::shared_ptr<const sim::Knowledge> knowledge_for(const TraceArgument& trace, const trace::Opener& open,
                                                    const std::vector<std::string>& collectors);

/// These print on standard error.
void print_fallbacks(const std::vector<std::string>& warnings);
void print_cut_short(const sim::Result& result);

/// The drag and void that `profile` finds for each allocation of the program, as average bytes.
std::vector<Bytes> profiled_drag(const trace::Opener& open, const heap::Summary& summary,
                                 const sim::AnalyzedProgram& program, const Progress& progress);

struct StudyPlan {
  bool policies = true;  ///< Whether to compare them, if the trace is a MOP program.
  std::optional<Bytes> period;
};

report::LivenessStudy study_liveness(const trace::Opener& open, const heap::Summary& summary,
                                     const StudyPlan& plan, const Progress& progress);

}  // namespace heapwright::cli
