#include "heapwright/mop/liveness/aliases.hpp"

#include <set>

namespace heapwright::mop::liveness {

class Unifier {
 public:
  Unifier(const ControlFlow& flow, Aliases& result) : flow_(flow), result_(result) {}

  void run() {
    fresh();  // The statics.
    for (const Routine& routine : flow_.code.routines) {
      result_.locals_.push_back(static_cast<Group>(fields_.size()));
      for (Register local = 0; local < routine.null_register; ++local) fresh();
      results_.push_back(fresh());
    }
    result_.allocations_.resize(flow_.code.allocations.size());
    for (place_ = 0; place_ < flow_.size(); ++place_) {
      if (flow_.is_reachable(place_)) constrain(flow_.at(place_));
    }

    for (Group group = 0; group < fields_.size(); ++group) result_.parents_[group] = find(group);
    for (Group& group : result_.allocations_) group = find(group);
    for (Group group = 0; group < fields_.size(); ++group) {
      for (const auto& [field, target] : fields_[group]) {
        result_.links_[{group, field}] = result_.link_count();
        result_.targets_.push_back(find(target));
        result_.holders_.emplace(find(target), group);
      }
    }
    result_.reads_.resize(flow_.size(), kNoLink);
    result_.writes_.resize(flow_.size(), kNoLink);
    for (const auto& [place, holder, field, writes] : accesses_)
      (writes ? result_.writes_ : result_.reads_)[place] = result_.link(find(holder), field);
  }

 private:
  struct Access {
    Place place;
    Group holder;
    std::uint32_t field;
    bool writes;
  };

  Group fresh() {
    fields_.emplace_back();
    return result_.parents_.emplace_back(static_cast<Group>(result_.parents_.size()));
  }

  Group find(Group group) {
    std::vector<Group>& parents = result_.parents_;
    while (parents[group] != group) group = parents[group] = parents[parents[group]];
    return group;
  }

  void unify(Group first, Group second) {
    for (std::vector<std::pair<Group, Group>> pending{{first, second}}; !pending.empty();) {
      Group kept = find(pending.back().first);
      Group merged = find(pending.back().second);
      pending.pop_back();
      if (kept == merged) continue;
      if (fields_[kept].size() < fields_[merged].size()) std::swap(kept, merged);
      result_.parents_[merged] = kept;
      fields_[kept].merge(fields_[merged]);
      for (const auto& [field, target] : fields_[merged]) pending.emplace_back(fields_[kept][field], target);
      fields_[merged].clear();
    }
  }

  Group access(Group holder, std::uint32_t field, bool writes) {
    accesses_.push_back({place_, holder, field, writes});
    holder = find(holder);
    if (const auto found = fields_[holder].find(field); found != fields_[holder].end()) return found->second;
    const Group target = fresh();
    return fields_[holder][field] = target;
  }

  [[nodiscard]] Register null_register() const {
    return flow_.code.routines[flow_.method_of(place_)].null_register;
  }

  Group value(Register from) {
    if (from < null_register()) return result_.locals_[flow_.method_of(place_)] + from;
    return from == null_register() ? fresh() : temporaries_[from];
  }

  /// Statements share their temporaries, but no values through them.
  void assign(Register to, Group group) {
    if (to < null_register()) return unify(value(to), group);
    if (to != kNoRegister) temporaries_[to] = group;
  }

  void constrain(const Instruction& instruction) {
    const auto load = [&](Group holder, std::uint32_t field) {
      assign(instruction.to, access(holder, field, false));
    };
    const auto store = [&](Group holder, std::uint32_t field) {
      const Group target = access(holder, field, true);
      unify(target, value(instruction.from));
    };
    switch (instruction.opcode) {
      case Opcode::kMove: return assign(instruction.to, value(instruction.from));
      case Opcode::kNew: return assign(instruction.to, result_.allocations_[instruction.id] = fresh());
      case Opcode::kLoad: return load(value(instruction.holder), instruction.expr->id);
      case Opcode::kLoadElement: return load(value(instruction.holder), kElements);
      case Opcode::kLoadStatic: return load(Aliases::kStatics, instruction.id);
      case Opcode::kStore: return store(value(instruction.holder), instruction.expr->id);
      case Opcode::kStoreElement: return store(value(instruction.holder), kElements);
      case Opcode::kStoreStatic: return store(Aliases::kStatics, instruction.id);
      case Opcode::kReturn: return unify(results_[flow_.method_of(place_)], value(instruction.from));
      case Opcode::kCopy: {
        const Group elements = access(value(instruction.from), kElements, false);
        return unify(elements, access(value(instruction.holder), kElements, true));
      }
      case Opcode::kCall:
      case Opcode::kSpawn: {
        Group parameter = result_.locals_[instruction.expr->id];
        for (const Register argument : flow_.arguments(place_)) {
          if (argument != kNoRegister) unify(parameter, value(argument));
          ++parameter;
        }
        return assign(instruction.to, results_[instruction.expr->id]);
      }
      default: return;
    }
  }

  const ControlFlow& flow_;
  Aliases& result_;
  std::vector<std::map<std::uint32_t, Group>> fields_;  // Only the root of a group has any.
  std::vector<Group> results_;                          // By method.
  std::map<Register, Group> temporaries_;
  std::vector<Access> accesses_;
  Place place_ = 0;
};

Aliases::Aliases(const ControlFlow& flow) { Unifier(flow, *this).run(); }

Link Aliases::link(Group holder, std::uint32_t field) const {
  const auto found = links_.find({holder, field});
  return found == links_.end() ? kNoLink : found->second;
}

std::vector<bool> Aliases::with_ancestors(std::vector<bool> chosen) const {
  std::vector<Group> pending;
  for (std::size_t allocation = 0; allocation < chosen.size(); ++allocation) {
    if (chosen[allocation]) pending.push_back(allocations_[allocation]);
  }
  std::set<Group> expanded;
  std::set<Group> ancestors;
  while (!pending.empty()) {
    const Group group = pending.back();
    pending.pop_back();
    if (!expanded.insert(group).second) continue;
    for (auto [holder, last] = holders_.equal_range(group); holder != last; ++holder) {
      if (ancestors.insert(holder->second).second) pending.push_back(holder->second);
    }
  }
  for (std::size_t allocation = 0; allocation < chosen.size(); ++allocation) {
    if (ancestors.contains(allocations_[allocation])) chosen[allocation] = true;
  }
  return chosen;
}

}  // namespace heapwright::mop::liveness
