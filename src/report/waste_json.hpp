#pragma once

#include <string>

#include "heapwright/profile/profile.hpp"
#include "heapwright/profile/source_tree.hpp"
#include "heapwright/report/chapter.hpp"

namespace heapwright::report {

std::string profile_json(const profile::Profile& profile);
std::string heap_view_json(const profile::HeapView& view, const trace::Ending& ending = {});

/// Its data is declared in web/waste/types.d.ts.
Chapter waste_chapter(const profile::Profile& profile, const profile::SourceTree& sources);

}  // namespace heapwright::report
