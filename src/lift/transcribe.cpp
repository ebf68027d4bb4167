#include "heapwright/lift/transcribe.hpp"

#include <fmt/core.h>

#include "heapwright/base/error.hpp"
#include "heapwright/lift/navigator.hpp"

namespace heapwright::lift {
namespace {

class Transcriber {
 public:
  Transcriber(const trace::Source& source, const Survey& survey, Types& types, Origins& origins)
      : source_(source),
        survey_(survey),
        types_(types),
        origins_(origins),
        is_jvm_(survey.header.properties.contains("jvm")),
        static_cells_(survey.catalog.statics.size(), kNoCell) {}

  void take(const trace::Event& event) {
    if (is_write(event)) {
      threads_.switch_to(event.thread);
      if (event.op == Op::kAllocate) bury();
      navigator_.next_write();
    }
    switch (event.op) {
      case Op::kAllocate: return allocate(event);
      case Op::kStore: return store(event);
      case Op::kStaticStore: return set_cell(static_cell(event.field()), find(event, event.target()));
      case Op::kCopy: return copy(event);
      case Op::kRootAdd: return add_root(event);
      case Op::kRootDrop: return drop_root(event);
      case Op::kLoad: navigator_.observe_load(edge_of(event, event.object, event.slot, 1)); [[fallthrough]];
      case Op::kUse:
      case Op::kRead:
      case Op::kWrite:
        if (!survey_.last_use.empty() && is_use(event)) use(event);
        return;
      case Op::kStaticLoad:
        if (const std::uint32_t cell = static_cells_[event.index]; cell != kNoCell) {
          navigator_.observe_load(navigator_.cell(cell).edge);
        }
        return;
      case Op::kDeath: return die(event);
      default: return mark(event);
    }
  }

  [[nodiscard]] bool is_too_long() const {
    return overflowed_ || threads_.operation_count() > kMaxReplayedEvents;
  }

  /// What stacks hold when the trace ends stays alive, as a root.
  Script finish() {
    if (!threads_.has_begun()) threads_.switch_to(ThreadId::kNone);
    bury();
    for (Id id = 1; id <= newest_; ++id) {
      if (survey_.death[id] != kNever || heap_.at(id).roots == 0) continue;
      threads_.resume(heap_.at(id).last_held.thread);
      set_cell(new_root(), &heap_.at(id));
    }
    return std::move(script_);
  }

 private:
  using Op = trace::Op;
  using Event = trace::Event;
  using Object = ShadowHeap::Object;
  using EdgeId = ShadowHeap::EdgeId;
  static constexpr std::uint32_t kNoCell = ~std::uint32_t{0};

  static Id id_of(const Object* object) { return object == nullptr ? 0 : object->id; }

  Object& live(const Event& event, ObjectId id) {
    if (!heap_.is_alive(static_cast<Id>(id)))
      source_.reject(event, fmt::format("object {} is not alive", raw(id)));
    return heap_.at(static_cast<Id>(id));
  }
  Object* find(const Event& event, ObjectId id) { return id == ObjectId::kNull ? nullptr : &live(event, id); }

  EdgeId edge_of(const Event& event, ObjectId id, std::uint32_t slot, std::uint32_t count) {
    const Object& holder = live(event, id);
    if (std::uint64_t{slot} + count > holder.slot_count) {
      source_.reject(event, fmt::format("object {} has no such slot", raw(id)));
    }
    return holder.edges + slot;
  }

  void allocate(const Event& event) {
    const auto [type, length] = types_.of(event);
    std::uint32_t slot_count = survey_.catalog.class_of(event.site()).slot_count(event);
    if (!types_.is_array(type)) slot_count = static_cast<std::uint32_t>(types_.slots(type).size());
    overflowed_ = !heap_.has_room_for(slot_count);
    if (overflowed_) return;
    Object& object = heap_.add(++newest_, type, slot_count);
    navigator_.append({.action = types_.is_array(type) ? Action::kNewArray : Action::kNew,
                       .subject = origins_.of(event.site(), type),
                       .b = newest_,
                       .number = length});
    navigator_.created(object, origins_.place_of(event.site()));
  }

