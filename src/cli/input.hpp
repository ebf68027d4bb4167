#pragma once

#include <filesystem>

#include "command.hpp"
#include "heapwright/mop/program.hpp"
#include "heapwright/trace/source.hpp"

namespace heapwright::cli {

/// How a MOP program is run. It must outlive the parsing.
struct MopFlags {
  /// --set.
  void add_settings_to(Command& command);
  /// That, and --seed. A command that uses the seed for more than the schedule says so in `seed_help`.
  void add_to(Command& command,
              const std::string& seed_help = "Choose how the threads of a MOP program interleave");
  /// With its params set.
  [[nodiscard]] mop::Program load(const std::filesystem::path& path) const;

  std::vector<std::string> settings;
  std::uint64_t seed = 1;
};

/// A command's TRACE argument, in any format.
struct TraceArgument {
  /// TRACE, --set and --seed. It must outlive the parsing.
  void add_to(Command& command);

  std::string path;
  MopFlags mop;
};

/// The sources that it opens have lifetimes, so a trace that comes without them, as text does, is read and
/// checked here. A pipe must hold a native trace, and gives one pass.
trace::Opener open_trace(const TraceArgument& trace);

/// Whether `open_trace` would interpret it.
bool is_mop_program(const std::filesystem::path& path);
/// Refuses a name that no command would read as a program.
void check_program_name(const std::string& output);
/// Whether `open_trace` would read it as GarCoSim's text.
bool is_text_trace(const std::filesystem::path& path);

}  // namespace heapwright::cli
