#pragma once

#include <optional>
#include <string>
#include <vector>

#include "heapwright/bench/study.hpp"
#include "heapwright/emit/toolchain.hpp"

namespace heapwright::bench {

/// A runtime, as this machine has it or lacks it.
struct Installation {
  Configuration configuration;
  std::optional<emit::Toolchain> toolchain;
  std::string problem;  ///< Without a toolchain: why, and what to install.
};

/// The built-in runtimes' names, then those of the study's own.
std::vector<std::string> runtime_names(const Study& study);

/// It is an `Error` if no runtime has the name. A JVM is asked whether it takes the flags.
Installation find_installation(const Study& study, const std::string& name);

}  // namespace heapwright::bench
