#include "heapwright/lift/navigator.hpp"

#include <algorithm>

namespace heapwright::lift {
namespace {

constexpr std::uint32_t kRecentTicks = 8;
constexpr std::size_t kMostPending = 22;
constexpr int kFullTrust = 16;
constexpr std::size_t kShortPath = 48;
constexpr std::uint32_t kReferrersTried = 6;
constexpr std::uint32_t kMostDeadEnds = 32;
/// How far back a load may lead, as to a parent, without being taken for the way in.
constexpr int kBackLinks = 3;

/// As far as the trace tells, the program has had it in a local since the replay last had it.
bool is_on_a_stack(const ShadowHeap::Object& object) { return object.roots > 0 && !object.was_loaded; }

}  // namespace

std::uint32_t Navigator::add_cell(Action load, std::uint32_t subject, std::uint32_t number) {
  const auto id = static_cast<std::uint32_t>(cells_.size());
  cells_.push_back({heap_.add_cell(id), load, subject, number, {threads_.current()}});
  return id;
}

void Navigator::access(EdgeId id, bool writes) {
  const ShadowHeap::Edge& edge = heap_.edge(id);
  Ownership& ownership =
      edge.is_cell() ? cells_[edge.holder - ShadowHeap::kCell].ownership : heap_.at(edge.holder).ownership;
  threads_.access(ownership, std::uint64_t{edge.holder} << 32 | id, writes);
}

void Navigator::touch(Object& object) {
  if (object.last_held.thread != threads_.current()) {
    earlier_holds_[{object.id, object.last_held.thread}] = object.last_held.time;
    set_pending(object, false);
  }
  object.last_held = threads_.now();
  object.last_tick = hand().tick;
  object.was_loaded = false;
}

/// An object is pending only for the thread that had it last.
void Navigator::set_pending(Object& object, bool is_pending) {
  if (!object.is_pending && !is_pending) return;
  std::vector<Id>& pending = hands_[object.last_held.thread].pending;
  if (object.is_pending) {
    pending.erase(std::find(pending.rbegin(), pending.rend(), object.id).base() - 1);
  } else if (pending.size() == kMostPending) {
    heap_.at(pending.front()).is_pending = false;
    pending.erase(pending.begin());
  }
  if (is_pending) pending.push_back(object.id);
  object.is_pending = is_pending;
}

void Navigator::created(Object& object, std::uint32_t place) {
  if (place >= trust_.size()) trust_.resize(place + 1, {2, 2});
  object.place = place;
  object.maker = object.ownership.thread = object.last_held.thread = threads_.current();
  object.reached_after = newest_;
  touch(object);
  set_pending(object, is_written_later(object));
}

void Navigator::forget(Object& object) { set_pending(object, false); }

bool Navigator::is_recent(const Object& object) {
  return object.last_held.thread == threads_.current() && hand().tick - object.last_tick <= kRecentTicks;
}

bool Navigator::is_in_hand(const Object& object, bool is_wanted) {
  if (is_recent(object)) return true;
  if (object.referrers == 0) return false;  // It will be held in any case, and says nothing of its kind.
  // To keep an object that is wanted again by chance would break the pattern of all that lies between.
  const bool is_pending = object.is_pending && object.last_held.thread == threads_.current();
  std::int8_t& trust = trust_[object.place][is_wanted ? 1 : 0];
  trust = static_cast<std::int8_t>(std::clamp(trust + (is_pending ? 1 : -2), -kFullTrust, kFullTrust));
  return is_pending && trust > 0;
}

void Navigator::fetch(Object& object, bool awaits_use) {
  reach(object, true);
  set_pending(object, awaits_use || is_written_later(object));
}

void Navigator::reach(Object& object, bool is_sure) {
  ++credit_;
  if (!is_in_hand(object, true)) {
    if (!find_path(object)) hold(*path_.back().object);
    for (; !path_.empty(); path_.pop_back()) {
      const Link& link = path_.back();
      if (link.edge != 0) {
        load(link.edge, *link.object);
        link.object->way_in = link.edge;
        if (is_sure) ++hand().tick;
      }
      touch(*link.object);
      if (is_sure) link.object->reached_after = newest_;
      if (link.object->is_pending || (is_sure && is_written_later(*link.object)))
        set_pending(*link.object, true);
    }
  }
  touch(object);
  if (is_sure) object.reached_after = newest_;
}

/// Moves on to the next referrer that leads somewhere new: the way in, and then the newest.
bool Navigator::advance(Link& link) {
  const Object& object = *link.object;
  for (;;) {
    if (link.tries == 0 && object.way_in == 0) ++link.tries;
    if (link.tries > kReferrersTried || (link.tries > 0 && is_on_a_stack(object))) return false;
    link.edge = link.tries == 0   ? object.way_in
                : link.tries == 1 ? object.referrers
                                  : heap_.edge(link.edge).next;
    ++link.tries;
    if (link.edge == 0) return false;
    const ShadowHeap::Edge& edge = heap_.edge(link.edge);
    if (edge.is_cell() || heap_.at(edge.holder).visit != visit_) return true;
  }
}

/// Searches upwards, depth first, for a root or an object in hand. If it fails, the path ends at the object
/// that is best held.
bool Navigator::find_path(Object& wanted) {
  wanted.visit = ++visit_;
  path_.assign(1, {&wanted});
  first_path_.clear();
  bool passed_a_local = false;
  for (std::uint32_t dead_ends = 0; !path_.empty() && dead_ends < kMostDeadEnds;) {
    Link& link = path_.back();
    passed_a_local = passed_a_local || is_on_a_stack(*link.object);
    if (path_.size() > kShortPath) {
      if (passed_a_local || credit_ == 0) break;
      --credit_;
    }
    if (!advance(link)) {
      if (link.object->referrers == 0 || is_on_a_stack(*link.object)) {
        link.edge = 0;
        return false;
      }
      if (dead_ends++ == 0) first_path_ = path_;
      path_.pop_back();
      continue;
    }
    const ShadowHeap::Edge& edge = heap_.edge(link.edge);
    if (edge.is_cell()) return true;
    Object& holder = heap_.at(edge.holder);
    holder.visit = visit_;
    path_.push_back({&holder});
    if (is_in_hand(holder, false)) return true;
  }
  if (!first_path_.empty()) path_.swap(first_path_);
  cut_path();
  return false;
}

void Navigator::cut_path() {
  const auto merit = [&](const Link& link) {
    const Object& object = *link.object;
    const bool is_own = object.last_held.thread == threads_.current();
    return std::tuple(is_on_a_stack(object), object.roots > 0, is_own, is_own ? object.last_tick : 0);
  };
  const auto is_worse = [&](const Link& a, const Link& b) { return merit(a) < merit(b); };
  path_.erase(std::max_element(path_.begin(), path_.end(), is_worse) + 1, path_.end());
  path_.back().edge = 0;
}

/// Has it in hand from when this thread or its parent last did, or else from another thread.
void Navigator::hold(Object& object) {
  const std::uint32_t thread = threads_.current();
  if (object.last_held.thread == thread || earlier_holds_.contains({object.id, thread})) return;
  if (thread != 0) {
    const auto& [spawn, newest] = threads_.birth();
    if (object.maker == spawn.thread && object.id <= newest) return;
    if (object.last_held.thread == spawn.thread && object.last_held.time < spawn.time) return;
    const auto earlier = earlier_holds_.find({object.id, spawn.thread});
    if (earlier != earlier_holds_.end() && earlier->second < spawn.time) return;
  }
  threads_.hand_over(object.last_held.thread, object.id);
}

void Navigator::load(EdgeId id, const Object& target) {
  access(id, false);
  const ShadowHeap::Edge& edge = heap_.edge(id);
  if (edge.is_cell()) {
    const Cell& cell = cells_[edge.holder - ShadowHeap::kCell];
    return threads_.append(
        {.action = cell.load, .subject = cell.subject, .b = target.id, .number = cell.number});
  }
  const Object& holder = heap_.at(edge.holder);
  const std::uint32_t slot = id - holder.edges;
  if (types_.is_array(holder.type)) {
    threads_.append({.action = Action::kLoadElement,
                     .subject = holder.type,
                     .a = holder.id,
                     .b = target.id,
                     .number = slot});
  } else {
    threads_.append({.action = Action::kLoad,
                     .subject = types_.slots(holder.type)[slot],
                     .a = holder.id,
                     .b = target.id});
  }
}

void Navigator::rescue(EdgeId id, bool has_holder) {
  const ShadowHeap::Edge& edge = heap_.edge(id);
  if (edge.target == 0) return;
  Object& target = heap_.at(edge.target);
  if ((target.way_in != id && target.way_in != 0) || is_recent(target)) return;
  if (target.slot_count == 0 && target.roots == 0 && !is_written_later(target) && survey_.last_use.empty())
    return;
  if (!has_holder) reach(heap_.at(edge.holder), false);
  rescue(id, target);
}

void Navigator::rescue(EdgeId edge, Object& target) {
  if (is_recent(target)) return;
  load(edge, target);
  touch(target);
}

void Navigator::keep(Object& object) {
  // Nothing need be done if what holds it outlives it, since a later store must then cut it off. Of several
  // objects that die together, only the topmost is kept.
  Object* top = &object;
  for (std::size_t height = 0; top->reached_after != newest_ && top->referrers != 0; ++height) {
    const ShadowHeap::Edge& edge = heap_.edge(top->way_in != 0 ? top->way_in : top->referrers);
    if (edge.is_cell() || survey_.death[edge.holder] > newest_ + 1) return;
    if (height == kShortPath) {
      top = &object;
      break;
    }
    top = &heap_.at(edge.holder);
  }
  if (top->reached_after != newest_) {
    fetch(*top);
    threads_.append({.action = Action::kKeep, .a = top->id});
  }
  object.reached_after = newest_;
}

void Navigator::observe_load(EdgeId id) {
  const ShadowHeap::Edge& edge = heap_.edge(id);
  if (edge.target == 0) return;
  ++credit_;
  Object& target = heap_.at(edge.target);
  target.was_loaded = true;
  if (target.way_in == id) return;
  EdgeId back = id;
  for (int step = 0; step < kBackLinks && back != 0 && !heap_.edge(back).is_cell(); ++step) {
    if (heap_.edge(back).holder == target.id) return;
    back = heap_.at(heap_.edge(back).holder).way_in;
  }
  target.way_in = id;
}

}  // namespace heapwright::lift
