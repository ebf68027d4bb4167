#include "heapwright/mop/liveness/link_effects.hpp"

#include <set>

#include "heapwright/base/error.hpp"
#include "heapwright/base/units.hpp"

namespace heapwright::mop::liveness {

LinkEffects::LinkEffects(const Analysis& analysis)
    : analysis_(analysis),
      flow_(analysis.flow),
      allocation_(analysis.aliases.link_count()),
      none_{Links(allocation_ + 1), Links(allocation_ + 1)},
      parallel_(none_),
      horizons_(flow_.size()) {
  if (flow_.program.methods.size() * allocation_ > kMaxSize) {
    fail("{}: its {} methods times its {} kinds of link are more than {}", flow_.program.file,
         format_count(flow_.program.methods.size()), format_count(allocation_), format_count(kMaxSize));
  }
  for (Place end = flow_.size(); end > 0;) {
    const Place start = std::min(end - 1, flow_.jump_target(end - 1));
    for (; end > start; --end) horizons_[end - 1] = start;
  }
  find_method_effects();
  for (Place place = 0; place < flow_.size(); ++place) {
    // Calls are left out: the future has the callee's instructions, unless the call is only returned to.
    if (flow_.parallel_future()[place] && !enters_method(flow_.at(place))) add(place, parallel_);
  }
  find_exits();
}

void LinkEffects::add(Place place, Effects& effects) const {
  if (!flow_.is_reachable(place)) return;
  const Instruction& instruction = flow_.at(place);
  if (enters_method(instruction)) {
    effects.reads |= methods_[instruction.expr->id].reads;
    effects.writes |= methods_[instruction.expr->id].writes;
  }
  if (instruction.opcode == Opcode::kNew) effects.reads.set(allocation_);
  const Link read = analysis_.aliases.read_at(place);
  if (read != kNoLink && analysis_.is_live(analysis_.result(place))) effects.reads.set(read);
  if (const Link written = analysis_.aliases.written_at(place); written != kNoLink)
    effects.writes.set(written);
}

void LinkEffects::find_method_effects() {
  methods_.assign(flow_.program.methods.size(), none_);
  std::vector<std::set<std::uint32_t>> users(methods_.size());
  for (Place place = 0; place < flow_.size(); ++place) {
    if (!enters_method(flow_.at(place))) {
      add(place, methods_[flow_.method_of(place)]);
    } else if (flow_.is_reachable(place)) {
      users[flow_.at(place).expr->id].insert(flow_.method_of(place));
    }
  }
  std::set<std::uint32_t> changed;
  for (std::uint32_t method = 0; method < methods_.size(); ++method) changed.insert(method);
  while (!changed.empty()) {
    const std::uint32_t method = changed.extract(changed.begin()).value();
    const auto& [reads, writes] = methods_[method];
    for (const std::uint32_t user : users[method]) {
      if (reads.is_subset_of(methods_[user].reads) && writes.is_subset_of(methods_[user].writes)) continue;
      methods_[user].reads |= reads;
      methods_[user].writes |= writes;
      changed.insert(user);
    }
  }
}

template <typename Visit>
void LinkEffects::walk_back(std::uint32_t method, Visit&& visit) const {
  Effects later = none_;
  for (Place end = flow_.end(method); end > flow_.entry(method); end = horizons_[end - 1]) {
    const Place start = horizons_[end - 1];
    const bool is_loop = start + 1 < end;
    if (!is_loop) visit(start, later.reads);
    for (Place place = start; place < end; ++place) add(place, later);
    for (Place place = end; is_loop && place-- > start;) visit(place, later.reads);
  }
}

void LinkEffects::find_exits() {
  exits_.assign(methods_.size(), none_.reads);
  std::set<std::uint32_t> changed;
  for (std::uint32_t method = 0; method < methods_.size(); ++method) changed.insert(method);
  while (!changed.empty()) {
    const std::uint32_t method = changed.extract(std::prev(changed.end())).value();
    walk_back(method, [&](Place place, const Links& later) {
      if (flow_.at(place).opcode != Opcode::kCall || !flow_.is_reachable(place)) return;
      const std::uint32_t callee = flow_.at(place).expr->id;
      if (later.is_subset_of(exits_[callee]) && exits_[method].is_subset_of(exits_[callee])) return;
      exits_[callee] |= later | exits_[method];
      changed.insert(callee);
    });
  }
}

LinkEffects::Effects LinkEffects::of(Extent extent) const {
  Effects effects = none_;
  bool is_parallel = flow_.is_parallel(extent.end);
  for (Place place = extent.begin; place < extent.end; ++place) {
    add(place, effects);
    is_parallel = is_parallel || flow_.is_parallel(place);
  }
  if (is_parallel) effects.writes |= parallel_.writes;
  return effects;
}

void LinkEffects::enter(std::uint32_t method) {
  method_ = method;
  read_ends_.assign(allocation_ + 1, 0);
  Effects later = none_;
  for (Place place = flow_.end(method); place-- > flow_.entry(method);) {
    Links found = later.reads;
    add(place, later);
    found ^= later.reads;
    for (auto link = found.find_first(); link != Links::npos; link = found.find_next(link))
      read_ends_[link] = place + 1;
  }
}

bool LinkEffects::is_read_after(Place place, Link link) const {
  return read_ends_[link] > horizons_[place] || exits_[method_][link] ||
         (flow_.is_parallel(place) && parallel_.reads[link]);
}

}  // namespace heapwright::mop::liveness
