#pragma once

#include <string>
#include <string_view>

#include "heapwright/profile/profile.hpp"

// How a profile reads, for every output. Names are made `printable`, and long ones are shortened.

namespace heapwright::report {

/// "never-used", "allocated-too-early", "held-too-long" or "leak".
std::string_view finding_id(profile::FindingKind kind);
/// "Never used", "Allocated too early", "Held too long" or "Growing without bound".
std::string_view finding_title(profile::FindingKind kind);
/// What is wrong and what fixing it would save, in a few sentences.
std::string finding_text(const profile::Finding& finding, const profile::Profile& profile);
/// What to do about it, in a sentence.
std::string finding_advice(const profile::Finding& finding);

/// The line to show for a site: the application's, if there is one.
const trace::Frame& line_of(const profile::SiteProfile& site);
/// "Cache.entries → HashMap.table[] → Node.value".
std::string chain_text(const profile::Chain& chain);

}  // namespace heapwright::report
