#pragma once

#include <filesystem>
#include <string>

#include "heapwright/profile/profile.hpp"
#include "heapwright/profile/source_tree.hpp"

namespace heapwright::report {

/// A profile's findings as a SARIF 2.1.0 log. Files under the current folder get relative addresses. Every
/// result has a file, as code scanning services demand: `trace`, if nothing better is known.
std::string sarif_log(const profile::Profile& profile, const profile::SourceTree& sources,
                      const std::filesystem::path& trace);

}  // namespace heapwright::report
