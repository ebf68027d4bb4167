#include "heapwright/sim/tracer.hpp"

namespace heapwright::sim {

void Tracer::add_roots() {
  heap_.scan_roots([&](Object& root) { add(root); });
}

void Tracer::mark_from_roots() {
  add_roots();
  run([&](Object& object) { return heap_.mark(object); });
}

}  // namespace heapwright::sim
