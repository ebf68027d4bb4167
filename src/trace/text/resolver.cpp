#include "heapwright/trace/text/resolver.hpp"

#include <fmt/core.h>

#include <algorithm>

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

StaticId Resolver::static_of(const Draft& draft) {
  const ClassId owner = class_of(draft.type);
  StaticId& id = statics_[std::uint64_t{raw(owner)} << 32 | std::uint64_t{draft.place} << 1 | draft.by_index];
  if (id == StaticId::kNone) {
    id = catalog_.statics.add(draft.by_index != 0
                                  ? Static{owner, fmt::format("I{}", draft.place)}
                                  : Static{owner, fmt::format("F{}", draft.place), draft.place});
  }
  return id;
}

[[gnu::noinline]] ObjectId Resolver::scattered_object(std::uint64_t number) const {
  const auto found = scattered_.find(number);
  if (found == scattered_.end()) refuse("unknown object {}: no earlier line allocates it", number);
  return found->second;
}

[[gnu::always_inline]] inline ObjectId Resolver::object_or_null(std::uint64_t number) const {
  // Worked out without a branch on null, which comes at random.
  const std::uint64_t is_object = number == 0 ? 0 : 1;
  const std::uint64_t place = (number - base_ - 1) & -is_object;
  if (place < run_) [[likely]] {
    return ObjectId{place + is_object};
  }
  return number == 0 ? ObjectId::kNull : scattered_object(number);
}

inline ObjectId Resolver::object(std::uint64_t number) const {
  if (number == 0) refuse("object 0 is null, which can only be stored");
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

[[gnu::always_inline]] inline Event Resolver::access(const Draft& draft, ThreadId thread) {
  if (draft.value > kMaxNumber)
    refuse("a field of {} bytes is over the limit of {}", draft.value, format_count(kMaxNumber));
  return {draft.op == Op::kUse && draft.object == 0 ? Op::kRead : draft.op,
          draft.flags,
          thread,
          object_or_null(draft.object),
          0,
          draft.place,
          raw(class_of(draft.type)),
          static_cast<std::uint32_t>(draft.value)};
}

inline Event Resolver::allocation(const Draft& draft, ThreadId thread) {
  // A trace made by hand may be careless with small sizes, but a short line must not claim gigabytes of
  // slots.
  constexpr Bytes kSlotsOnTrust = 1024;
  const Bytes size = draft.value;
  if (size == 0) refuse("an object cannot have a size of 0");
  if (draft.place > std::max(size, kSlotsOnTrust))
    refuse("{} slots cannot fit in an object of {} bytes", draft.place, size);
  return Event::allocate(thread, add_object(draft.object), SiteId{raw(class_of(draft.type))}, size,
                         draft.place);
}

/// Returns false for the drop of a root that the thread does not have.
inline bool Resolver::count_root(const Event& event) {
  const Root key(event.object, event.thread);
  if (event.op == Op::kRootAdd) {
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

bool Resolver::resolve_change(const Draft& draft, ThreadId thread, Event& event) {
  switch (draft.op) {
    case Op::kAllocate: event = allocation(draft, thread); return true;
    case Op::kRootAdd:
    case Op::kRootDrop:
      event = {draft.op, raw(RootKind::kStack), thread, object(draft.object)};
      return count_root(event);
    case Op::kStore: {
      const ObjectId holder = object(draft.object);
      event = Event::store(thread, holder, draft.place, object_or_null(draft.value), draft.flags);
      return true;
    }
    case Op::kStaticStore:
      event = Event::static_store(thread, static_of(draft), object_or_null(draft.value));
      event.flags = draft.flags;
      return true;
    default: return false;
  }
}

void Resolver::resolve(std::span<const Draft> drafts, Event* events, std::size_t& count) {
  count = 0;
  for (std::size_t done = 0; done < drafts.size(); count = ++done) {
    const Draft& draft = drafts[done];
    __builtin_prefetch(&draft + 32);  // Another core has just written them.
    const ThreadId thread = thread_of(draft.thread);
    if (draft.op >= Op::kUse) {
      events[done] = access(draft, thread);
    } else if (!resolve_change(draft, thread, events[done])) {
      return;
    }
  }
}

}  // namespace heapwright::trace::text
