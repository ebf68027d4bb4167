// The census. One run counts objects and hashes shapes, and another only measures bytes.

#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "heapwright/runtime/mop/mop.hpp"

namespace heapwright::runtime::mop {
namespace {

struct Tally {
  std::uint32_t number = 0;
  std::uint32_t shape_tag = 0;
  std::map<std::size_t, std::uint64_t> made_by_length;
  std::uint64_t kept = 0;
};

/// The canonical hash of a heap graph. No safepoint comes while it is taken, so addresses are identities.
struct Shape {
  std::unordered_map<Ref, std::uint32_t> numbers{{nullptr, 0}};
  std::vector<Ref> objects;
  std::uint32_t low = 0;
  std::uint32_t high = 0;

  void add(std::uint32_t word) {
    low = mix(low + word + kGolden);
    high = mix(high + low);
  }

  void meet(Ref object) {
    const auto [found, is_new] = numbers.try_emplace(object, objects.size() + 1);
    if (is_new) objects.push_back(object);
    add(found->second);
  }
};

struct Census {
  Heap* heap = nullptr;
  bool counts = false;
  std::mutex mutex;                        // No one reaches a safepoint with it.
  std::map<std::uint32_t, Tally> tallies;  // By the tag in the header.
  Shape shape;
  std::uint64_t overhead = 0;
  std::string lines;

  void write(const char* word, std::initializer_list<std::uint64_t> numbers) {
    lines += word;
    for (const std::uint64_t number : numbers) lines.append(" ").append(std::to_string(number));
    lines += '\n';
  }

  void write_tallies() {
    heap->for_each_object([&](Ref object) {
      if (const auto found = tallies.find(object->type.tag()); found != tallies.end()) ++found->second.kept;
    });
    for (const auto& [tag, tally] : tallies) {
      for (const auto& [length, made] : tally.made_by_length) write("made", {tally.number, length, made});
      write("kept", {tally.number, tally.kept});
    }
    write("overhead", {overhead});
  }
} census;

}  // namespace

void drive_census(Heap& heap, const Workload& workload) {
  const char* mode = std::getenv("MOP_CENSUS");
  census.heap = &heap;
  census.counts = mode != nullptr && std::string_view(mode) == "objects";
  workload.run();
  workload.finish();
}

Ref count(std::uint32_t number, std::int32_t shape_tag, Ref object) {
  if (!census.counts) return object;
  const std::lock_guard lock(census.mutex);
  const Type type = object->type;
  Tally& tally = census.tallies[type.tag()];
  tally.number = number;
  tally.shape_tag = shape_tag;
  ++tally.made_by_length[type.is_array() ? type.length() : 0];
  return object;
}

void overhead(Int most_bytes) {
  const std::lock_guard lock(census.mutex);
  census.overhead += most_bytes;
}

void shape_begin() {
  if (census.counts) census.mutex.lock();
}

void shape_root(Ref object) {
  if (census.counts) census.shape.meet(object);
}

void shape_end(Int line) {
  if (!census.counts) return;
  Shape& shape = census.shape;
  for (std::size_t next = 0; next < shape.objects.size(); ++next) {
    Ref object = shape.objects[next];
    const Type type = object->type;
    shape.add(census.tallies.at(type.tag()).shape_tag);
    if (type.is_array()) shape.add(type.length());
    for (std::size_t index = 0; index < type.reference_count(); ++index) shape.meet(at(object, index));
  }
  census.write("shape", {static_cast<std::uint64_t>(line), shape.objects.size(),
                         std::uint64_t{shape.high} << 32 | shape.low});
  shape = {};
  census.mutex.unlock();
}

void report() {
  if (census.counts) {
    census.write_tallies();
  } else {
    census.write("bytes", {census.heap->statistics().allocated_bytes});
  }
  const char* path = std::getenv("MOP_CENSUS_FILE");
  std::FILE* file = path == nullptr ? nullptr : std::fopen(path, "w");
  if (file == nullptr || std::fputs(census.lines.c_str(), file) < 0 || std::fclose(file) != 0)
    fault("the census cannot write to MOP_CENSUS_FILE");
}

}  // namespace heapwright::runtime::mop
