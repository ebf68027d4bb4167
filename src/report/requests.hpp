#pragma once

#include <string>

#include "heapwright/profile/requests.hpp"
#include "heapwright/report/chapter.hpp"

namespace heapwright::report {

inline constexpr double kUsualPoolShare = 0.99;

/// `share` is that of the requests which the advised pool must cover. `limit` is for holders and for sites.
std::string requests_text(const profile::Requests& requests, double share, std::size_t limit);
std::string requests_json(const profile::Requests& requests, double share);
Chapter requests_chapter(const profile::Requests& requests);

}  // namespace heapwright::report
