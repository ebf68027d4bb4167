#include "heapwright/profile/requests.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <tuple>

#include "heapwright/profile/escape_holders.hpp"

namespace heapwright::profile {
namespace {

/// A list that is pruned whenever it has doubled, so that a long request's lists follow its live objects.
template <typename Item>
class PrunedList {
 public:
  void add(const Item& item, const auto& prune) {
    if (items.size() == limit_) {
      prune(items);
      limit_ = std::max(limit_, 2 * items.size());
    }
    items.push_back(item);
  }

  std::vector<Item> items;

 private:
  std::size_t limit_ = 1024;
};

class RequestPass {
 public:
  RequestPass(const trace::Source& source, std::uint64_t skip)
      : source_(source), skip_(skip), heap_(source) {}

  void take(const trace::Event& event) {
    using trace::Op;
    switch (event.op) {
      case Op::kAllocate: return allocate(event);
      case Op::kStore: return store(event, {event.object, event.slot}, event.target());
      case Op::kStaticStore: return store(event, {ObjectId::kNull, event.index}, event.target());
      case Op::kCopy:
        for (const auto& [slot, target] : heap_.begin_copy(event)) store(event, slot, target);
        break;
      case Op::kRootAdd: {
        Object& object = heap_.at(event, event.object);
        ++object.roots;
        object.root_kind = event.root_kind();
        break;
      }
      case Op::kRootDrop: --heap_.at(event, event.object).roots; break;
      case Op::kDeath: return die(event);
      case Op::kCall: thread_of(event).frames.push_back(FrameId{event.index}); break;
      case Op::kReturn:
        if (auto& frames = thread_of(event).frames; !frames.empty()) frames.pop_back();
        break;
      case Op::kRequestBegin: return begin(event);
      case Op::kRequestEnd: return end(event);
      default: break;
    }
  }

  Requests finish() {
    judge_ended();
    result_.ending = source_.ending();
    result_.unfinished = requests_.size();
    result_.skipped = std::min(skip_, begun_);
    std::ranges::sort(result_.sizes);
    for (auto& [method, handler] : handlers_) result_.handlers.push_back(std::move(handler));
    std::ranges::stable_sort(result_.handlers, std::greater{}, &Handler::requests);
    for (Group& group : groups_) {
      Escape& escape = result_.escapes.emplace_back(std::move(group.escape));
      for (auto& [key, exit] : group.exits) escape.exits.push_back(std::move(exit));
      std::ranges::stable_sort(escape.exits, std::greater{}, &Exit::objects);
      result_.escaped += escape.escaped;
      result_.live_at_end += escape.live_at_end;
    }
    if (result_.live_at_end.objects > 0) find_escape_holders(heap_, source_.catalog(), result_);
    std::ranges::stable_sort(result_.escapes, std::greater{}, [](const Escape& escape) {
      return std::pair(escape.live_at_end.bytes, escape.escaped.bytes);
    });
    return std::move(result_);
  }

 private:
  using Object = SparseHeap::Object;
  using Slot = SparseHeap::Slot;

  /// A store of one of a request's objects into a slot that is not the request's.
  struct Crossing {
    Slot slot;
    ObjectId target{};
    FrameId frame{};
  };

  struct Request {
    FrameId handler{};
    heap::Volume allocated;
    std::uint64_t live = 0;
    PrunedList<ObjectId> objects;
    PrunedList<Crossing> crossings;
  };

  struct Thread {
    std::uint32_t depth = 0;
    std::uint64_t request = 0;  // Requests are numbered from 1. This is zero for one that does not count.
    bool has_served = false;
    std::vector<FrameId> frames;
  };

  struct Group {
    Escape escape;
    std::uint64_t last_request = 0;
    std::map<std::pair<std::string, std::string>, Exit> exits;  // By place and method.
  };

  using FrameKey = std::tuple<std::string, std::string, std::uint32_t>;

  Thread& thread_of(const trace::Event& event) {
    if (raw(event.thread) >= threads_.size()) threads_.resize(raw(event.thread) + 1);
    return threads_[raw(event.thread)];
  }

  Request* request_of(const Object& object) {
    const auto found = object.request == 0 ? requests_.end() : requests_.find(object.request);
    return found == requests_.end() ? nullptr : &found->second;
  }

