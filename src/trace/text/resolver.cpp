#include "heapwright/trace/text/resolver.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "heapwright/trace/text/line_scanner.hpp"

namespace heapwright::trace::text {
namespace {

template <typename... Args>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw BadLine{fmt::format(format, std::forward<Args>(args)...)};
}

}  // namespace

template <typename Make>
[[gnu::always_inline]] inline std::uint32_t Resolver::Numbering::id_of(std::uint32_t number, Make make) {
  if (number < small_.size() && small_[number] != kUnknown) [[likely]] {
    return small_[number];
  }
  constexpr std::uint32_t kSmall = 1 << 20;
  if (number < kSmall && number >= small_.size()) small_.resize(number + 1, kUnknown);
  std::uint32_t& id = number < kSmall ? small_[number] : large_.try_emplace(number, kUnknown).first->second;
  if (id == kUnknown) id = raw(make(number - 1));
  return id;
}

[[gnu::always_inline]] inline ThreadId Resolver::thread_of(std::uint32_t number) {
  return ThreadId{threads_.id_of(
      number, [this](std::uint32_t written) { return catalog_.threads.add({fmt::format("T{}", written)}); })};
}

/// Each class has one site, of the same number.
[[gnu::always_inline]] inline ClassId Resolver::class_of(std::uint32_t number) {
  return ClassId{classes_.id_of(number, [this](std::uint32_t written) {
    const auto named = class_file_.find(written);
    const ClassId id =
        catalog_.classes.add(named != class_file_.end() ? named->second : Class{fmt::format("C{}", written)});
    catalog_.sites.add({id});
    return id;
  })};
}

StaticId Resolver::static_of(const Event& draft) {
  const bool by_index = (draft.flags & kByIndex) != 0;
  const ClassId owner = class_of(draft.index);
  StaticId& id =
      statics_[std::uint64_t{raw(owner)} << 32 | std::uint64_t{draft.slot} << 1 | (by_index ? 1 : 0)];
  if (id == StaticId::kNone) {
    id = catalog_.statics.add(
        {owner, fmt::format("{}{}", by_index ? 'I' : 'F', draft.slot), by_index ? 0 : draft.slot});
  }
  return id;
}

[[gnu::noinline]] ObjectId Resolver::scattered_object(std::uint64_t number) const {
  const auto found = scattered_.find(number);
  if (found == scattered_.end()) refuse("unknown object {}: no earlier line allocates it", number);
  return found->second;
}

[[gnu::always_inline]] inline ObjectId Resolver::object_or_null(ObjectId number) const {
  // Worked out without a branch on null, which comes at random.
  const std::uint64_t is_object = number == ObjectId::kNull ? 0 : 1;
  const std::uint64_t place = (raw(number) - base_ - 1) & -is_object;
  if (place < run_) [[likely]] {
    return ObjectId{place + is_object};
  }
  return number == ObjectId::kNull ? number : scattered_object(raw(number));
}

inline ObjectId Resolver::object(ObjectId number) const {
  if (number == ObjectId::kNull) refuse("object 0 is null, which can only be stored");
  return object_or_null(number);
}

inline ObjectId Resolver::add_object(std::uint64_t number) {
  if (number == 0) refuse("object 0 is null, and cannot be allocated: ids start at 1");
  if (run_ == 0) base_ = number - 1;
  if (scattered_.empty() && number - base_ == run_ + 1) return ObjectId{++run_};
  const ObjectId id{run_ + scattered_.size() + 1};
  if (number - base_ - 1 < run_ || !scattered_.emplace(number, id).second) {
    refuse("object {} is allocated twice: ids must be unique", number);
  }
  return id;
}

[[gnu::always_inline]] inline void Resolver::resolve_access(Event& draft) {
  if (draft.value > kMaxNumber)
    refuse("a field of {} bytes is over the limit of {}", draft.value, format_count(kMaxNumber));
  if (draft.op == Op::kUse && draft.object == ObjectId::kNull) draft.op = Op::kRead;
  draft.object = object_or_null(draft.object);
  draft.index = raw(class_of(draft.index));
  draft.count = static_cast<std::uint32_t>(std::exchange(draft.value, 0));
}

inline void Resolver::resolve_allocation(Event& draft) {
  // A trace made by hand may be careless with small sizes, but a short line must not claim gigabytes of
  // slots.
  constexpr Bytes kSlotsOnTrust = 1024;
  if (draft.size() == 0) refuse("an object cannot have a size of 0");
  if (draft.slot > std::max(draft.size(), kSlotsOnTrust)) {
    refuse("{} slots cannot fit in an object of {} bytes", draft.slot, draft.size());
  }
  draft = Event::allocate(draft.thread, add_object(raw(draft.object)), SiteId{raw(class_of(draft.index))},
                          draft.size(), draft.slot);
}

inline bool Resolver::resolve_root(Event& draft) {
  draft.object = object(draft.object);
  const Root key(draft.object, draft.thread);
  if (draft.op == Op::kRootAdd) {
    ++roots_[key];
    return true;
  }
  const auto found = roots_.find(key);
  if (found == roots_.end()) {
    ++unmatched_drops_;
    return false;
  }
  if (--found->second == 0) roots_.erase(found);
  return true;
}

bool Resolver::resolve_change(Event& draft) {
  switch (draft.op) {
    case Op::kAllocate: resolve_allocation(draft); return true;
    case Op::kRootAdd:
    case Op::kRootDrop: return resolve_root(draft);
    case Op::kStore:
      draft.object = object(draft.object);
      draft.value = raw(object_or_null(draft.target()));
      return true;
    case Op::kStaticStore:
      draft.index = raw(static_of(draft));
      draft.value = raw(object_or_null(draft.target()));
      draft.slot = 0;
      draft.flags &= kVolatile;
      return true;
    default: return false;
  }
}

void Resolver::resolve(Event*& draft, const Event* end) {
  for (Event* next = draft; next != end; draft = ++next) {
    next->thread = thread_of(raw(next->thread));
    if (next->op >= Op::kUse) {
      resolve_access(*next);
    } else if (!resolve_change(*next)) {
      return;
    }
  }
}

}  // namespace heapwright::trace::text
