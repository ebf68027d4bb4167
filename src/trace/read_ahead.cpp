#include "heapwright/trace/read_ahead.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "heapwright/base/read_ahead.hpp"

namespace heapwright::trace {
namespace {

/// Calls `visit` with each table of one catalog, and the same table of the other.
template <typename Visit>
void for_each_table(const Catalog& from, Catalog& to, Visit visit) {
  visit(from.classes, to.classes);
  visit(from.frames, to.frames);
  visit(from.sites, to.sites);
  visit(from.statics, to.statics);
  visit(from.threads, to.threads);
}

template <typename Id, typename Entry>
void append_from(const Table<Id, Entry>& from, std::uint32_t first, Table<Id, Entry>& to) {
  for (std::uint32_t id = first; id < from.size(); ++id) to.add(from[Id{id}]);
}

class AheadSource final : public Source {
 public:
  AheadSource(Opener open, Parts parts)
      : open_(std::move(open)),
        parts_(parts),
        inner_(open_(parts)),
        header_(inner_->header()),
        parcels_([this](Parcel& parcel) { return fill(parcel); }) {}

  std::span<const Event> next() override {
    if (current_ != nullptr) {
      delivered_ += current_->events.size();
      if (current_->is_last) return {};
    }
    current_ = &parcels_.next();
    for_each_table(current_->definitions, catalog_,
                   [](const auto& from, auto& to) { append_from(from, 1, to); });
    return current_->events;
  }

  [[nodiscard]] const Header& header() const override { return header_; }
  [[nodiscard]] const Catalog& catalog() const override { return catalog_; }
  [[nodiscard]] const Ending& ending() const override { return inner_->ending(); }
  [[nodiscard]] std::uint64_t event_count() const override {
    return current_ == nullptr ? 0 : current_->event_count;
  }
  [[nodiscard]] double fraction() const override { return current_ == nullptr ? 0 : current_->fraction; }

  /// The decoder has moved on, so this reads the trace again.
  [[nodiscard]] std::string locate(const Event& event) const override {
    std::uint64_t index = delivered_ + static_cast<std::uint64_t>(&event - current_->events.data());
    const auto again = open_(parts_);
    for (auto batch = again->next(); !batch.empty(); batch = again->next()) {
      if (index < batch.size()) return again->locate(batch[index]);
      index -= batch.size();
    }
    return "the trace, which changed while it was read";
  }

 private:
  static constexpr std::size_t kParcelSize = 8192;

  struct Parcel {
    std::vector<Event> room;
    std::span<const Event> events;
    Catalog definitions;  // Those that are new.
    std::uint64_t event_count = 0;
    double fraction = 0;
    bool is_last = false;
  };

  bool fill(Parcel& parcel) {
    std::size_t count = 0;
    while (count < kParcelSize && !parcel.is_last) {
      const std::span<const Event> batch = inner_->next();
      if (parcel.room.size() < count + batch.size()) parcel.room.resize(count + batch.size());
      std::ranges::copy(batch, parcel.room.data() + count);  // As one block, which `insert` does not.
      count += batch.size();
      parcel.is_last = batch.empty();
    }
    parcel.events = std::span(parcel.room).first(count);
    for_each_table(inner_->catalog(), parcel.definitions, [&, table = 0](const auto& from, auto& to) mutable {
      if (to.size() > 1) to = {};
      append_from(from, std::exchange(sent_.at(table++), from.size()), to);
    });
    parcel.event_count = inner_->event_count();
    parcel.fraction = inner_->fraction();
    return !parcel.is_last;
  }

  Opener open_;
  Parts parts_;
  std::unique_ptr<Source> inner_;  // The other thread's, until it has made the last parcel.
  std::array<std::uint32_t, 5> sent_{1, 1, 1, 1, 1};
  Header header_;
  Catalog catalog_;
  const Parcel* current_ = nullptr;
  std::uint64_t delivered_ = 0;  // Before `current_`.
  ReadAhead<Parcel> parcels_;    // Last, so that its thread ends first.
};

}  // namespace

Opener with_read_ahead(Opener open) {
  return [open = std::move(open)](Parts parts) { return std::make_unique<AheadSource>(open, parts); };
}

}  // namespace heapwright::trace
