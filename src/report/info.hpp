#pragma once

#include <string>

#include "heapwright/heap/summary.hpp"

namespace heapwright::report {

/// A trace's facts and its `class_limit` largest classes, for people.
std::string info_text(const heap::Summary& summary, std::size_t class_limit);

/// The same with every class, for scripts.
std::string info_json(const heap::Summary& summary);

}  // namespace heapwright::report
