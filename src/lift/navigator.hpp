#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <vector>

#include "heapwright/lift/shadow_heap.hpp"

namespace heapwright::lift {

/// Brings objects into a thread's hand, as a program would.
///
/// The trace's own loads will not do: most lead to nothing that a replay needs, and which of them a recording
/// leaves out follows no pattern. So an object is still in hand if the thread had it a moment ago, and is
/// otherwise loaded as late as can be, along the edges by which the program came to it. Failing that, it has
/// been in hand all along. No choice changes a lifetime, since an object is held only until it is needed.
class Navigator {
 public:
  using Object = ShadowHeap::Object;
  using EdgeId = ShadowHeap::EdgeId;

  /// A static field, or one of the runtime's roots.
  struct Cell {
    EdgeId edge = 0;
    Action load{};
    std::uint32_t subject = 0;
    std::uint32_t number = 0;
    Ownership ownership;
  };

  /// `newest` is kept up to date by the caller.
  Navigator(ShadowHeap& heap, Threads& threads, const Types& types, const Survey& survey, const Id& newest)
      : heap_(heap), threads_(threads), types_(types), survey_(survey), newest_(newest) {}

  std::uint32_t add_cell(Action load, std::uint32_t subject, std::uint32_t number);
  Cell& cell(std::uint32_t number) { return cells_[number]; }

  /// Appends an operation that counts in how long ago something was.
  void append(const Operation& operation) {
    threads_.append(operation);
    ++hand().tick;
  }
  /// Declares that the next operation reads or writes this edge.
  void access(EdgeId edge, bool writes);
  void next_write() { ++writes_; }

  void created(Object& object, std::uint32_t place);
  /// `awaits_use` says that it will be needed again, though perhaps for no write.
  void fetch(Object& object, bool awaits_use = false);
  /// Loads the target of an edge that is about to go, in case it is needed. If it is not, the load is
  /// dropped.
  void rescue(EdgeId edge, bool has_holder);
  /// The same for an edge that has gone, from a holder that is in hand.
  void rescue(EdgeId edge, Object& target);
  /// Sees that an object, which only a stack has kept and which is about to die, lives until now.
  void keep(Object& object);
  /// The program itself has followed this edge.
  void observe_load(EdgeId edge);
  void forget(Object& object);

 private:
  struct Hand {
    std::uint32_t tick = 0;
    /// The latest objects in hand that are still to be written, or to be stored. In a recursion these are
    /// what its frames hold, however long ago they were touched.
    std::vector<Id> pending;
  };

  /// An object on the way up from the one that is wanted, and the referrer to be tried.
  struct Link {
    Object* object = nullptr;
    EdgeId edge = 0;
    std::uint32_t tries = 0;
  };

  Hand& hand() {
    if (threads_.current() >= hands_.size()) hands_.resize(threads_.current() + 1);
    return hands_[threads_.current()];
  }
  [[nodiscard]] bool is_written_later(const Object& object) const {
    return survey_.last_write[object.id] > writes_;
  }
  bool is_recent(const Object& object);
  bool is_in_hand(const Object& object, bool is_wanted);
  void reach(Object& object, bool is_sure);
  bool find_path(Object& wanted);
  bool advance(Link& link);
  void cut_path();
  void hold(Object& object);
  void load(EdgeId edge, const Object& target);
  void touch(Object& object);
  void set_pending(Object& object, bool is_pending);

  ShadowHeap& heap_;
  Threads& threads_;
  const Types& types_;
  const Survey& survey_;
  const Id& newest_;
  std::vector<Cell> cells_;
  std::vector<Hand> hands_;
  /// By place: whether its objects are mostly pending, or only by chance, when they are on the way to another
  /// and when they are wanted themselves.
  std::vector<std::array<std::int8_t, 2>> trust_;
  /// When a thread last had an object that another has had since.
  boost::unordered_flat_map<std::pair<Id, std::uint32_t>, std::uint32_t> earlier_holds_;
  std::vector<Link> path_;
  std::vector<Link> first_path_;
  std::uint32_t writes_ = 0;
  std::uint32_t visit_ = 0;
  std::uint64_t credit_ = 0;  // For long paths, so that the replay's loads stay linear in the trace.
};

}  // namespace heapwright::lift