  void store(const Event& event) {
    const EdgeId edge = edge_of(event, event.object, event.slot, 1);
    Object& holder = live(event, event.object);
    Object* target = find(event, event.target());
    const bool is_element = types_.is_array(holder.type);
    const FieldId field = is_element ? 0 : types_.slots(holder.type)[event.slot];
    const bool is_weak = !is_element && types_.is_weak(field);
    if (is_weak && (event.flags & trace::kClearing) != 0)
      return;  // The runtime that runs the replay does that.

    navigator_.fetch(holder);
    if (target != nullptr) navigator_.fetch(*target);
    if (heap_.edge(edge).target != id_of(target)) navigator_.rescue(edge, true);
    navigator_.access(edge, true);
    navigator_.append({.action = is_element ? Action::kStoreElement : Action::kStore,
                       .subject = is_element ? holder.type : field,
                       .a = holder.id,
                       .b = id_of(target),
                       .number = is_element ? event.slot : 0});
    if (target != nullptr && is_element) types_.note_element(holder.type, target->type);
    if (target != nullptr && !is_element) types_.note_field(field, target->type);
    if (!is_weak) heap_.link(edge, id_of(target));
  }

  void copy(const Event& event) {
    const EdgeId from = edge_of(event, event.target(), event.index, event.count);
    const EdgeId to = edge_of(event, event.object, event.slot, event.count);
    Object& giver = live(event, event.target());
    Object& taker = live(event, event.object);
    if (!types_.holds_references(giver.type) || !types_.holds_references(taker.type)) {
      source_.reject(event, "only arrays of references can be copied");
    }
    navigator_.fetch(giver);
    navigator_.fetch(taker);
    overwritten_.clear();
    for (std::uint32_t done = 0; done < event.count; ++done) {
      const std::uint32_t at = to > from ? event.count - 1 - done : done;
      const Id value = heap_.edge(from + at).target;
      if (const Id old = heap_.edge(to + at).target; old != 0) overwritten_.emplace_back(to + at, old);
      if (value != 0) types_.note_element(taker.type, heap_.at(value).type);
      heap_.link(to + at, value);
    }
    for (const auto& [edge, old] : overwritten_) {
      if (heap_.at(old).referrers == 0) navigator_.rescue(edge, heap_.at(old));
    }
    // The first turn places any latches. The second dates the accesses after them.
    for (int turn = 0; turn < 2; ++turn) {
      const std::uint32_t before = threads_.now().time;
      for (std::uint32_t at = 0; at < event.count; ++at) {
        navigator_.access(from + at, false);
        navigator_.access(to + at, true);
      }
      if (threads_.now().time == before) break;
    }
    const auto number = static_cast<std::uint32_t>(script_.copies.size());
    script_.copies.push_back({event.index, event.slot, event.count});
    navigator_.append({.action = Action::kCopy, .a = giver.id, .b = taker.id, .number = number});
  }

  std::uint32_t new_root() { return navigator_.add_cell(Action::kLoadRoot, 0, script_.roots++); }

  /// The static fields of a JVM's library are many and dull, so they are numbered with its roots.
  std::uint32_t static_cell(StaticId id) {
    std::uint32_t& cell = static_cells_[raw(id)];
    if (cell != kNoCell) return cell;
    const trace::Catalog& catalog = survey_.catalog;
    if (is_jvm_ && !catalog.classes[catalog.statics[id].owner].application) return cell = new_root();
    script_.statics.push_back(types_.field_of(id));
    return cell = navigator_.add_cell(Action::kLoadStatic, script_.statics.back(), 0);
  }

  void set_cell(std::uint32_t number, Object* target) {
    const Navigator::Cell cell = navigator_.cell(number);
    const bool is_static = cell.load == Action::kLoadStatic;
    if (target != nullptr) navigator_.fetch(*target);
    if (heap_.edge(cell.edge).target != id_of(target)) navigator_.rescue(cell.edge, true);
    navigator_.access(cell.edge, true);
    navigator_.append({.action = is_static ? Action::kStoreStatic : Action::kStoreRoot,
                       .subject = cell.subject,
                       .b = id_of(target),
                       .number = cell.number});
    if (is_static && target != nullptr) types_.note_field(cell.subject, target->type);
    heap_.link(cell.edge, id_of(target));
  }

  static bool is_runtimes(const Event& root) {
    return root.root_kind() == trace::RootKind::kVm || root.root_kind() == trace::RootKind::kJni;
  }

  void add_root(const Event& event) {
    Object& object = live(event, event.object);
    if (!is_runtimes(event)) {
      ++object.roots;
      object.rooted_by = event.thread;
      return;
    }
    if (spare_roots_.empty()) spare_roots_.push_back(new_root());
    roots_of_[object.id].push_back(spare_roots_.back());
    set_cell(spare_roots_.back(), &object);
    spare_roots_.pop_back();
  }

