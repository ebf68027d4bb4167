#include "heaps.hpp"

#include <algorithm>
#include <fstream>
#include <map>

#include "heapwright/trace/native/reader.hpp"

namespace heapwright::testing {
namespace {

using record::Identity;

std::string source_name(std::string signature) {
  if (signature[0] == '[') return source_name(signature.substr(1)) + "[]";
  static const std::map<char, std::string> primitives{{'Z', "boolean"}, {'B', "byte"},   {'C', "char"},
                                                      {'S', "short"},   {'I', "int"},    {'J', "long"},
                                                      {'F', "float"},   {'D', "double"}, {'V', "void"}};
  if (signature[0] != 'L') return primitives.at(signature[0]);
  for (char& letter : signature) {
    if (letter == '/' || letter == '.') letter = letter == '/' ? '.' : '/';
  }
  return signature.substr(1, signature.size() - 2);
}

struct Walk {
  std::unordered_map<Identity, std::string> class_names;
  std::unordered_map<Identity, std::pair<Identity, Bytes>> objects;
  std::unordered_map<Identity, std::vector<Identity>> targets;
  std::vector<std::pair<Identity, Identity>> weak_edges;
  std::vector<Identity> roots;
  std::vector<std::pair<Identity, Heap::Edge>> edges;

  void read_line(const std::string& kind, std::istream& in) {
    Identity object = 0;
    Identity other = 0;
    std::uint32_t number = 0;
    std::string signature;
    in >> object;
    if (kind == "root") {
      roots.push_back(object);
    } else if (kind == "class" && in >> signature) {
      class_names[object] = source_name(signature);
    } else if (kind == "weak" && in >> other) {
      weak_edges.emplace_back(object, other);
    } else if (in >> other >> number; kind == "object") {
      objects[object] = {other, number};
    } else {
      targets[object].push_back(other);
      if (kind != "vm") edges.push_back({object, {kind == "static" ? 0 : object, other, number}});
    }
  }
};

}  // namespace

Heap read_heap_walk(const std::filesystem::path& path) {
  Walk walk;
  std::ifstream in(path);
  for (std::string kind; in >> kind;) walk.read_line(kind, in);
  for (const auto& [holder, referent] : walk.weak_edges) {
    auto& targets = walk.targets[holder];
    if (const auto found = std::ranges::find(targets, referent); found != targets.end()) targets.erase(found);
  }
  Heap heap;
  for (std::vector<Identity>& work = walk.roots; !work.empty();) {
    const Identity object = work.back();
    work.pop_back();
    const auto [type, size] = walk.objects[object];
    if (heap.objects.try_emplace(object, Heap::Object{walk.class_names[type], size}).second) {
      work.insert(work.end(), walk.targets[object].begin(), walk.targets[object].end());
    }
  }
  for (const auto& [holder, edge] : walk.edges) {
    if (heap.objects.contains(holder) && heap.objects.contains(edge.target)) heap.edges.push_back(edge);
  }
  std::ranges::sort(heap.edges);
  return heap;
}

Heap rebuild_heap(const std::filesystem::path& trace, const std::vector<Identity>& identities) {
  using trace::Op;
  struct Object {
    SiteId site;
    Bytes size;
    std::vector<ObjectId> slots;
  };
  std::unordered_map<ObjectId, Object> alive;
  std::map<StaticId, ObjectId> statics;
  const auto source = trace::native::open(trace, trace::kGraph | trace::kDeaths);
  const trace::Catalog& catalog = source->catalog();
  for_each_event(*source, no_progress, [&](const trace::Event& event) {
    if (event.op == Op::kAllocate) {
      const std::size_t slots = catalog.class_of(event.site()).slot_count(event);
      alive[event.object] = {event.site(), event.size(), std::vector<ObjectId>(slots)};
    } else if (event.op == Op::kStore) {
      alive.at(event.object).slots.at(event.slot) = event.target();
    } else if (event.op == Op::kStaticStore) {
      statics[event.field()] = event.target();
    } else if (event.op == Op::kCopy) {
      const auto from = alive.at(event.target()).slots.begin() + event.index;
      std::ranges::copy(std::vector(from, from + event.count),
                        alive.at(event.object).slots.begin() + event.slot);
    } else if (event.op == Op::kDeath) {
      alive.erase(event.object);
    }
  });

  Heap heap;
  const auto add_edge = [&](Identity holder, ObjectId target, std::uint32_t index) {
    if (alive.contains(target)) heap.edges.push_back({holder, identities[raw(target)], index});
  };
  for (const auto& [id, object] : alive) {
    const trace::Class& type = catalog.class_of(object.site);
    heap.objects[identities[raw(id)]] = {type.name, object.size};
    for (std::uint32_t slot = 0; slot < object.slots.size(); ++slot) {
      add_edge(identities[raw(id)], object.slots[slot], type.kind == trace::ClassKind::kInstance ? 0 : slot);
    }
  }
  for (const auto& [field, target] : statics) add_edge(0, target, 0);
  std::ranges::sort(heap.edges);
  return heap;
}

}  // namespace heapwright::testing