  void begin(const trace::Event& event) {
    Thread& thread = thread_of(event);
    if (thread.depth++ > 0 || ++begun_ <= skip_) return;
    thread.request = begun_;
    requests_[begun_].handler = FrameId{event.index};
    result_.most_open = std::max(result_.most_open, ++open_);
  }

  void end(const trace::Event& event) {
    Thread& thread = thread_of(event);
    if (thread.depth == 0 || --thread.depth > 0 || thread.request == 0) return;
    --open_;
    if (!std::exchange(thread.has_served, true)) ++result_.threads;
    const std::uint64_t number = std::exchange(thread.request, 0);
    const Request& request = requests_.at(number);
    result_.sizes.push_back(request.allocated.bytes);
    result_.allocated += request.allocated;
    const std::string& method = source_.catalog().frames[request.handler].method;
    Handler& handler = handlers_[method];
    if (handler.requests++ == 0) handler.method = method;
    handler.bytes += request.allocated.bytes;
    handler.max_bytes = std::max(handler.max_bytes, request.allocated.bytes);
    ended_.push_back(number);
  }

  void allocate(const trace::Event& event) {
    judge_ended();
    const Thread& thread = thread_of(event);
    heap_.add(event).request = thread.request;
    if (thread.request == 0) {
      const bool is_set_up = begun_ <= skip_ || thread.depth > 0;  // Skipped requests are part of it.
      (is_set_up ? result_.set_up_bytes : result_.between_bytes) += event.size();
      return;
    }
    Request& request = requests_.at(thread.request);
    request.allocated += {1, event.size()};
    ++request.live;
    request.objects.add(event.object, [&](auto& ids) {
      std::erase_if(ids, [&](ObjectId id) { return heap_.find(id) == nullptr; });
    });
  }

  void store(const trace::Event& event, Slot slot, ObjectId id) {
    const Object* target = heap_.store(event, slot, id);
    Request* request = target == nullptr ? nullptr : request_of(*target);
    if (request == nullptr) return;
    if (const Object* holder = heap_.find(slot.holder);
        holder != nullptr && holder->request == target->request)
      return;
    const std::vector<FrameId>& frames = thread_of(event).frames;
    request->crossings.add({slot, id, frames.empty() ? FrameId::kNone : frames.back()},
                           [&](auto& list) { prune(list); });
  }

  /// Keeps the crossings that still stand, in their order, and for each slot only the last.
  void prune(std::vector<Crossing>& crossings) const {
    std::map<Slot, std::size_t> last;
    for (std::size_t index = 0; index < crossings.size(); ++index) last[crossings[index].slot] = index;
    std::vector<Crossing> kept;
    for (std::size_t index = 0; index < crossings.size(); ++index) {
      const Crossing& each = crossings[index];
      if (last[each.slot] == index && heap_.load(each.slot) == each.target) kept.push_back(each);
    }
    crossings = std::move(kept);
  }

  void die(const trace::Event& event) {
    const Object& object = heap_.at(event, event.object);
    if (object.escape != 0) groups_[object.escape - 1].escape.live_at_end -= {1, object.size};
    if (Request* request = request_of(object)) --request->live;
    heap_.remove(event.object);
  }

  /// Reachability is known only at an allocation and at the end, so a request is judged at the next of those.
  void judge_ended() {
    for (const std::uint64_t number : ended_) {
      if (Request& request = requests_.at(number); request.live > 0) find_escapes(number, request);
      requests_.erase(number);
    }
    ended_.clear();
  }

  void find_escapes(std::uint64_t number, Request& request) {
    ++result_.with_escapes;
    prune(request.crossings.items);
    for (const Crossing& crossing : request.crossings.items) {
      const Object* target = heap_.find(crossing.target);
      if (target == nullptr || target->escape != 0) continue;
      Exit exit{heap_.name_of(crossing.slot), true, source_.catalog().frames[crossing.frame].method};
      spread(number, crossing.target, exit, crossing.slot.holder);
    }
    for (const ObjectId id : request.objects.items) {
      const Object* object = heap_.find(id);
      if (object != nullptr && object->escape == 0 && object->roots > 0)
        spread(number, id, {std::string(kRootNames.at(raw(object->root_kind)))}, ObjectId::kNull);
    }
  }

