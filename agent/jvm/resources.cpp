#include "jvm/resources.hpp"

#include <dlfcn.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <new>
#include <string_view>

namespace heapwright::agent::resources {
namespace {

/// The agent shares the JVM's `malloc`, so it counts what it has taken.
constinit std::atomic<Bytes> own_allocations;

template <typename T>
T read_at(const void* address) {
  T value{};
  std::memcpy(&value, address, sizeof value);
  return value;
}

/// The launcher loads the JVM's library with RTLD_GLOBAL.
template <typename T>
T exported(const char* name) {
  const void* address = dlsym(RTLD_DEFAULT, name);
  return address == nullptr ? T{} : read_at<T>(address);
}

/// A column of the table in which HotSpot describes its own fields to debuggers. Zero if it has no such
/// field.
template <typename T>
T vm_field(std::string_view type, std::string_view field, const char* column) {
  const auto cell = [](const char* row, const char* name) { return row + exported<std::uint64_t>(name); };
  const auto stride = exported<std::uint64_t>("gHotSpotVMStructEntryArrayStride");
  for (const auto* row = exported<const char*>("gHotSpotVMStructs"); row != nullptr; row += stride) {
    const auto* owner = read_at<const char*>(cell(row, "gHotSpotVMStructEntryTypeNameOffset"));
    if (owner == nullptr) break;
    if (owner == type && read_at<const char*>(cell(row, "gHotSpotVMStructEntryFieldNameOffset")) == field) {
      return read_at<T>(cell(row, column));
    }
  }
  return {};
}

/// HotSpot's `MemRegion`.
struct Region {
  std::uintptr_t start = 0;
  std::size_t words = 0;
};

Region java_heap() {
  const auto* heap =
      vm_field<const char* const*>("Universe", "_collectedHeap", "gHotSpotVMStructEntryAddressOffset");
  const auto offset =
      vm_field<std::uint64_t>("CollectedHeap", "_reserved", "gHotSpotVMStructEntryOffsetOffset");
  return heap == nullptr || offset == 0 ? Region() : read_at<Region>(*heap + offset);
}

/// The least limit of a control group and its ancestors. A container sees its own group as the root.
Bytes group_limit(const std::filesystem::path& root, std::filesystem::path group, const char* file) {
  Bytes least = ~Bytes{0};
  for (group = group.relative_path();; group = group.parent_path()) {
    if (Bytes limit = 0; std::ifstream(root / group / file) >> limit) least = std::min(least, limit);
    if (group.empty()) return least;
  }
}

}  // namespace

int processors() {
  const auto count = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "JVM_ActiveProcessorCount"));
  return count == nullptr ? 0 : count();
}

Bytes memory(std::span<const std::string> arguments) {
  Bytes bytes = static_cast<Bytes>(sysconf(_SC_PHYS_PAGES)) * static_cast<Bytes>(sysconf(_SC_PAGESIZE));
  if (std::ranges::count(arguments, "-XX:-UseContainerSupport") > 0) return bytes;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::string group = line.substr(line.find(':', line.find(':') + 1) + 1);
    if (line.starts_with("0::")) {
      bytes = std::min(bytes, group_limit("/sys/fs/cgroup", group, "memory.max"));
    } else if (line.find(":memory:") != std::string::npos) {
      bytes = std::min(bytes, group_limit("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
    }
  }
  return bytes;
}

void* map_own(std::size_t size) {
  void* memory =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, size, MADV_DONTDUMP);  // The kernel then lists it apart, with the flag "dd".
  return memory;
}

Bytes non_heap() {
  static const Region heap = java_heap();
  const std::uintptr_t heap_end = heap.start + heap.words * sizeof(void*);
  std::ifstream mappings("/proc/self/smaps");
  Bytes total = 0;
  Bytes resident = 0;
  bool in_heap = false;
  bool is_own = false;
  bool saw_heap = false;
  for (std::string line; std::getline(mappings, line);) {
    if (line.starts_with("Rss:")) {
      resident = std::strtoull(line.c_str() + std::strlen("Rss:"), nullptr, 10) * kKiB;
    } else if (line.starts_with("VmFlags:")) {  // A mapping's last line.
      if (!in_heap && !is_own && line.find(" dd") == std::string::npos) total += resident;
    } else if (line.find('-') < line.find(' ')) {
      char* dash = nullptr;
      const std::uintptr_t start = std::strtoull(line.c_str(), &dash, 16);
      const std::uintptr_t end = std::strtoull(dash + 1, nullptr, 16);
      // ZGC has no single range, but maps a file of this name.
      in_heap = (start < heap_end && end > heap.start) || line.find("memfd:java_heap") != std::string::npos;
      is_own = line.ends_with("/libheapwright_agent.so");
      saw_heap = saw_heap || in_heap;
    }
  }
  return saw_heap ? total - std::min(total, own_allocations.load()) : 0;
}

}  // namespace heapwright::agent::resources

// exports.map keeps these to the agent.

void* operator new(std::size_t size) {
  void* memory = std::malloc(size);  // NOLINT(*-no-malloc)
  if (memory == nullptr) throw std::bad_alloc();
  heapwright::agent::resources::own_allocations += malloc_usable_size(memory);
  return memory;
}

void operator delete(void* memory) noexcept {
  heapwright::agent::resources::own_allocations -= malloc_usable_size(memory);
  std::free(memory);  // NOLINT(*-no-malloc)
}

void operator delete(void* memory, std::size_t /*size*/) noexcept { operator delete(memory); }
