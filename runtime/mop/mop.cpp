#include "heapwright/runtime/mop/mop.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cinttypes>
#include <climits>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <string>

namespace heapwright::runtime::mop {
namespace {

constinit Parameter* parameters = nullptr;

const Int* map_tables() {
  std::string path(PATH_MAX, '\0');
  path.resize(std::max<ssize_t>(readlink("/proc/self/exe", path.data(), path.size()), 0));
  path.erase(path.rfind('/') + 1).append("tables.bin");
  const int file = open(path.c_str(), O_RDONLY);
  void* entries = mmap(nullptr, lseek(file, 0, SEEK_END), PROT_READ, MAP_PRIVATE, file, 0);
  if (entries == MAP_FAILED) fault("tables.bin must be beside the program");
  close(file);
  return static_cast<const Int*>(entries);
}

void check_range(Ref array, Int index, Int count) {
  const std::size_t length = present(array)->type.length();
  checked(count, length - checked(index, length + 1) + 1);
}

/// The live bytes are those at the end. The collection that finds them is not counted.
void print_statistics(Heap& heap) {
  Statistics statistics = heap.statistics();
  heap.collect();
  statistics.live_bytes = heap.statistics().live_bytes;
  for_each_figure(statistics, [](const char* name, std::uint64_t value) {
    std::fprintf(stderr, "%s %" PRIu64 "\n", name, value);
  });
}

}  // namespace

void fault(const char* cause) {
  std::fprintf(stderr, "%s\n", cause);
  _exit(1);
}

Parameter::Parameter(const char* name, Int usual) : name_(name), value_(usual), next_(parameters) {
  parameters = this;
}

void Parameter::set(const char* argument) {
  const std::string_view whole = argument;
  const std::string name(whole.substr(0, whole.find('=')));
  Parameter* found = parameters;
  while (found != nullptr && found->name_ != name) found = found->next_;
  if (found == nullptr) {
    throw std::invalid_argument(
        name.starts_with('-')
            ? name + ": the flags are --gc=NAME, --heap=SIZE, --pool-size=SIZE, --stress[=N] and --stats"
            : "the program has no param called " + name);
  }
  const std::string_view text = whole.substr(std::min(name.size() + 1, whole.size()));
  const auto [end, error] = std::from_chars(text.begin(), text.end(), found->value_);
  if (error != std::errc() || end != text.end())
    throw std::invalid_argument(std::string(whole) + ": the value is not an integer");
}

int start(int argc, char** argv, const Workload& workload) try {
  Options options;
  bool prints_statistics = false;
  for (int index = 1; index < argc; ++index) {
    if (std::strcmp(argv[index], "--stats") == 0) {
      prints_statistics = true;
    } else if (!apply_flag(options, argv[index])) {
      Parameter::set(argv[index]);
    }
  }
  driver::configure(options);
  Heap heap(options);
  driver::drive(heap, workload);
  if (prints_statistics) print_statistics(heap);
  return 0;
} catch (const std::invalid_argument& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
} catch (const std::bad_alloc&) {
  std::fprintf(stderr, "out of memory: a heap of that size cannot be made\n");
  return 3;
}

Ref make_references(Int length, std::uint32_t tag) {
  return make(Type::references(static_cast<std::size_t>(length), tag));
}

void copy(Ref from, Int from_index, Ref to, Int to_index, Int count, std::size_t element_bytes) {
  check_range(from, from_index, count);
  check_range(to, to_index, count);
  if (element_bytes == 0) return runtime::copy(from, from_index, to, to_index, count);
  std::memmove(to->data<char>() + to_index * element_bytes, from->data<char>() + from_index * element_bytes,
               count * element_bytes);
}

Int stored(Int offset, Int length, Int index) {
  static const Int* const kEntries = map_tables();
  return kEntries[offset + checked(index, length)];
}

/// Steps of xorshift, which never reaches 0, though no compiler knows it.
void work(Int steps) {
  constexpr Int kBetweenSafepoints = 1024;
  std::uint32_t bits = 1;
  for (; steps > 0; steps -= kBetweenSafepoints) {
    for (Int left = std::min(steps, kBetweenSafepoints); left > 0; --left) {
      bits ^= bits << 13;
      bits ^= bits >> 17;
      bits ^= bits << 5;
    }
    safepoint();
  }
  if (bits == 0) fault("unreachable");
}

}  // namespace heapwright::runtime::mop