  /// Puts an object down to an exit, with all of the request's that it reaches and that have none yet.
  void spread(std::uint64_t number, ObjectId first, const Exit& way, ObjectId holder) {
    boost::unordered_flat_map<std::uint32_t, std::uint64_t> counts;  // By group.
    std::vector<ObjectId> stack{first};
    while (!stack.empty()) {
      Object* object = heap_.find(stack.back());
      stack.pop_back();
      if (object == nullptr || object->request != number || object->escape != 0) continue;
      object->escape = group_of(object->site);
      Group& group = groups_[object->escape - 1];
      group.escape.escaped += {1, object->size};
      group.escape.live_at_end += {1, object->size};
      if (std::exchange(group.last_request, number) != number) ++group.escape.requests;
      ++counts[object->escape];
      for (const auto& [slot, target] : object->targets) stack.push_back(target);
    }
    for (const auto& [group, count] : counts) {
      Exit& exit = groups_[group - 1].exits.try_emplace({way.place, way.method}, way).first->second;
      // A path that stops short of a static field may be bettered, but not at every turn.
      const bool is_whole = !exit.path.empty() && exit.path.front().starts_with("static ");
      if (!is_whole && std::bit_width(exit.objects) != std::bit_width(exit.objects + count))
        exit.path = heap_.path_to(holder);
      exit.objects += count;
    }
  }

  /// From 1.
  std::uint32_t group_of(SiteId id) {
    const trace::Catalog& catalog = source_.catalog();
    site_groups_.resize(catalog.sites.size());
    std::uint32_t& number = site_groups_[raw(id)];
    if (number != 0) return number;
    const trace::Site& site = catalog.sites[id];
    const std::string& name = catalog.classes[site.type].name;
    Escape escape{name.empty() ? std::string(heap::kUnknownClass) : name, catalog.frames[site.frame],
                  catalog.frames[site.application_frame]};
    escape.frame.caller = escape.application_frame.caller = FrameId::kNone;
    const auto key = [](const trace::Frame& frame) { return FrameKey(frame.method, frame.file, frame.line); };
    const auto [entry, added] = group_numbers_.try_emplace(
        {escape.class_name, key(escape.frame), key(escape.application_frame)}, groups_.size() + 1);
    if (added) groups_.push_back({std::move(escape)});
    return number = entry->second;
  }

  /// By `trace::RootKind`.
  static constexpr std::array<std::string_view, 5> kRootNames{"a thread's stack", "a static field",
                                                              "a JNI reference", "the VM",
                                                              "something unrecorded, such as a stack"};

  const trace::Source& source_;
  const std::uint64_t skip_;
  SparseHeap heap_;
  Requests result_;

  std::vector<Thread> threads_;
  boost::unordered_flat_map<std::uint64_t, Request> requests_;  // Until they are judged.
  std::vector<std::uint64_t> ended_;
  std::uint64_t begun_ = 0;
  std::uint64_t open_ = 0;

  std::map<std::string, Handler> handlers_;
  std::vector<Group> groups_;
  std::vector<std::uint32_t> site_groups_;
  std::map<std::tuple<std::string, FrameKey, FrameKey>, std::uint32_t> group_numbers_;
};

}  // namespace

Bytes Requests::pool_for(double share) const {
  if (sizes.empty()) return 0;
  constexpr double kRoundingError = 1e-9;
  const auto rank =
      static_cast<std::size_t>(std::ceil(share * static_cast<double>(sizes.size()) - kRoundingError));
  return sizes[std::clamp<std::size_t>(rank, 1, sizes.size()) - 1];
}

std::optional<Requests> analyze_requests(const trace::Opener& open, std::uint64_t skip,
                                         const Progress& progress) {
  const auto source = open(trace::kGraph | trace::kDeaths | trace::kMarks);
  if (!source->header().has(trace::kHasRequests)) return std::nullopt;
  RequestPass pass(*source, skip);
  for_each_event(*source, progress, [&](const trace::Event& event) { pass.take(event); });
  return pass.finish();
}

}  // namespace heapwright::profile
