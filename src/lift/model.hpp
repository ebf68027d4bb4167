#pragma once

#include "heapwright/lift/cohorts.hpp"
#include "heapwright/lift/draft.hpp"

namespace heapwright::lift {

/// A program of about `size` bytes that allocates as many objects of each kind, and keeps as many of them
/// from epoch to epoch. To be smaller, it merges small cohorts and then rare classes. It may not get that
/// small.
Draft write_model(const Cohorts& cohorts, const heap::Summary& summary, const Options& options, Bytes size);

}  // namespace heapwright::lift
