#include "heapwright/trace/generator/program.hpp"

#include <algorithm>
#include <bit>

#include "heapwright/trace/generator/classes.hpp"

// No expression here draws two random numbers: the order of evaluation would be the compiler's choice.

namespace heapwright::trace::generator {
namespace {

using Mix = GeneratorOptions::Mix;

constexpr Bytes kLiveBytesPerTableSlot = 128;
constexpr Bytes kMaxTableLength = 1024;
constexpr std::uint32_t kMaxChildren = 4;
constexpr std::uint32_t kMaxCopyLength = 16;
/// An array is at most this share of the live size, so that one action allocates less than half of it.
constexpr Bytes kArrayShare = 32;

}  // namespace

std::span<const Program::Weight> Program::weights() {
  static constexpr std::array kWeights{
      Weight{&Program::build, 220, 8},   Weight{&Program::link, 70, 14},   Weight{&Program::follow, 120, 8},
      Weight{&Program::forget, 20, 5},   Weight{&Program::publish, 16, 9}, Weight{&Program::fetch, 20, 2},
      Weight{&Program::share, 2, 4},     Weight{&Program::copy, 32, 0},    Weight{&Program::touch, 470, 0},
      Weight{&Program::browse, 30, 950},
  };
  return kWeights;
}

Program::Program(const GeneratorOptions& options, std::vector<Event>& events)
    : options_(options),
      events_(events),
      random_(options.seed),
      table_length_(std::min(options.live_size / kLiveBytesPerTableSlot, kMaxTableLength)),
      table_count_(options.live_size / kLiveBytesPerTableSlot / table_length_),
      roots_(static_count() + std::size_t{options.threads} * kLocals) {
  for (const auto& [action, program, garcosim] : weights()) {
    actions_.insert(actions_.end(), options.mix == Mix::kProgram ? program : garcosim, action);
  }
  for (std::uint32_t type = 0; type < kTypes.size(); ++type) {
    types_.insert(types_.end(), kTypes[type].percent, type);
  }
  start();
}

void Program::start() {
  for (std::uint32_t table = 0; table < table_count_; ++table) {
    store_static(table, allocate(kObjectArray, table_length_));
  }
  for (std::uint32_t other = 2; other <= options_.threads; ++other) {
    events_.push_back(options_.plain ? Event::static_load(ThreadId{other}, StaticId{1})
                                     : Event{.op = Op::kThreadStart, .thread = thread(), .index = other});
  }
}

void Program::step(std::uint64_t emitted_before) {
  emitted_before_ = emitted_before;
  if (allocated_since_prune_ > options_.live_size / 2) prune();
  if (options_.mix == Mix::kGarcosim || random_.percent(2)) thread_ = random_.below(options_.threads);
  (this->*actions_[random_.below(actions_.size())])();
}

/// Evicts whatever is over the live size. The tables come first among the roots, so they always fit.
void Program::prune() {
  allocated_since_prune_ = 0;
  heap_.prune(
      roots_, options_.live_size,
      [&](std::size_t root, ObjectId object) {
        const auto index = static_cast<std::uint32_t>(root);
        events_.push_back(index < static_count()
                              ? Event::static_store(thread(), StaticId{index + 1}, ObjectId::kNull)
                              : Event::root_drop(ThreadId{(index - static_count()) / kLocals + 1}, object));
      },
      [&](ObjectId holder, std::uint32_t slot) {
        events_.push_back(Event::store(thread(), holder, slot, ObjectId::kNull));
      });
}

/// A new object, with children that only it holds: a list or a tree, and with back pointers a cycle.
void Program::build() {
  Ref parent = allocate();
  const Ref argument = any_local();
  if (heap_[parent].slot_count > 0 && argument != Ref::kNull && random_.percent(25)) {
    store(parent, any_slot(parent), argument, kNotAUse);
  }
  set_local(parent);
  for (auto left = random_.below(kMaxChildren + 1); left > 0 && heap_[parent].slot_count > 0; --left) {
    const std::uint32_t slot = any_slot(parent);
    if (slot == 0 && heap_[parent].type == kWeakHandle) continue;
    const Ref child = allocate();
    store(parent, slot, child, kNotAUse);
    if (heap_[child].slot_count == 0) continue;
    if (random_.percent(20)) store(child, 0, parent, kNotAUse);
    if (random_.percent(50)) parent = child;
  }
}

void Program::link() {
  const Ref holder = any_local();
  const Ref target = random_.percent(30) ? Ref::kNull : any_local();
  if (heap_[holder].slot_count > 0) store(holder, any_slot(holder), target);
}

void Program::follow() {
  const Ref holder = any_local();
  if (heap_[holder].slot_count == 0) return;
  const std::uint32_t slot = any_slot(holder);
  if (slot == 0 && heap_[holder].type == kWeakHandle) return;  // Its target may be dead.
  events_.push_back(Event::load(thread(), id(holder), slot));
  if (const Ref target = heap_.slots(holder)[slot]; target != Ref::kNull) set_local(target);
}

void Program::forget() { set_local(Ref::kNull); }

void Program::publish() {
  const std::uint32_t place = random_.skewed_below(table_count_ * table_length_);
  store(roots_[place / table_length_], place % table_length_, any_local());
}

void Program::fetch() {
  const std::uint32_t place = random_.skewed_below(table_count_ * table_length_);
  const Ref table = roots_[place / table_length_];
  events_.push_back(Event::static_load(thread(), StaticId{place / table_length_ + 1}));
  events_.push_back(Event::load(thread(), id(table), place % table_length_));
  set_local(heap_.slots(table)[place % table_length_]);
}

void Program::share() {
  const std::uint32_t field = table_count_ + random_.below(kLooseStatics);
  store_static(field, any_local());
}

/// Copies into an array from itself, from another or from a table. It takes as many events when `plain`.
void Program::copy() {
  const Ref to = any_local();
  if (to == Ref::kNull || heap_[to].type != kObjectArray) return;
  Ref from = any_local();
  if (from == Ref::kNull || heap_[from].type != kObjectArray) {
    from = random_.percent(75) ? to : roots_[random_.below(table_count_)];
  }
  const std::uint32_t count =
      1 + random_.below(std::min({heap_[from].slot_count, heap_[to].slot_count, kMaxCopyLength}));
  const std::uint32_t from_slot = random_.below(heap_[from].slot_count - count + 1);
  const std::uint32_t to_slot = random_.below(heap_[to].slot_count - count + 1);
  if (emitted_before_ + events_.size() + count > options_.events)
    return;  // Cut short, the two forms would differ.
  std::array<Ref, kMaxCopyLength> values{};
  std::ranges::copy(heap_.slots(from).subspan(from_slot, count), values.begin());
  for (std::uint32_t index = 0; index < count; ++index) {
    heap_.slots(to)[to_slot + index] = values[index];
    if (options_.plain) {
      events_.push_back(Event::store(thread(), id(to), to_slot + index, id(values[index])));
    } else if (index + 1 < count) {
      events_.push_back(Event::load(thread(), id(from), from_slot + index));
    } else {
      events_.push_back(Event::copy(thread(), id(from), from_slot, id(to), to_slot, count));
    }
  }
}

void Program::touch() {
  const Ref ref = any_local();
  const std::uint32_t choice = random_.below(10);
  if (ref != Ref::kNull) access(ref, choice < 6 ? Op::kRead : choice < 8 ? Op::kWrite : Op::kUse);
}

/// Accesses a class, or an object anywhere in the shared heap.
void Program::browse() {
  const Op op = random_.percent(88) ? Op::kRead : Op::kWrite;
  if (random_.percent(30)) {
    const std::uint32_t type = random_.below(kTypes.size());
    const std::uint32_t offset = kLayout.header_size + 8 * random_.below(8);
    events_.push_back({op, 0, thread(), ObjectId::kNull, 0, offset, type + 1, 8});
    return;
  }
  const std::uint32_t place = random_.skewed_below(table_count_ * table_length_);
  Ref ref = heap_.slots(roots_[place / table_length_])[place % table_length_];
  if (ref == Ref::kNull) ref = any_local();
  if (ref == Ref::kNull) ref = roots_[place / table_length_];
  if (heap_[ref].slot_count > 0) {
    if (const Ref child = heap_.slots(ref)[any_slot(ref)]; child != Ref::kNull) ref = child;
  }
  access(ref, op);
}

Program::Ref Program::allocate() {
  const std::uint32_t type = types_[random_.below(types_.size())];
  if (kTypes[type].kind == ClassKind::kInstance) return allocate(type, kTypes[type].references);
  // Each doubling of the length is a quarter as likely.
  const auto doublings = static_cast<std::uint32_t>(std::countr_zero(random_.next() | 1 << 20)) / 2;
  const std::uint32_t length = 1 + random_.below((kTypes[type].bytes == 1 ? 48 : 12) << doublings);
  const Bytes most = std::min(options_.max_array, options_.live_size / kArrayShare);
  return allocate(type, std::clamp<Bytes>(most / kTypes[type].bytes, 1, length));
}

Program::Ref Program::allocate(std::uint32_t type, std::uint32_t length) {
  const Type& shape = kTypes[type];
  const std::uint32_t body = shape.kind == ClassKind::kInstance
                                 ? length * kLayout.reference_size + shape.bytes
                                 : length * shape.bytes;
  const std::uint32_t size = (kLayout.header_size + body + kLayout.alignment - 1) & -kLayout.alignment;
  const ObjectId object{++objects_};
  allocated_since_prune_ += size;
  events_.push_back(Event::allocate(thread(), object, SiteId{type + 1}, size, length));
  return heap_.allocate(object, type, size, shape.kind == ClassKind::kPrimitiveArray ? 0 : length);
}

void Program::store(Ref holder, std::uint32_t slot, Ref target, std::uint8_t flags) {
  const bool weak = slot == 0 && heap_[holder].type == kWeakHandle;
  if (!weak) heap_.slots(holder)[slot] = target;
  events_.push_back(
      Event::store(thread(), id(holder), slot, weak && options_.plain ? ObjectId::kNull : id(target), flags));
}

void Program::store_static(std::uint32_t field, Ref target) {
  roots_[field] = target;
  events_.push_back(Event::static_store(thread(), StaticId{field + 1}, id(target)));
}

/// Touches a primitive field or element, or the header of an array of references.
void Program::access(Ref ref, Op op) {
  const ModelHeap::Object& object = heap_[ref];
  if (op == Op::kUse) return events_.push_back(Event::use(thread(), object.id));
  const std::uint32_t first = kLayout.header_size + object.slot_count * kLayout.reference_size;
  const std::uint32_t offset = first < object.size ? first + 8 * random_.below((object.size - first) / 8) : 8;
  events_.push_back({op, 0, thread(), object.id, 0, offset, 0, 8});
}

void Program::set_local(Ref target) {
  Ref& local = any_local();
  if (target != Ref::kNull) events_.push_back(Event::root_add(thread(), id(target)));
  if (local != Ref::kNull) events_.push_back(Event::root_drop(thread(), id(local)));
  local = target;
}

}  // namespace heapwright::trace::generator
