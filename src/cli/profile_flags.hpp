#pragma once

// What the commands that profile a trace share.

#include <filesystem>
#include <string>
#include <vector>

#include "command.hpp"
#include "heapwright/profile/profile.hpp"
#include "heapwright/profile/source_tree.hpp"
#include "input.hpp"

namespace heapwright::cli {

/// The entries of an option's value, without spaces around them. Refuses an empty one.
std::vector<std::string> parse_list(const std::string& list, char separator);

// In each of these, what is filled in must outlive the parsing.

/// --only, --exclude and --no-jdk.
void add_filter_flags(Command& command, profile::Filter& filter);
/// Those, with --resolution and --snapshots.
void add_profile_flags(Command& command, profile::Options& options);

/// --source, which takes folders parted by colons, as a class path does.
struct SourceFlag {
  void add_to(Command& command);

  std::vector<std::filesystem::path> folders;  ///< Empty if it was not given.
  profile::SourceTree tree;
};

/// Profiles a command's TRACE argument, with progress bars.
profile::Profile profile_file(const TraceArgument& trace, const profile::Options& options);

}  // namespace heapwright::cli
