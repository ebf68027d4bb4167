#include "heapwright/trace/text/writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <charconv>

#include "heapwright/trace/text/line.hpp"

namespace heapwright::trace::text {
namespace {

constexpr std::uint32_t kGarcosimThreads = 50;
constexpr std::uint32_t kGarcosimHeader = 16;
constexpr std::uint32_t kSlotSize = 8;

class Writer {
 public:
  Writer(Source& source, OutputStream& output, Dialect dialect)
      : source_(source),
        catalog_(source.catalog()),
        output_(output),
        for_garcosim_(dialect == Dialect::kGarcosim),
        layout_(source.header().layout) {
    if (layout_.reference_size == 0) layout_ = {kGarcosimHeader, kSlotSize};
  }

  void run(const Progress& progress) {
    for_each_event(source_, progress, [this](const Event& event) { put_event(event); });
    flush(true);
  }

 private:
  static constexpr std::size_t kBufferSize = 1 << 18;
  static constexpr std::size_t kLongestLine = 256;

  struct Attribute {
    char letter;
    std::uint64_t number;
  };

  /// An object with slots.
  struct Holder {
    ClassId type{};
    std::vector<ObjectId> slots;
  };

  void flush(bool last) { output_.write({buffer_.data(), std::exchange(used_, 0)}, last); }

  /// An attribute whose letter is zero is left out.
  void put(char operation, const Event& event, std::initializer_list<Attribute> attributes) {
    if (used_ > kBufferSize - kLongestLine) flush(false);
    char* out = &buffer_[used_];
    const auto append = [&](const Attribute& attribute) {
      *out++ = ' ';
      *out++ = attribute.letter;
      out = std::to_chars(out, buffer_.data() + kBufferSize, attribute.number).ptr;
    };
    *out++ = operation;
    append({'T', for_garcosim_ ? raw(event.thread) % kGarcosimThreads : raw(event.thread)});
    for (const Attribute& attribute : attributes) {
      if (attribute.letter != 0) append(attribute);
    }
    *out++ = '\n';
    used_ = static_cast<std::size_t>(out - buffer_.data());
  }

  static Attribute volatility(const Event& event) { return {'V', (event.flags & kVolatile) != 0 ? 1U : 0U}; }
  [[nodiscard]] Attribute width() const { return {'S', layout_.reference_size}; }
  /// GarCoSim accepts a class that its class file lacks, if the number is high enough.
  static Attribute owner(ClassId type) { return {'C', type == ClassId::kNone ? kMaxNumber : raw(type)}; }
  /// It is the field's key, so it has to be unique, which a recorded offset need not be.
  static Attribute static_offset(const Event& event) { return {'F', std::uint64_t{event.index} * kSlotSize}; }

  [[nodiscard]] Attribute offset(const Holder& holder, std::uint32_t slot) const {
    const Class& type = catalog_.classes[holder.type];
    if (slot < type.references.size()) return {'F', type.references[slot].offset};
    const Bytes first =
        type.kind == ClassKind::kReferenceArray && type.base_size > 0 ? type.base_size : layout_.header_size;
    return {'F', std::min(first + Bytes{slot} * layout_.reference_size, kMaxNumber)};
  }

  Holder& holder_of(const Event& event, ObjectId id, std::uint64_t slots_needed) {
    const auto found = holders_.find(id);
    if (found == holders_.end() || found->second.slots.size() < slots_needed) {
      source_.reject(event, fmt::format("object {} is dead or has too few slots", raw(id)));
    }
    return found->second;
  }

  void put_allocation(const Event& event) {
    const ClassId type = catalog_.sites[event.site()].type;
    const std::uint32_t slots = catalog_.classes[type].slot_count(event);
    if (slots > kMaxSlots)
      source_.reject(event, fmt::format("{} slots are too many for a text trace", slots));
    if (for_garcosim_ && raw(event.object) > kMaxNumber)
      source_.reject(event, "too many objects for GarCoSim");
    if (slots > 0) holders_[event.object] = {type, std::vector<ObjectId>(slots)};
    const Bytes least = for_garcosim_ ? kGarcosimHeader + Bytes{slots} * kSlotSize : 0;
    put('a', event,
        {{'O', raw(event.object)},
         {'S', std::max(event.size(), least)},
         {'N', slots},
         type == ClassId::kNone && !for_garcosim_ ? Attribute{} : owner(type)});
  }

  void put_store(const Event& event, Holder& holder, std::uint32_t slot, ObjectId target) {
    if (!keeps_alive(catalog_.classes[holder.type].strength(slot))) target = ObjectId::kNull;
    holder.slots[slot] = target;
    put('w', event,
        {{'P', raw(event.object)},
         {'#', slot},
         {'O', raw(target)},
         offset(holder, slot),
         width(),
         volatility(event)});
  }

  void put_copy(const Event& event) {
    if (event.count == 0) return;
    const auto first =
        holder_of(event, event.target(), std::uint64_t{event.index} + event.count).slots.begin() +
        event.index;
    copied_.assign(first, first + event.count);
    Holder& to = holder_of(event, event.object, std::uint64_t{event.slot} + event.count);
    for (std::uint32_t step = 0; step < event.count; ++step)
      put_store(event, to, event.slot + step, copied_[step]);
  }

  void put_access(const Event& event) {
    const Attribute whose = event.object == ObjectId::kNull
                                ? Attribute{event.index == 0 ? '\0' : 'C', event.index}
                                : Attribute{'O', raw(event.object)};
    put(event.op == Op::kRead ? 'r' : 's', event,
        {whose, {'F', event.slot}, {'S', event.count}, volatility(event)});
  }

  void put_event(const Event& event) {
    const Attribute object{'O', raw(event.object)};
    const auto holder = [&]() -> Holder& {
      return holder_of(event, event.object, std::uint64_t{event.slot} + 1);
    };
    const auto static_owner = [&] { return owner(catalog_.statics[event.field()].owner); };
    switch (event.op) {
      case Op::kAllocate: return put_allocation(event);
      case Op::kStore: return put_store(event, holder(), event.slot, event.target());
      case Op::kCopy: return put_copy(event);
      case Op::kStaticStore:
        return put('c', event,
                   {static_owner(), static_offset(event), {'O', event.value}, width(), volatility(event)});
      case Op::kRootAdd: return put('+', event, {object});
      case Op::kRootDrop: return put('-', event, {object});
      case Op::kLoad:
        return put('r', event, {object, offset(holder(), event.slot), width(), volatility(event)});
      case Op::kStaticLoad:
        return put('r', event, {static_owner(), static_offset(event), width(), volatility(event)});
      case Op::kUse: return put('r', event, {object});
      case Op::kRead:
      case Op::kWrite: return put_access(event);
      case Op::kDeath: holders_.erase(event.object); return;
      default: return;
    }
  }

  Source& source_;
  const Catalog& catalog_;
  OutputStream& output_;
  bool for_garcosim_;
  Layout layout_;
  boost::unordered_flat_map<ObjectId, Holder> holders_;
  std::vector<ObjectId> copied_;
  std::string buffer_ = std::string(kBufferSize, '\0');
  std::size_t used_ = 0;
};

}  // namespace

void write(Source& source, OutputStream& output, Dialect dialect, const Progress& progress) {
  Writer(source, output, dialect).run(progress);
}

}  // namespace heapwright::trace::text
