#pragma once

#include <span>
#include <string>

#include "heapwright/hotspot/advice.hpp"
#include "heapwright/hotspot/real_jvm.hpp"
#include "heapwright/report/chapter.hpp"

namespace heapwright::report {

/// `measured` is empty, or has a real run for each of the advice's collectors.
std::string advice_text(const hotspot::Advice& advice, std::span<const hotspot::Measurement> measured);
std::string advice_json(const hotspot::Advice& advice, std::span<const hotspot::Measurement> measured);
Chapter advice_chapter(const hotspot::Advice& advice);

}  // namespace heapwright::report
