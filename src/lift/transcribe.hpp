#pragma once

#include <optional>

#include "heapwright/lift/origins.hpp"
#include "heapwright/lift/script.hpp"

namespace heapwright::lift {

/// The operations that replay a trace. Nothing if they are too many to hold.
std::optional<Script> transcribe(const trace::Opener& open, const Survey& survey, Types& types,
                                 Origins& origins, const Progress& progress);

}  // namespace heapwright::lift
