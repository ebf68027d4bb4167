#include "heapwright/sim/layout.hpp"

#include <algorithm>
#include <utility>

#include "heapwright/sim/allocator.hpp"

namespace heapwright::sim {
namespace {

using trace::ClassKind;

constexpr std::uint32_t kArrayLengthBytes = 4;

Bytes primitive_size(std::string_view type) {
  if (type == "long" || type == "double") return 8;
  if (type == "int" || type == "float") return 4;
  return type == "short" || type == "char" ? 2 : 1;
}

class RelaidSource final : public trace::Source {
 public:
  RelaidSource(std::unique_ptr<Source> traced, const trace::Layout& layout)
      : traced_(std::move(traced)), header_(traced_->header()), from_(known_layout(header_)), to_(layout) {
    header_.layout = layout;
  }

  std::span<const trace::Event> next() override {
    original_ = traced_->next();
    follow_catalog();
    batch_.assign(original_.begin(), original_.end());
    for (trace::Event& event : batch_) {
      if (event.op == trace::Op::kAllocate) event.value = round_up(unaligned_size(event), to_.alignment);
    }
    return batch_;
  }

  [[nodiscard]] const trace::Header& header() const override { return header_; }
  [[nodiscard]] const trace::Catalog& catalog() const override { return catalog_; }
  [[nodiscard]] const trace::Ending& ending() const override { return traced_->ending(); }
  [[nodiscard]] std::uint64_t event_count() const override { return traced_->event_count(); }
  [[nodiscard]] double fraction() const override { return traced_->fraction(); }
  [[nodiscard]] std::string locate(const trace::Event& event) const override {
    return traced_->locate(original_[static_cast<std::size_t>(&event - batch_.data())]);
  }

 private:
  template <typename Id, typename Entry>
  static void follow(const trace::Table<Id, Entry>& from, trace::Table<Id, Entry>& to) {
    while (to.size() < from.size()) to.add(from[Id{to.size()}]);
  }

  void follow_catalog() {
    const trace::Catalog& traced = traced_->catalog();
    while (catalog_.classes.size() < traced.classes.size())
      add(traced.classes[ClassId{catalog_.classes.size()}]);
    follow(traced.frames, catalog_.frames);
    follow(traced.sites, catalog_.sites);
    follow(traced.statics, catalog_.statics);
    follow(traced.threads, catalog_.threads);
  }

  /// References come first, straight after the header.
  void add(trace::Class type) {
    Bytes primitives = 0;
    for (const trace::Field& field : type.primitives) primitives += primitive_size(field.type);
    primitive_bytes_.push_back(primitives);
    std::uint32_t end = to_.header_size;
    for (trace::Field& field : type.references) field.offset = std::exchange(end, end + to_.reference_size);
    if (type.kind == ClassKind::kReferenceArray) type.element_size = to_.reference_size;
    if (type.kind != ClassKind::kInstance) {
      type.base_size =
          static_cast<std::uint32_t>(round_up(end + kArrayLengthBytes, std::max(type.element_size, 1U)));
    } else if (type.base_size != 0) {
      type.base_size = static_cast<std::uint32_t>(round_up(end + primitives, to_.alignment));
    }
    catalog_.classes.add(std::move(type));
  }

  [[nodiscard]] Bytes unaligned_size(const trace::Event& allocation) const {
    const ClassId id = catalog_.sites[allocation.site()].type;
    const trace::Class& traced = traced_->catalog().classes[id];
    const trace::Class& type = catalog_.classes[id];
    if (type.kind != ClassKind::kInstance && traced.element_size != 0) {
      return type.base_size + Bytes{allocation.count} * type.element_size;
    }
    const Bytes slots = type.slot_count(allocation);
    const Bytes fixed = from_.header_size + slots * from_.reference_size;
    // Where the declared fields explain the size, the old padding is known. Otherwise it counts as data.
    Bytes data = primitive_bytes_[raw(id)];
    if (traced.base_size == 0 || round_up(fixed + data, std::max(from_.alignment, 1U)) != allocation.size()) {
      data = allocation.size() - std::min(fixed, allocation.size());
    }
    return to_.header_size + slots * to_.reference_size + data;
  }

  std::unique_ptr<Source> traced_;
  trace::Header header_;
  trace::Layout from_;
  trace::Layout to_;
  trace::Catalog catalog_;
  std::vector<Bytes> primitive_bytes_{0};  // By class.
  std::span<const trace::Event> original_;
  std::vector<trace::Event> batch_;
};

}  // namespace

trace::Opener with_layout(trace::Opener open, ObjectLayout layout) {
  if (layout == ObjectLayout::kTraced) return open;
  const trace::Layout sizes{.header_size = layout == ObjectLayout::kCompact ? 8U : 12U,
                            .reference_size = layout == ObjectLayout::kUncompressed ? 8U : 4U,
                            .alignment = 8};
  return [open = std::move(open), sizes](trace::Parts parts) {
    return std::make_unique<RelaidSource>(open(parts), sizes);
  };
}

}  // namespace heapwright::sim
