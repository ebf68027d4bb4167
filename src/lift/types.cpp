#include "heapwright/lift/types.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "heapwright/heap/summary.hpp"
#include "heapwright/mop/limits.hpp"

namespace heapwright::lift {
namespace {

using trace::ClassKind;

constexpr trace::Layout kMopLayout{.header_size = 12, .reference_size = 4, .alignment = 8};
constexpr Bytes kArrayHeader = 16;
/// An object of unknown layout that is larger becomes an array.
constexpr Bytes kLargestInstance = 512;
constexpr Bytes kMostPadding = 2048;

Bytes primitive_bytes(std::string_view type) {
  if (type == "bool" || type == "byte") return 1;
  if (type == "char" || type == "short") return 2;
  if (type == "int" || type == "float") return 4;
  return type == "long" || type == "double" ? 8 : 0;
}

std::string mop_primitive(const std::string& type) { return type == "boolean" ? "bool" : type; }

}  // namespace

Types::Types(const trace::Catalog& catalog, const trace::Layout& layout)
    : catalog_(catalog),
      sizes_apply_(layout == kMopLayout || layout == trace::Layout{}),
      by_class_(catalog.classes.size(), kNoType) {
  by_name_["java.lang.Object"] = by_name_["Object"] =
      add({.name = "Object", .filled = kMopLayout.header_size});
  by_name_["java.lang.Object[]"] = by_name_["Object[]"] = add({.kind = ClassKind::kReferenceArray});
  for (std::uint32_t id = 1; id < catalog.classes.size(); ++id) {
    class_by_name_.emplace(catalog.classes[ClassId{id}].name, ClassId{id});
  }
}

void Types::note(TypeId& last, std::uint32_t place, TypeId stored, Stores& stores) {
  last = stored;
  stores.emplace(place, stored);
}

TypeId Types::add(Type type) {
  types_.push_back(std::move(type));
  return static_cast<TypeId>(types_.size() - 1);
}

void Types::add_field(Field field) {
  Type& type = types_[field.owner];
  const auto id = static_cast<FieldId>(fields_.size());
  type.own.push_back(id);
  if (!field.is_static) {
    type.filled += field.primitive.empty() ? kMopLayout.reference_size : primitive_bytes(field.primitive);
    if (field.primitive.empty()) type.slots.push_back(id);
  }
  fields_.push_back(std::move(field));
}

void Types::pad(TypeId type, Bytes size) {
  for (Bytes added = 0; sizes_apply_ && types_[type].filled + 8 <= size && added < kMostPadding; ++added) {
    add_field({"padding", type, "long"});
  }
}

TypeId Types::primitive_array(const std::string& element) {
  const auto [entry, is_new] = by_name_.emplace(element + "[]", kObject);
  if (is_new) entry->second = add({.name = element, .kind = ClassKind::kPrimitiveArray});
  return entry->second;
}

/// An array's element class need not be in the trace, which then has only its name.
TypeId Types::of_name(const std::string& name, std::uint32_t dimensions) {
  if (const auto known = by_name_.find(name); known != by_name_.end()) return known->second;
  if (name.ends_with("[]")) {
    const std::string inner = name.substr(0, name.size() - 2);
    if (primitive_bytes(mop_primitive(inner)) != 0) return primitive_array(mop_primitive(inner));
    if (dimensions + 2 >= mop::kMaxDimensions) return kObjectArray;
    const TypeId element = of_name(inner, dimensions + 1);
    return by_name_[name] = add({.kind = ClassKind::kReferenceArray, .element = element});
  }
  const auto listed = class_by_name_.find(name);
  if (listed != class_by_name_.end() && catalog_.classes[listed->second].kind == ClassKind::kInstance) {
    return of_class(listed->second);
  }
  return by_name_[name] = add({.name = name, .depth = 1, .filled = kMopLayout.header_size});
}

TypeId Types::of_class(ClassId id) {
  if (by_class_[raw(id)] != kNoType) return by_class_[raw(id)];
  const trace::Class& layout = catalog_.classes[id];
  if (layout.kind == ClassKind::kInstance) return by_class_[raw(id)] = instance(id);
  TypeId type = layout.name.ends_with("[]") ? of_name(layout.name, 0) : kObject;
  if (types_[type].kind != layout.kind) {
    const std::uint32_t width = layout.element_size;
    type = layout.kind == ClassKind::kReferenceArray ? kObjectArray
                                                     : primitive_array(width == 8   ? "long"
                                                                       : width == 4 ? "int"
                                                                       : width == 2 ? "short"
                                                                                    : "byte");
  }
  return by_class_[raw(id)] = type;
}

/// A weak reference cannot extend a class whose slot for the referent is strong.
bool Types::can_extend(const trace::Class& layout, TypeId super) const {
  const Type& parent = types_[super];
  if (is_array(super) || parent.depth + 3 >= mop::kMaxInheritanceDepth) return false;
  if (parent.slots.size() > layout.references.size()) return false;
  for (std::uint32_t slot = 0; slot < parent.slots.size(); ++slot) {
    if (is_weak(parent.slots[slot]) == keeps_alive(layout.strength(slot))) return false;
  }
  return true;
}

TypeId Types::instance(ClassId id) {
  const trace::Class& layout = catalog_.classes[id];
  const bool is_bare = layout.references.empty() && layout.primitives.empty();
  if (is_bare && (layout.name == "java.lang.Object" || layout.name == "Object")) return kObject;
  // Ancestors go first, without recursion: a damaged trace may have any number.
  std::vector<ClassId> ancestors;
  for (ClassId below = id, above = layout.super;
       above != ClassId::kNone && above < below && by_class_[raw(above)] == kNoType;
       below = above, above = catalog_.classes[above].super) {
    ancestors.push_back(above);
  }
  for (; !ancestors.empty(); ancestors.pop_back()) of_class(ancestors.back());

  const bool extends =
      layout.super != ClassId::kNone && layout.super < id && can_extend(layout, of_class(layout.super));
  const TypeId super = extends ? of_class(layout.super) : kObject;
  const TypeId type = add({.name = layout.name.empty() ? "Unknown" : layout.name,
                           .application = layout.application,
                           .super = super,
                           .depth = types_[super].depth + 1,
                           .filled = types_[super].filled,
                           .slots = types_[super].slots});
  for (std::size_t slot = types_[super].slots.size(); slot < layout.references.size(); ++slot) {
    const trace::Field& field = layout.references[slot];
    add_field({.name = field.name, .owner = type, .is_weak = !keeps_alive(field.strength)});
  }
  for (const trace::Field& field : layout.primitives) {
    const std::string primitive = mop_primitive(field.type);
    if ((!extends || field.declared_in == id) && primitive_bytes(primitive) != 0) {
      add_field({field.name, type, primitive});
    }
  }
  pad(type, layout.base_size);
  return type;
}

/// For an object that its class does not describe: a class's mirror, or any object of a text trace.
TypeId Types::variant(ClassId id, Bytes size, std::uint32_t slot_count) {
  const auto [entry, is_new] = variants_.emplace(std::tuple(id, size, slot_count), kObject);
  if (!is_new) return entry->second;
  const TypeId super = of_class(id);
  if (types_[super].slots.empty() && std::max<Bytes>(size, Bytes{4} * slot_count) > kLargestInstance) {
    return entry->second = slot_count > 0 ? kObjectArray : primitive_array("long");
  }
  const TypeId type = add({.name = fmt::format("{}_{}", short_class_name(types_[super].name), size),
                           .super = super,
                           .depth = types_[super].depth + 1,
                           .filled = types_[super].filled,
                           .slots = types_[super].slots});
  while (types_[type].slots.size() < std::min(slot_count, mop::kMaxFields)) add_field({"link", type});
  pad(type, size);
  return entry->second = type;
}

std::pair<TypeId, std::uint32_t> Types::of(const trace::Event& allocation) {
  const ClassId id = catalog_.sites[allocation.site()].type;
  const trace::Class& layout = catalog_.classes[id];
  if (layout.kind != ClassKind::kInstance) return {of_class(id), allocation.count};
  if (allocation.size() == layout.base_size && allocation.count == layout.references.size()) {
    return {of_class(id), 0};
  }
  const TypeId type = variant(id, allocation.size(), allocation.count);
  if (!is_array(type)) return {type, 0};
  const Bytes length =
      (std::max(allocation.size(), kArrayHeader) - kArrayHeader) / (type == kObjectArray ? 4 : 8);
  return {type, static_cast<std::uint32_t>(std::clamp<Bytes>(length, allocation.count, trace::kMaxLength))};
}

TypeId Types::stand_in(Bytes size) {
  const auto [entry, is_new] = by_name_.emplace(fmt::format("Other {}", size), kObject);
  if (!is_new) return entry->second;
  entry->second = add({.name = entry->first, .depth = 1, .filled = kMopLayout.header_size});
  add_field({"link", entry->second});
  pad(entry->second, size);
  return entry->second;
}

FieldId Types::field_of(StaticId field) {
  if (const auto known = statics_.find(field); known != statics_.end()) return known->second;
  TypeId owner = of_class(catalog_.statics[field].owner);
  if (owner == kObject || is_array(owner) || types_[owner].own.size() >= mop::kMaxFields / 4) {
    owner = add({.name = "Statics", .depth = 1, .filled = kMopLayout.header_size});
  }
  add_field({.name = catalog_.statics[field].name, .owner = owner, .is_static = true});
  return statics_[field] = static_cast<FieldId>(fields_.size() - 1);
}

bool Types::is_subtype(TypeId sub, TypeId super) const {
  if (super == kObject || sub == super) return true;
  if (holds_references(sub) && holds_references(super)) return is_subtype(element(sub), element(super));
  while (sub != kObject && sub != super) sub = types_[sub].super;
  return sub == super;
}

TypeId Types::common_supertype(TypeId a, TypeId b) const {
  if (is_subtype(a, b)) return b;
  if (holds_references(a) && holds_references(b)) return is_subtype(b, a) ? a : kObjectArray;
  while (!is_subtype(b, a)) a = types_[a].super;
  return a;
}

void Types::finish(Names& names, bool anonymize) {
  // Widening one array type can make it unfit for an array of arrays. The order decides nothing but how wide
  // they end up, and is fixed so that the output is.
  std::vector<std::pair<std::uint32_t, TypeId>> stores(element_stores_.begin(), element_stores_.end());
  std::sort(stores.begin(), stores.end());
  for (bool changed = true; changed;) {
    changed = false;
    for (const auto& [array, stored] : stores) {
      if (is_subtype(stored, element(array))) continue;
      types_[array].element = kObject;
      changed = true;
    }
  }
  for (Field& field : fields_) {
    if (field.last_stored != kNoType) field.type = field.last_stored;
  }
  for (const auto& [field, stored] : field_stores_) {
    fields_[field].type = common_supertype(fields_[field].type, stored);
  }
  give_names(names, anonymize);
}

void Types::give_names(Names& names, bool anonymize) {
  // The application has the first choice.
  for (const bool application : {true, false}) {
    for (TypeId id = 1; id < types_.size(); ++id) {
      Type& type = types_[id];
      if (is_array(id) || type.application != application) continue;
      type.name = anonymize ? names.claim(fmt::format("C{}", id)) : names.claim(short_class_name(type.name));
    }
  }
  std::vector<Names> scopes(types_.size());
  for (TypeId id = 1; id < types_.size(); ++id) {
    scopes[id] = scopes[types_[id].super];
    for (const FieldId field : types_[id].own) {
      fields_[field].name = anonymize ? fmt::format("f{}", field) : scopes[id].claim(fields_[field].name);
    }
  }
}

std::string Types::name(TypeId type) const {
  if (holds_references(type)) return name(element(type)) + "[]";
  return types_[type].name + (is_array(type) ? "[]" : "");
}

std::string Types::creation(TypeId type, const std::string& length) const {
  const std::string full = name(type);
  if (!is_array(type)) return fmt::format("NewInstance({})", full);
  const std::size_t stem = full.find('[');
  return fmt::format("NewArray({}, {}, {})", full.substr(0, stem), length, (full.size() - stem) / 2);
}

std::string Types::declarations() const {
  std::string text;
  for (TypeId id = 1; id < types_.size(); ++id) {
    if (is_array(id)) continue;
    const Type& type = types_[id];
    text +=
        fmt::format("class {}{} {{", type.name, type.super == kObject ? "" : " extends " + name(type.super));
    for (const FieldId own : type.own) {
      const Field& field = fields_[own];
      text += fmt::format(" {}{}{} {};", field.is_static ? "static " : "", field.is_weak ? "weak " : "",
                          field.primitive.empty() ? name(field.type) : field.primitive, field.name);
    }
    text += " }\n";
  }
  return text;
}

std::vector<std::pair<std::string, std::string>> Types::renamings() const {
  std::vector<std::pair<std::string, std::string>> pairs;
  const auto pair = [&](ClassId id, TypeId type) {
    const std::string& original = catalog_.classes[id].name;
    pairs.emplace_back(original.empty() ? std::string(heap::kUnknownClass) : original, name(type));
  };
  for (std::uint32_t id = 0; id < by_class_.size(); ++id) {
    if (by_class_[id] != kNoType) pair(ClassId{id}, by_class_[id]);
  }
  for (const auto& [key, type] : variants_) pair(std::get<ClassId>(key), type);
  return pairs;
}

}  // namespace heapwright::lift
