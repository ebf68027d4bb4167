#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <string>
#include <vector>

#include "heapwright/trace/source.hpp"

namespace heapwright::profile {

/// The live objects of a trace with their strong references, for an analysis that names slots.
class SparseHeap {
 public:
  /// With a null holder, `index` is a static field.
  struct Slot {
    ObjectId holder{};
    std::uint32_t index = 0;

    auto operator<=>(const Slot&) const = default;
  };

  struct Object {
    SiteId site{};
    std::uint32_t slot_count = 0;
    Bytes size = 0;
    std::map<std::uint32_t, ObjectId> targets;  ///< By slot, without the null ones.
    Slot parent;                                ///< One that pointed here, and may still.
    std::uint32_t roots = 0;
    trace::RootKind root_kind{};  ///< Of the last that was added.
    // These are the analysis's own.
    std::uint32_t escape = 0;
    std::uint64_t request = 0;
  };

  using Objects = boost::unordered_flat_map<ObjectId, Object>;

  explicit SparseHeap(const trace::Source& source) : source_(source) { objects_[ObjectId::kNull]; }

  /// A reference to an object lasts until the next is added.
  Object& add(const trace::Event& allocation);
  void remove(ObjectId id) { objects_.erase(id); }
  /// Null if it is dead.
  [[nodiscard]] Object* find(ObjectId id);
  /// Rejects the event if it is dead.
  Object& at(const trace::Event& event, ObjectId id);

  /// The null one holds the static fields.
  [[nodiscard]] const Objects& objects() const { return objects_; }

  /// Null if the holder is dead.
  [[nodiscard]] ObjectId load(Slot slot) const;
  /// Gives the target, unless it is null or the slot is weak.
  Object* store(const trace::Event& event, Slot slot, ObjectId target);
  /// Clears the slots that a copy writes, and gives the stores that remain to be made.
  std::vector<std::pair<Slot, ObjectId>> begin_copy(const trace::Event& copy);

  /// "static a.B.field", "a.B.field" or "a.B[] element". The holder is alive.
  [[nodiscard]] std::string name_of(Slot slot) const;
  /// Slots that now lead to the object, outermost first, with a run of one name as one. The way is known only
  /// as far back as each object's first holder that still holds it.
  [[nodiscard]] std::vector<std::string> path_to(ObjectId id) const;

 private:
  const trace::Source& source_;
  Objects objects_;
};

}  // namespace heapwright::profile
