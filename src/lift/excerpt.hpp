#pragma once

#include <fmt/core.h>

#include <memory>
#include <utility>
#include <vector>

#include "heapwright/trace/source.hpp"

namespace heapwright::lift {

/// A trace that is made from the events of another, which has lifetimes.
class Excerpt : public trace::Source {
 public:
  std::span<const trace::Event> next() final {
    batch_.clear();
    while (batch_.empty() && !ended_) {
      const std::span<const trace::Event> events = whole_->next();
      ended_ = events.empty();
      for (auto event = events.begin(); event != events.end() && !ended_; ++event) take(*event);
      if (ended_) finish();
    }
    return batch_;
  }

  [[nodiscard]] const trace::Header& header() const final { return whole_->header(); }
  [[nodiscard]] const trace::Catalog& catalog() const final { return whole_->catalog(); }
  [[nodiscard]] const trace::Ending& ending() const final { return stopped_ ? early_ : whole_->ending(); }
  [[nodiscard]] std::uint64_t event_count() const final { return event_count_; }
  [[nodiscard]] double fraction() const final { return ended_ ? 1 : whole_->fraction(); }
  [[nodiscard]] std::string locate(const trace::Event& /*event*/) const final {
    return "the part to be lifted";
  }

 protected:
  Excerpt(const trace::Opener& open, trace::Parts parts)
      : whole_(open(parts | trace::kGraph | trace::kDeaths)), parts_(parts | trace::kAllocations) {}

  virtual void take(const trace::Event& event) = 0;
  virtual void finish() = 0;

  void give(const trace::Event& event) {
    if (event.op != trace::Op::kDeath) ++event_count_;
    if ((part_of(event.op) & parts_) != 0) batch_.push_back(event);
  }
  /// Leaves the rest unread.
  void stop() { stopped_ = ended_ = true; }

  [[noreturn]] void reject_object(const trace::Event& event, ObjectId id, std::string_view cause) const {
    whole_->reject(event, fmt::format("object {} {}", raw(id), cause));
  }
  /// Some of `all`, which are the slots of object `id`.
  std::span<ObjectId> checked(const trace::Event& event, ObjectId id, std::span<ObjectId> all,
                              std::uint64_t first, std::uint64_t count) const {
    if (first + count > all.size()) reject_object(event, id, "has no such slot");
    return all.subspan(first, count);
  }

 private:
  std::unique_ptr<trace::Source> whole_;
  trace::Parts parts_;
  trace::Ending early_;
  std::vector<trace::Event> batch_;
  std::uint64_t event_count_ = 0;
  bool ended_ = false;
  bool stopped_ = false;
};

}  // namespace heapwright::lift
