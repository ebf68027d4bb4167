#pragma once

#include <span>
#include <vector>

#include "heapwright/base/id_map.hpp"
#include "heapwright/heap/graph.hpp"
#include "heapwright/record/finish.hpp"
#include "heapwright/record/foresight.hpp"
#include "heapwright/record/names.hpp"
#include "heapwright/record/nesting.hpp"
#include "heapwright/trace/native/writer.hpp"

namespace heapwright::record {

/// The forward pass of finishing: turns records into events, with roots and deaths.
class Translator {
 public:
  /// `max_objects` is zero for no limit.
  Translator(Names& names, const trace::Header& header, std::uint64_t max_objects,
             trace::native::Writer& writer, BirthObserver observer);

  /// `ahead` has a byte for each record. Returns false once there are `max_objects`.
  bool take(std::span<const Record> records, std::span<const char> ahead);
  void finish();

  [[nodiscard]] std::uint64_t object_count() const { return object_count_; }
  [[nodiscard]] std::uint64_t request_count() const { return nesting_.request_count(); }
  /// Records that named an object or a field of which nothing was known.
  [[nodiscard]] std::uint64_t lost_count() const { return lost_; }

 private:
  using Node = heap::Graph::Node;

  /// An object that a later record mentions. Identities have 31 bits, so its id fits.
  struct Object {
    std::uint32_t number = 0;
    Node node{};
    ClassId type{};
    ThreadId holder{};

    [[nodiscard]] ObjectId id() const { return ObjectId{number}; }
  };

  void translate(const Record& record, std::uint8_t ahead);
  void follow_up(const Record& record, std::uint8_t ahead);
  const Object& find(Identity identity);

  void bear(const Record& record);
  void settle();
  void store(const Record& record, bool is_element, std::uint8_t flags);
  void set_slot(const Object& holder, std::uint32_t slot, const Object& target, std::uint8_t flags);
  void set_static(StaticId field, const Object& target);
  void copy(const Record& record, std::uint8_t flags);
  void clone(const Record& record);
  void load(const Record& record, bool is_element, std::uint8_t flags);
  void change_root(const Record& record);
  void mark(const Record& record);

  [[nodiscard]] std::uint32_t slot_of(const Object& holder, bool is_element, std::uint32_t number) const;
  [[nodiscard]] bool is_weak(const Object& holder, std::uint32_t slot) const;
  [[nodiscard]] bool holds(const Object& holder, std::uint32_t slot, const Object& target) const;

  void start_hold(Identity identity);
  void end_hold(Identity identity, ThreadId thread);
  void retire(Identity identity);

  Names& names_;
  const trace::Catalog& catalog_;
  const Bytes alignment_;
  const bool has_uses_;
  const std::uint64_t max_objects_;
  trace::native::Writer& writer_;
  const BirthObserver observer_;

  heap::Graph graph_{heap::Graph::Search::kBounded};
  IdMap<Object> objects_;   // By identity.
  IdMap<ThreadId> makers_;  // By id, while alive. An inferred root is put down to the object's maker.
  std::vector<Node> statics_;
  std::vector<std::uint32_t> weak_slots_;                         // By class.
  boost::unordered_flat_map<std::uint32_t, ObjectId> referents_;  // By the reference's number.
  boost::unordered_flat_set<std::uint64_t> other_holds_;
  boost::unordered_flat_set<Identity> ended_threads_;
  Nesting nesting_{writer_};

  ThreadId thread_{};
  bool just_switched_ = false;
  Record operands_{};
  std::uint32_t object_count_ = 0;
  std::uint64_t lost_ = 0;
};

}  // namespace heapwright::record
