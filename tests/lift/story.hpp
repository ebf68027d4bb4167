#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "heapwright/trace/memory.hpp"

namespace heapwright::lift {

/// All that a trace does to its heap, in terms that depend neither on how threads interleave nor on how the
/// program is written. It shares no code with the lifter.
struct Story {
  /// The rank of the thread that made an object, and its place among that thread's, from 1. Null is {0, 0}.
  using Name = std::pair<std::size_t, std::size_t>;

  struct Life {
    Bytes size = 0;
    Name type;  ///< The first object of its class.
    /// By slot, each value with which it was written.
    std::map<std::uint32_t, std::vector<Name>> slots;
    bool dies = false;

    bool operator==(const Life&) const = default;
  };

  std::map<Name, Life> lives;
  /// What each static field ends with, without the nulls, in order of the values.
  std::vector<Name> statics;
  /// With one thread, these fix the heap at every allocation: for each, the stores and deaths before it.
  std::vector<std::pair<std::size_t, std::vector<Name>>> moments{1};
  /// How many objects its own thread had made when each died.
  std::map<Name, std::size_t> deaths;
  /// What no other thread could reach at any time, so that its death does not depend on the schedule.
  std::set<Name> unshared;
  std::size_t threads = 0;
  std::size_t requests = 0;

  /// `is_lifted` leaves out the arrays that a lifted program's `main` makes for its own slots.
  Story(const trace::Opener& open, bool is_lifted) {
    using trace::Op;
    const auto trace = trace::MemoryTrace::read(*open(trace::kEverything));
    const auto is_own = [&](const trace::Event& allocation) {
      return is_lifted && trace.catalog.frames[trace.catalog.sites[allocation.site()].frame].method == "main";
    };
    // Threads that allocate are ranked by their place in the tree of starts.
    std::map<ThreadId, std::vector<std::size_t>> paths;
    std::map<std::vector<std::size_t>, std::size_t> made;
    for (const trace::Event& event : trace.events) {
      if (event.op == Op::kAllocate && !is_own(event)) made[paths[event.thread]] = 0;
      if (event.op != Op::kThreadStart) continue;
      std::vector<std::size_t> path = paths[event.thread];
      path.push_back(paths.size());
      paths[ThreadId{event.index}] = path;
    }
    threads = made.size();

    std::map<ObjectId, Name> names{{ObjectId::kNull, {}}};
    std::map<StaticId, Name> held;
    std::map<Name, ClassId> classes;
    std::map<Name, ThreadId> makers;
    std::vector<Name> published;
    const auto value_of = [&](ObjectId holder, std::uint32_t slot) {
      const auto& slots = lives[names.at(holder)].slots;
      return slots.contains(slot) ? slots.at(slot).back() : Name{};
    };
    const auto write = [&](ObjectId holder, std::uint32_t slot, Name value) {
      lives[names.at(holder)].slots[slot].push_back(value);
      ++moments.back().first;
    };
    for (const trace::Event& event : trace.events) {
      if (event.op == Op::kAllocate && !is_own(event)) {
        const auto maker = made.find(paths[event.thread]);
        names[event.object] = {std::distance(made.begin(), maker), ++maker->second};
        lives[names[event.object]].size = event.size();
        classes[names[event.object]] = trace.catalog.sites[event.site()].type;
        makers[names[event.object]] = event.thread;
        moments.emplace_back();
      }
      if (!names.contains(event.object)) continue;
      if (event.op == Op::kRootAdd && makers[names[event.object]] != event.thread) {
        published.push_back(names[event.object]);
      }
      if (event.op == Op::kStore && (event.flags & trace::kClearing) == 0) {
        write(event.object, event.slot, names.at(event.target()));
      } else if (event.op == Op::kCopy) {
        std::vector<Name> values(event.count);
        for (std::uint32_t at = 0; at < event.count; ++at)
          values[at] = value_of(event.target(), event.index + at);
        for (std::uint32_t at = 0; at < event.count; ++at) write(event.object, event.slot + at, values[at]);
      } else if (event.op == Op::kStaticStore && names.contains(event.target())) {
        published.push_back(held[event.field()] = names[event.target()]);
      } else if (event.op == Op::kDeath) {
        lives[names[event.object]].dies = true;
        deaths[names[event.object]] = made.at(paths[makers.at(names[event.object])]);
        moments.back().second.push_back(names[event.object]);
      }
      requests += event.op == Op::kRequestBegin ? 1 : 0;
    }
    for (auto& moment : moments) std::sort(moment.second.begin(), moment.second.end());
    for (const auto& [field, value] : held) {
      if (value != Name{}) statics.push_back(value);
    }
    std::sort(statics.begin(), statics.end());
    std::map<ClassId, Name> firsts;
    for (const auto& [name, type] : classes) lives[name].type = firsts.emplace(type, name).first->second;
    find_unshared(std::move(published));
  }

  [[nodiscard]] std::map<Name, std::size_t> deaths_of(const std::set<Name>& some) const {
    std::map<Name, std::size_t> chosen = deaths;
    std::erase_if(chosen, [&](const auto& death) { return !some.contains(death.first); });
    return chosen;
  }

 private:
  void find_unshared(std::vector<Name> shared) {
    for (const auto& [name, life] : lives) unshared.insert(name);
    while (!shared.empty()) {
      const Name name = shared.back();
      shared.pop_back();
      if (unshared.erase(name) == 0) continue;
      for (const auto& [slot, values] : lives[name].slots)
        shared.insert(shared.end(), values.begin(), values.end());
    }
  }
};

}  // namespace heapwright::lift
