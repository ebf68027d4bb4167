#include "heapwright/trace/memory.hpp"

#include <fmt/core.h>

namespace heapwright::trace {
namespace {

class MemorySource final : public Source {
 public:
  MemorySource(const MemoryTrace& trace, Parts parts) : trace_(trace), parts_(parts | kAllocations) {}

  std::span<const Event> next() override {
    constexpr std::size_t kBatchSize = 1024;
    batch_.clear();
    numbers_.clear();
    while (position_ < trace_.events.size() && batch_.size() < kBatchSize) {
      const Event& event = trace_.events[position_++];
      if (event.op != Op::kDeath) ++count_;
      if ((part_of(event.op) & parts_) == 0) continue;
      batch_.push_back(event);
      numbers_.push_back(count_);
    }
    return batch_;
  }

  [[nodiscard]] const Header& header() const override { return trace_.header; }
  [[nodiscard]] const Catalog& catalog() const override { return trace_.catalog; }
  [[nodiscard]] const Ending& ending() const override { return trace_.ending; }
  [[nodiscard]] std::uint64_t event_count() const override { return count_; }
  [[nodiscard]] double fraction() const override {
    return static_cast<double>(position_ + 1) / static_cast<double>(trace_.events.size() + 1);
  }
  [[nodiscard]] std::string locate(const Event& event) const override {
    return fmt::format("event {}", numbers_.at(static_cast<std::size_t>(&event - batch_.data())));
  }

 private:
  const MemoryTrace& trace_;
  Parts parts_;
  std::size_t position_ = 0;
  std::uint64_t count_ = 0;
  std::vector<Event> batch_;
  std::vector<std::uint64_t> numbers_;
};

}  // namespace

MemoryTrace MemoryTrace::read(Source& source) {
  std::vector<Event> events;
  for_each_event(source, no_progress, [&](const Event& event) { events.push_back(event); });
  return {source.header(), source.catalog(), std::move(events), source.ending()};
}

std::unique_ptr<Source> MemoryTrace::open(Parts parts) const {
  return std::make_unique<MemorySource>(*this, parts);
}

}  // namespace heapwright::trace
