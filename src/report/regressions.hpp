#pragma once

#include <optional>
#include <string>

#include "heapwright/profile/budget.hpp"

// What `diff` and `check` print.

namespace heapwright::report {

/// The totals of both runs, and at most `site_limit` of the sites that changed.
std::string diff_text(const profile::Footprint& before, const profile::Footprint& after,
                      std::size_t site_limit);
std::string diff_json(const profile::Footprint& before, const profile::Footprint& after);

struct Checked {
  const profile::Verdict& verdict;
  const profile::Footprint& run;
  const std::optional<profile::Footprint>& baseline;
  const profile::Profile& profile;  ///< The one that the verdict's findings are of.
};

/// Each budget, and for those that are exceeded the sites that account for most.
std::string check_text(const Checked& checked);
std::string check_json(const Checked& checked);

/// "--only a,b --no-jdk". Empty if all objects count.
std::string filter_flags(const profile::Filter& filter);

}  // namespace heapwright::report
