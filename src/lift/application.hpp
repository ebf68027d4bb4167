#pragma once

#include "heapwright/trace/source.hpp"

namespace heapwright::lift {

/// A trace without the objects that were made while no application code was running, such as those of a JVM's
/// start-up. The rest keep their lifetimes: where such an object held one, a root of the runtime does. An
/// `Error` if nothing is left.
trace::Opener keep_application(trace::Opener open);

}  // namespace heapwright::lift
