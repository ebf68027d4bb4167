#pragma once

#include <string>
#include <string_view>

#include "heapwright/profile/profile.hpp"

// How a profile reads, for every output. Names are made `printable`, and long ones are shortened.

namespace heapwright::report {

inline constexpr std::size_t kMaxNameShown = 200;

/// "never-used", "allocated-too-early", "held-too-long" or "leak".
std::string_view finding_id(profile::FindingKind kind);
/// "Never used", "Allocated too early", "Held too long" or "Growing without bound".
std::string_view finding_title(profile::FindingKind kind);
/// What is wrong, in a sentence.
std::string finding_problem(const profile::Finding& finding, const profile::Profile& profile);
/// What fixing it would save, in another.
std::string finding_saving(const profile::Finding& finding, const profile::Profile& profile);
/// Both of those.
std::string finding_text(const profile::Finding& finding, const profile::Profile& profile);
/// What to do about it, in a sentence.
std::string finding_advice(const profile::Finding& finding);

/// The line to show for a site: the application's, if there is one.
const trace::Frame& line_of(const profile::SiteProfile& site);
/// "Cache.entries → HashMap.table[] → Node.value".
std::string chain_text(const profile::Chain& chain);
/// "Cache.entries and Index.byName".
std::string holders_text(const std::vector<std::string>& references);
/// "a.b.C.name (C.java:12)".
std::string frame_text(const trace::Frame& frame);
/// "byte[] objects from a.b.C.name (C.java:12)".
std::string objects_text(const std::string& class_name, const trace::Frame& line);
/// What keeps a group of the dominator tree. It is not yet `printable`.
std::string reference_text(const profile::HeapView::Group& group);

}  // namespace heapwright::report