  void drop_root(const Event& event) {
    Object& object = live(event, event.object);
    if (is_runtimes(event) ? roots_of_[object.id].empty() : object.roots == 0) {
      source_.reject(event, fmt::format("object {} has no such root", object.id));
    }
    if (is_runtimes(event)) {
      spare_roots_.push_back(roots_of_[object.id].back());
      roots_of_[object.id].pop_back();
      return set_cell(spare_roots_.back(), nullptr);
    }
    if (object.roots == 1 && survey_.death[object.id] == newest_ + 1 && object.reached_after != newest_) {
      if (event.thread != ThreadId::kNone) threads_.switch_to(event.thread);
      navigator_.keep(object);
    }
    --object.roots;
  }

  void use(const Event& event) {
    Object& object = live(event, event.object);
    const bool is_last = survey_.last_use[object.id] == ++uses_;
    if (object.was_used && !is_last) return;
    object.was_used = true;
    threads_.switch_to(event.thread);
    navigator_.fetch(object, !is_last);
    navigator_.append({.action = Action::kUse, .a = object.id});
  }

  void die(const Event& event) {
    dead_.push_back(&live(event, event.object));
    if (dead_.back()->roots == kNever)
      source_.reject(event, fmt::format("object {} dies twice", raw(event.object)));
    dead_.back()->roots = kNever;
  }

  /// What a stack holds may have come from an object that now dies.
  void bury() {
    const std::uint32_t thread = threads_.current();
    for (const Object* holder : dead_) {
      for (EdgeId edge = holder->edges; edge < holder->edges + holder->slot_count; ++edge) {
        const Id target = heap_.edge(edge).target;
        if (target == 0 || survey_.death[target] == newest_ + 1 || heap_.at(target).roots == 0) continue;
        if (const ThreadId rooted_by = heap_.at(target).rooted_by; rooted_by != ThreadId::kNone) {
          threads_.switch_to(rooted_by);
        }
        navigator_.rescue(edge, false);
      }
    }
    threads_.resume(thread);
    for (const Object* object : dead_) heap_.clear(*object);
    for (Object* object : dead_) {
      if (object->referrers != 0) fail_on_referrer(*object);
      navigator_.forget(*object);
      heap_.remove(*object);
    }
    dead_.clear();
  }

  [[noreturn]] static void fail_on_referrer(const Object& object) {
    fail("the trace is damaged: object {} dies while another still holds it", object.id);
  }

  void mark(const Event& event) {
    if (event.op == Op::kTime || event.op == Op::kCollection || event.op == Op::kBind) return;
    threads_.switch_to(event.thread);
    if (event.op == Op::kThreadStart) threads_.start(ThreadId{event.index});
    if (event.op == Op::kThreadEnd) threads_.end();
    if (event.op == Op::kThreadJoin) threads_.join(ThreadId{event.index});
    if (event.op == Op::kCall || event.op == Op::kRequestBegin) {
      threads_.append({.action = event.op == Op::kCall ? Action::kCall : Action::kRequest,
                       .subject = origins_.callee_of(FrameId{event.index})});
    } else if (event.op == Op::kReturn || event.op == Op::kRequestEnd) {
      threads_.append({.action = Action::kReturn});
    }
  }

  const trace::Source& source_;
  const Survey& survey_;
  Types& types_;
  Origins& origins_;
  bool is_jvm_;
  Script script_;
  Id newest_ = 0;
  ShadowHeap heap_;
  Threads threads_{script_, newest_};
  Navigator navigator_{heap_, threads_, types_, survey_, newest_};
  std::vector<std::uint32_t> static_cells_;
  boost::unordered_flat_map<Id, std::vector<std::uint32_t>> roots_of_;
  std::vector<std::uint32_t> spare_roots_;
  std::vector<Object*> dead_;
  std::vector<std::pair<EdgeId, Id>> overwritten_;
  std::uint64_t uses_ = 0;
  bool overflowed_ = false;
};

}  // namespace

std::optional<Script> transcribe(const trace::Opener& open, const Survey& survey, Types& types,
                                 Origins& origins, const Progress& progress) {
  const auto source = open(trace::kEverything);
  Transcriber transcriber(*source, survey, types, origins);
  for (auto batch = source->next(); !batch.empty(); batch = source->next()) {
    for (const trace::Event& event : batch) {
      transcriber.take(event);
      if (transcriber.is_too_long()) return std::nullopt;
    }
    progress(source->fraction());
  }
  return transcriber.finish();
}

}  // namespace heapwright::lift
