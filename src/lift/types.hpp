#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "heapwright/lift/names.hpp"
#include "heapwright/trace/catalog.hpp"
#include "heapwright/trace/header.hpp"

namespace heapwright::lift {

using TypeId = std::uint32_t;
using FieldId = std::uint32_t;

/// The classes of a lifted program, made as the trace needs them.
///
/// MOP has no interfaces, so a declared type is of no use. A field instead gets the nearest class that fits
/// all that was stored in it, and an array whose elements do not extend its element type becomes `Object[]`.
class Types {
 public:
  static constexpr TypeId kObject = 0;
  static constexpr TypeId kObjectArray = 1;

  /// `catalog` is complete, and outlives this.
  Types(const trace::Catalog& catalog, const trace::Layout& layout);

  /// The type of an allocation's object, and its length if that type is an array.
  std::pair<TypeId, std::uint32_t> of(const trace::Event& allocation);
  /// A class that stands for any other of that size.
  TypeId stand_in(Bytes size);
  FieldId field_of(StaticId field);

  /// Notes that an object of type `stored` was put in a field, or in an array.
  void note_field(FieldId field, TypeId stored) {
    if (fields_[field].last_stored != stored) note(fields_[field].last_stored, field, stored, field_stores_);
  }
  void note_element(TypeId array, TypeId stored) {
    if (types_[array].last_stored != stored) note(types_[array].last_stored, array, stored, element_stores_);
  }

  [[nodiscard]] bool is_array(TypeId type) const { return types_[type].kind != trace::ClassKind::kInstance; }
  [[nodiscard]] bool holds_references(TypeId array) const {
    return types_[array].kind == trace::ClassKind::kReferenceArray;
  }
  /// The reference fields of an instance, by slot.
  [[nodiscard]] const std::vector<FieldId>& slots(TypeId type) const { return types_[type].slots; }
  [[nodiscard]] bool is_weak(FieldId field) const { return fields_[field].is_weak; }
  [[nodiscard]] TypeId owner(FieldId field) const { return fields_[field].owner; }

  /// Settles types and names, once all stores are noted. What follows needs it.
  void finish(Names& names, bool anonymize);

  [[nodiscard]] bool is_subtype(TypeId sub, TypeId super) const;
  [[nodiscard]] TypeId common_supertype(TypeId a, TypeId b) const;
  [[nodiscard]] TypeId element(TypeId array) const { return types_[array].element; }
  [[nodiscard]] TypeId field_type(FieldId field) const { return fields_[field].type; }
  [[nodiscard]] const std::string& field_name(FieldId field) const { return fields_[field].name; }
  [[nodiscard]] std::string name(TypeId type) const;
  /// The expression that makes one. `length` is for an array.
  [[nodiscard]] std::string creation(TypeId type, const std::string& length) const;
  [[nodiscard]] std::string declarations() const;
  /// Pairs of a class's name in the trace and its name in the program. Either may repeat.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> renamings() const;

 private:
  static constexpr TypeId kNoType = ~TypeId{0};
  using Stores = boost::unordered_flat_set<std::pair<std::uint32_t, TypeId>>;

  struct Type {
    std::string name;  // Of an array of primitives, its element's.
    trace::ClassKind kind = trace::ClassKind::kInstance;
    bool application = false;
    TypeId super = kObject;
    TypeId element = kObject;
    std::uint32_t depth = 0;
    Bytes filled = 0;  // By the header and the fields, without gaps.
    std::vector<FieldId> slots;
    std::vector<FieldId> own;
    TypeId last_stored = kNoType;
  };

  struct Field {
    std::string name;
    TypeId owner = kObject;
    std::string primitive;  // Empty for a reference.
    bool is_weak = false;
    bool is_static = false;
    TypeId type = kObject;
    TypeId last_stored = kNoType;
  };

  static void note(TypeId& last, std::uint32_t place, TypeId stored, Stores& stores);
  TypeId add(Type type);
  void add_field(Field field);
  void pad(TypeId type, Bytes size);
  TypeId of_class(ClassId id);
  TypeId of_name(const std::string& name, std::uint32_t dimensions);
  TypeId primitive_array(const std::string& element);
  TypeId instance(ClassId id);
  [[nodiscard]] bool can_extend(const trace::Class& layout, TypeId super) const;
  TypeId variant(ClassId id, Bytes size, std::uint32_t slot_count);
  void give_names(Names& names, bool anonymize);

  const trace::Catalog& catalog_;
  bool sizes_apply_;  // The trace's objects are laid out as MOP's are.
  std::vector<Type> types_;
  std::vector<Field> fields_;
  std::vector<TypeId> by_class_;
  std::map<std::string, ClassId> class_by_name_;
  std::map<std::string, TypeId> by_name_;
  std::map<std::tuple<ClassId, Bytes, std::uint32_t>, TypeId> variants_;
  std::map<StaticId, FieldId> statics_;
  Stores field_stores_;
  Stores element_stores_;
};

}  // namespace heapwright::lift
