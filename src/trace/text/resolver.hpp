#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "heapwright/trace/catalog.hpp"
#include "heapwright/trace/text/class_file.hpp"
#include "heapwright/trace/text/line.hpp"

namespace heapwright::trace::text {

/// Turns drafts into events: the trace's numbers become ids, and the catalog grows to match.
class Resolver {
 public:
  explicit Resolver(ClassFile classes) : class_file_(std::move(classes)) {}

  /// Writes an event for each draft, up to the first that is no event. It counts them in `count`, which is
  /// right even after a `BadLine`.
  void resolve(std::span<const Draft> drafts, Event* events, std::size_t& count);

  [[nodiscard]] const Catalog& catalog() const { return catalog_; }
  /// How many `-` lines named an object that their thread had not rooted. They are no events.
  [[nodiscard]] std::uint64_t unmatched_drops() const { return unmatched_drops_; }

 private:
  /// Ids for the trace's numbers, which are nearly always small. Number 0 has id 0.
  class Numbering {
   public:
    template <typename Make>
    std::uint32_t id_of(std::uint32_t number, Make make);

   private:
    static constexpr std::uint32_t kUnknown = UINT32_MAX;
    std::vector<std::uint32_t> small_{0};
    boost::unordered_flat_map<std::uint32_t, std::uint32_t> large_;
  };

  using Root = std::pair<ObjectId, ThreadId>;
  struct RootHash {
    std::size_t operator()(const Root& root) const {
      return raw(root.first) ^ std::size_t{raw(root.second)} << 40;
    }
  };

  ThreadId thread_of(std::uint32_t number);
  ClassId class_of(std::uint32_t number);
  StaticId static_of(const Draft& draft);
  [[nodiscard]] ObjectId object_or_null(std::uint64_t number) const;
  [[nodiscard]] ObjectId object(std::uint64_t number) const;
  [[nodiscard]] ObjectId scattered_object(std::uint64_t number) const;
  ObjectId add_object(std::uint64_t number);

  Event access(const Draft& draft, ThreadId thread);
  Event allocation(const Draft& draft, ThreadId thread);
  bool count_root(const Event& event);
  bool resolve_change(const Draft& draft, ThreadId thread, Event& event);

  ClassFile class_file_;
  Catalog catalog_;
  Numbering threads_;
  Numbering classes_;
  boost::unordered_flat_map<std::uint64_t, StaticId> statics_;
  // The first `run_` objects are numbered in order from `base_` + 1. Usually that is all of them.
  std::uint64_t base_ = 0;
  std::uint64_t run_ = 0;
  boost::unordered_flat_map<std::uint64_t, ObjectId> scattered_;
  boost::unordered_flat_map<Root, std::uint64_t, RootHash> roots_;
  std::uint64_t unmatched_drops_ = 0;
};

}  // namespace heapwright::trace::text
