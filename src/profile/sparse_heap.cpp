#include "heapwright/profile/sparse_heap.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "heapwright/heap/summary.hpp"

namespace heapwright::profile {

SparseHeap::Object& SparseHeap::add(const trace::Event& allocation) {
  const std::uint32_t slot_count = source_.catalog().class_of(allocation.site()).slot_count(allocation);
  return objects_[allocation.object] = {allocation.site(), slot_count, allocation.size()};
}

SparseHeap::Object* SparseHeap::find(ObjectId id) {
  const auto found = objects_.find(id);
  return found == objects_.end() || id == ObjectId::kNull ? nullptr : &found->second;
}

SparseHeap::Object& SparseHeap::at(const trace::Event& event, ObjectId id) {
  Object* object = find(id);
  if (object == nullptr) source_.reject(event, fmt::format("object {} is used after its death", raw(id)));
  return *object;
}

ObjectId SparseHeap::load(Slot slot) const {
  const auto holder = objects_.find(slot.holder);
  if (holder == objects_.end()) return ObjectId::kNull;
  const auto target = holder->second.targets.find(slot.index);
  return target == holder->second.targets.end() ? ObjectId::kNull : target->second;
}

SparseHeap::Object* SparseHeap::store(const trace::Event& event, Slot slot, ObjectId target) {
  const bool is_static = event.op == trace::Op::kStaticStore;
  Object& holder = is_static ? objects_[ObjectId::kNull] : at(event, slot.holder);
  if (!is_static) {
    if (slot.index >= holder.slot_count)
      source_.reject(event, fmt::format("object {} has no slot {}", raw(slot.holder), slot.index));
    if (!keeps_alive(source_.catalog().class_of(holder.site).strength(slot.index))) return nullptr;
  }
  if (target == ObjectId::kNull) {
    holder.targets.erase(slot.index);
    return nullptr;
  }
  Object& object = at(event, target);
  holder.targets[slot.index] = target;
  if (is_static || load(object.parent) != target) object.parent = slot;
  return &object;
}

std::vector<std::pair<SparseHeap::Slot, ObjectId>> SparseHeap::begin_copy(const trace::Event& copy) {
  const Object& from = at(copy, copy.target());
  Object& to = at(copy, copy.object);
  if (std::uint64_t{copy.index} + copy.count > from.slot_count ||
      std::uint64_t{copy.slot} + copy.count > to.slot_count)
    source_.reject(copy, "a copy is out of range");
  std::vector<std::pair<Slot, ObjectId>> stores;
  const auto end = from.targets.lower_bound(copy.index + copy.count);
  for (auto each = from.targets.lower_bound(copy.index); each != end; ++each) {
    stores.emplace_back(Slot{copy.object, each->first - copy.index + copy.slot}, each->second);
  }
  to.targets.erase(to.targets.lower_bound(copy.slot), to.targets.lower_bound(copy.slot + copy.count));
  return stores;
}

std::string SparseHeap::name_of(Slot slot) const {
  const trace::Catalog& catalog = source_.catalog();
  const auto named = [](const trace::Class& type) {
    return type.name.empty() ? heap::kUnknownClass : std::string_view(type.name);
  };
  if (slot.holder == ObjectId::kNull) {
    const trace::Static& field = catalog.statics[StaticId{slot.index}];
    return fmt::format("static {}.{}", named(catalog.classes[field.owner]), field.name);
  }
  const trace::Class& type = catalog.class_of(objects_.at(slot.holder).site);
  if (slot.index >= type.references.size()) return fmt::format("{} element", named(type));
  return fmt::format("{}.{}", named(type), type.references[slot.index].name);
}

std::vector<std::string> SparseHeap::path_to(ObjectId id) const {
  constexpr std::size_t kLongestPath = 24;
  std::vector<std::string> path;
  std::vector<ObjectId> seen;
  while (id != ObjectId::kNull && seen.size() < kLongestPath) {
    const Slot parent = objects_.at(id).parent;
    seen.push_back(id);
    if (load(parent) != id || std::ranges::count(seen, parent.holder) > 0) break;
    if (std::string name = name_of(parent); path.empty() || path.back() != name)
      path.push_back(std::move(name));
    id = parent.holder;
  }
  std::ranges::reverse(path);
  return path;
}

}  // namespace heapwright::profile
