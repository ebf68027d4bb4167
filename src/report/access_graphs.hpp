#pragma once

#include <optional>
#include <string>

#include "heapwright/mop/liveness/access_graph.hpp"
#include "heapwright/mop/liveness/nullify.hpp"

// What `mop liveness` and `mop nullify` print.

namespace heapwright::report {

std::string analysis_text(const mop::liveness::Analysis& analysis);
std::string analysis_json(const mop::liveness::Analysis& analysis,
                          const std::optional<mop::liveness::LineGraphs>& graphs);
std::string graphs_text(const mop::liveness::LineGraphs& graphs);
std::string graphs_dot(const mop::liveness::LineGraphs& graphs);

std::string nullified_text(const mop::liveness::Nullified& nullified);
std::string nullified_json(const mop::liveness::Nullified& nullified);

}  // namespace heapwright::report
