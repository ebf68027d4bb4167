#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "heapwright/trace/event.hpp"

namespace heapwright::trace {

enum class Strength : std::uint8_t {
  kStrong = 0,
  kSoft = 1,  ///< Keeps its target alive until the trace clears it.
  kWeak = 2,
  kPhantom = 3,
  kFinal = 4,  ///< Keeps its target alive until that has been finalized.
};

constexpr bool keeps_alive(Strength strength) {
  return strength != Strength::kWeak && strength != Strength::kPhantom;
}

struct Field {
  std::string name;
  std::string type;  ///< As in source code: "int", "java.lang.String[]".
  ClassId declared_in{};
  std::uint32_t offset = 0;
  Strength strength = Strength::kStrong;

  bool operator==(const Field&) const = default;
};

enum class ClassKind : std::uint8_t { kInstance = 0, kReferenceArray = 1, kPrimitiveArray = 2 };

struct Class {
  std::string name;  ///< "a.b.C$D", "a.b.C[]". Classes of different loaders may share one.
  ClassKind kind = ClassKind::kInstance;
  ClassId super{};
  std::uint32_t base_size = 0;     ///< An instance's size, or an array's header. Zero if unknown.
  std::uint32_t element_size = 0;  ///< Arrays only.
  /// By slot, inherited ones first. Where the layout is unknown, slots past these are strong and nameless.
  std::vector<Field> references;
  std::vector<Field> primitives;
  bool application = false;  ///< Not part of the runtime's own library.

  /// How many reference slots the object of this allocation has.
  [[nodiscard]] std::uint32_t slot_count(const Event& allocation) const {
    return kind == ClassKind::kPrimitiveArray ? 0 : allocation.count;
  }
  [[nodiscard]] Strength strength(std::uint32_t slot) const {
    return slot < references.size() ? references[slot].strength : Strength::kStrong;
  }

  bool operator==(const Class&) const = default;
};

/// A place in the program.
struct Frame {
  std::string method;  ///< "a.b.C.name".
  std::string file;
  std::uint32_t line = 0;  ///< Zero if unknown.
  bool application = false;
  FrameId caller{};  ///< The rest of the calling context, where the trace has one.

  bool operator==(const Frame&) const = default;
};

/// What is allocated, and where.
struct Site {
  ClassId type{};
  FrameId frame{};              ///< None for what the VM made, or what existed before recording began.
  FrameId application_frame{};  ///< The nearest frame of application code, which may be `frame` itself.

  bool operator==(const Site&) const = default;
};

struct Static {
  ClassId owner{};
  std::string name;
  std::uint32_t offset = 0;

  bool operator==(const Static&) const = default;
};

struct Thread {
  std::string name;
  bool is_virtual = false;

  bool operator==(const Thread&) const = default;
};

/// A list that only grows, indexed by a typed id. It starts with the blank entry 0.
template <typename Id, typename Entry>
class Table {
 public:
  Id add(Entry entry) {
    entries_.push_back(std::move(entry));
    return Id{size() - 1};
  }
  const Entry& operator[](Id id) const { return entries_[raw(id)]; }
  [[nodiscard]] bool contains(Id id) const { return raw(id) < entries_.size(); }
  /// One more than the highest id.
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(entries_.size()); }

  bool operator==(const Table&) const = default;

 private:
  std::vector<Entry> entries_{1};
};

/// The names and layouts that events refer to. It grows as a trace is read: keep ids, not references into it.
/// Every name is valid UTF-8, and comes from a user's program.
struct Catalog {
  Table<ClassId, Class> classes;
  Table<FrameId, Frame> frames;
  Table<SiteId, Site> sites;
  Table<StaticId, Static> statics;
  Table<ThreadId, Thread> threads;

  [[nodiscard]] const Class& class_of(SiteId site) const { return classes[sites[site].type]; }

  bool operator==(const Catalog&) const = default;
};

}  // namespace heapwright::trace
