#pragma once

#include <memory>

#include "heapwright/sim/listener.hpp"

namespace heapwright::sim {

/// A listener that keeps its own copy of the heap from the events alone, and throws a `Violation` if
///
/// - an object is freed while reachable, or is freed or moved between allocations;
/// - an object overlaps another, or lies outside the heap;
/// - a complete collection leaves garbage, or any collection miscounts what it left;
/// - the trace's deaths disagree with what is reachable.
///
/// If the collector `frees_reachable` objects, it is instead a violation for the program to touch one.
///
/// It must be the first listener.
std::unique_ptr<Listener> make_oracle(bool frees_reachable = false);

}  // namespace heapwright::sim
