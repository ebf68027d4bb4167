#pragma once

// Which JVMs can be recorded, and under which flags.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heapwright::record {

/// What the recorder needs on a JVM's command line, besides the agent.
std::vector<std::string> required_flags();

// Each gives the cause for a refusal, if there is one.
std::optional<std::string> unsupported_jvm(std::string_view name, std::string_view specification_version);
/// `arguments` are the JVM's options from all sources, in the order in which they take effect.
std::optional<std::string> unsupported_flag(std::span<const std::string> arguments);

/// Those of `arguments` that shape the heap or the collector.
std::string users_flags(std::span<const std::string> arguments);

}  // namespace heapwright::record
