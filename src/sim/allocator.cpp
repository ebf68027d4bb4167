#include "heapwright/sim/allocator.hpp"

#include "heapwright/sim/allocators/segregated.hpp"
#include "heapwright/sim/allocators/sequential_fit.hpp"

namespace heapwright::sim {

std::unique_ptr<Allocator> make_allocator(AllocatorKind kind, Address start, Bytes size) {
  if (kind == AllocatorKind::kSegregated) return std::make_unique<Segregated>(start, size);
  return std::make_unique<SequentialFit>(kind, start, size);
}

}  // namespace heapwright::sim
