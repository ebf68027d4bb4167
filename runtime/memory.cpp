#include "heapwright/runtime/memory.hpp"

#include <sys/mman.h>

#include <cstring>
#include <new>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(begin, size) ((void)(begin), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(begin, size) ((void)(begin), (void)(size))
#endif

namespace heapwright::runtime {

Mapping::Mapping(std::size_t bytes) {
  void* pages =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  range_ = {address_of(pages), address_of(pages) + bytes};
}

Mapping::~Mapping() { munmap(object_at(Poisoner::cure(range_).begin), range_.size()); }

void Poisoner::spoil(Range range) const {
  // As a header this is no valid one, and as a reference no valid address.
  constexpr int kPattern = 0x5b;
  if (range.empty()) return;
  if (overwrites_) std::memset(reinterpret_cast<void*>(cure(range).begin), kPattern, range.size());
  ASAN_POISON_MEMORY_REGION(object_at(range.begin), range.size());
}

void Poisoner::allow(Range range) { ASAN_UNPOISON_MEMORY_REGION(object_at(range.begin), range.size()); }

}  // namespace heapwright::runtime
