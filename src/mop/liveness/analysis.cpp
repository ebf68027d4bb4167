#include "heapwright/mop/liveness/analysis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace heapwright::mop::liveness {
namespace {

constexpr Demand kTouchDemand = 1;
constexpr Demand kTotalDemand = 2;

/// The most work for a whole program, which also bounds the graph's memory.
constexpr std::uint64_t kTotalEffort = 400'000'000;
/// The work of changing a register's demand, where looking at one is 1.
constexpr std::uint64_t kEffortOfChange = 32;

}  // namespace

/// Walks each method backward, once. The nodes that join methods, and those at the end of a loop, are made
/// first and filled later, so nothing is iterated.
class GraphBuilder {
 public:
  explicit GraphBuilder(Analysis& analysis)
      : analysis_(analysis), flow_(analysis.flow), aliases_(analysis.aliases), nodes_(analysis.nodes_) {
    nodes_ = {{}, {Kind::kTouch}, {Kind::kEverything}};
    analysis.first_link_ = static_cast<Demand>(nodes_.size());
    nodes_.resize(nodes_.size() + aliases_.link_count(), {Kind::kStored});
    for (const Method& method : flow_.program.methods) {
      returns_.push_back(add({Kind::kReturn}));
      nodes_.resize(nodes_.size() + method.parameter_count);
    }
    analysis.results_.resize(flow_.size());
    analysis.histories_.resize(returns_.size());
  }

  void build(std::uint32_t method, std::uint64_t effort) {
    method_ = method;
    routine_ = &flow_.code.routines[method];
    demands_.assign(routine_->register_count, kNoDemand);
    analysis_.histories_[method].resize(demands_.size());
    work_ = 0;
    landings_.clear();
    loops_.clear();
    for (Place place = flow_.entry(method); place < flow_.end(method); ++place) {
      const Place target = flow_.jump_target(place);
      if (target != kNowhere && target > place) ++landings_[target].jumps;
    }
    const std::uint64_t allowed = effort * (flow_.end(method) - flow_.entry(method));
    for (place_ = flow_.end(method); place_-- > flow_.entry(method);) {
      follow_jumps();
      transfer(flow_.at(place_));
      if (const auto found = landings_.find(place_); found != landings_.end())
        found->second.demands = demands_;
      if (work_ > allowed) return give_up();
    }
    for (Register local = 0; local < flow_.program.methods[method].parameter_count; ++local)
      nodes_[parameter(method, local)].next = {demands_[local]};
  }

 private:
  using Kind = Node::Kind;

  struct Landing {
    std::uint32_t jumps = 0;  // Those that the walk has yet to meet.
    std::vector<Demand> demands;
  };

  Demand add(Node node) {
    nodes_.push_back(std::move(node));
    return static_cast<Demand>(nodes_.size() - 1);
  }

  [[nodiscard]] Demand parameter(std::uint32_t method, Register local) const {
    return returns_[method] + 1 + local;
  }

  Demand either(Demand first, Demand second) {
    if (first == second || second == kNoDemand) return first;
    return first == kNoDemand ? second : add({.next = {first, second}});
  }

  void set(Register holder, Demand demand) {
    if (holder == routine_->null_register || demands_[holder] == demand) return;
    work_ += kEffortOfChange;
    demands_[holder] = demand;
    analysis_.histories_[method_][holder].push_back({place_, demand});
  }

  void need(Register holder, Demand demand) { set(holder, either(demand, demands_[holder])); }

  /// For an assignment: gives the demand on the new value, and leaves none on the old.
  Demand take(Register to) {
    if (to == kNoRegister) return kNoDemand;
    const Demand demand = demands_[to];
    set(to, kNoDemand);
    return demand;
  }

  /// Makes `demands_` those that hold just after the instruction.
  void follow_jumps() {
    const Opcode opcode = flow_.at(place_).opcode;
    if (opcode == Opcode::kLoopNext) return open_loop();
    if (opcode == Opcode::kLoopStart) {
      for (const auto& [local, at_end] : loops_.back()) nodes_[at_end].next.push_back(demands_[local]);
      loops_.pop_back();
    }
    const bool falls = flow_.falls_through(place_);
    const auto landing = landings_.find(flow_.jump_target(place_));
    const bool jumps = landing != landings_.end();
    if (falls && !jumps) return;
    work_ += demands_.size();
    for (Register each = 0; each < demands_.size(); ++each)
      set(each,
          either(falls ? demands_[each] : kNoDemand, jumps ? landing->second.demands[each] : kNoDemand));
    if (jumps && --landing->second.jumps == 0) landings_.erase(landing);
  }

  /// At the end of a loop, a local that the body reads also has the demand at its start, not yet known.
  void open_loop() {
    std::set<Register> read;
    for (Place place = flow_.jump_target(place_); place < place_; ++place, ++work_) {
      read.insert({flow_.at(place).holder, flow_.at(place).from});
      if (!enters_method(flow_.at(place))) continue;
      for (const Register argument : flow_.arguments(place)) read.insert(argument);
    }
    auto& ends = loops_.emplace_back();
    for (const Register local : read) {
      if (local >= routine_->null_register) break;
      set(local, ends.emplace_back(local, add({.next = {demands_[local]}})).second);
    }
  }

  /// The link that the instruction names.
  [[nodiscard]] Label label() const {
    const Instruction& instruction = flow_.at(place_);
    if (instruction.opcode == Opcode::kCopy) return kElements;
    if (instruction.expr->kind != Expr::Kind::kElement) return instruction.expr->id;
    const auto index = flow_.constant(instruction.expr->operands[1]);
    return index && *index >= 0 && *index < INT32_MAX ? kFirstElement + static_cast<Label>(*index)
                                                      : kElements;
  }

  [[nodiscard]] std::uint32_t slot_bit(Label label) const {
    if (label == kElements) return 0;
    const std::uint32_t slot = label > kElements ? label - kFirstElement : flow_.at(place_).id;
    return slot < 32 ? 1U << slot : 0;
  }

  Demand element_readers(Link link, Label label) {
    const auto [found, is_new] = element_readers_.try_emplace({link, label});
    if (is_new) found->second = add({Kind::kStored});
    return found->second;
  }

  /// Tells the rest of the program what becomes of the result of a load, a copy or a call.
  Demand publish(Demand result) {
    analysis_.results_[place_] = result;
    if (result == kNoDemand || !flow_.is_reachable(place_)) return result;
    const Demand entry = add({Kind::kIfExecuted, place_, 0, {result}});
    const Link link = aliases_.read_at(place_);
    const Demand source = link == kNoLink ? returns_[flow_.at(place_).expr->id] : analysis_.readers(link);
    nodes_[source].next.push_back(entry);
    if (link != kNoLink && label() >= kElements) {
      const Demand readers = element_readers(link, label());
      nodes_[readers].next.push_back(entry);
    }
    return result;
  }

  void load(Register holder, Demand result) {
    const Label link = label();
    need(holder, add({Kind::kStep, link, slot_bit(link), {publish(result)}}));
  }

  void store(const Instruction& instruction) {
    const Label link = label();
    const Link written = aliases_.written_at(place_);
    if (demands_[instruction.holder] > kTouchDemand && slot_bit(link) != 0)
      set(instruction.holder, add({Kind::kOverwrite, 0, slot_bit(link), {demands_[instruction.holder]}}));
    need(instruction.holder, kTouchDemand);
    if (link <= kElements) return need(instruction.from, analysis_.readers(written));
    need(instruction.from, element_readers(written, link));
    need(instruction.from, element_readers(written, kElements));
  }

  void call(const Instruction& instruction) {
    publish(take(instruction.to));
    Register local = 0;
    for (const Register argument : flow_.arguments(place_)) {
      if (argument != kNoRegister)
        need(argument, add({Kind::kEnter, place_, 0, {parameter(instruction.expr->id, local)}}));
      ++local;
    }
  }

  void transfer(const Instruction& instruction) {
    switch (instruction.opcode) {
      case Opcode::kMove: return need(instruction.from, take(instruction.to));
      case Opcode::kNew: return set(instruction.to, kNoDemand);
      case Opcode::kLoad:
      case Opcode::kLoadElement: return load(instruction.holder, take(instruction.to));
      case Opcode::kLoadStatic: publish(take(instruction.to)); return;
      case Opcode::kStore:
      case Opcode::kStoreElement: return store(instruction);
      case Opcode::kStoreStatic:
        return need(instruction.from, analysis_.readers(aliases_.written_at(place_)));
      case Opcode::kStoreWeak:
      case Opcode::kCheckCast:
      case Opcode::kUse: return need(instruction.holder, kTouchDemand);
      case Opcode::kCopy:
        need(instruction.holder, kTouchDemand);
        return load(instruction.from, analysis_.readers(aliases_.written_at(place_)));
      case Opcode::kCall:
      case Opcode::kSpawn: return call(instruction);
      case Opcode::kReturn: return need(instruction.from, returns_[method_]);
      default: return;
    }
  }

  /// Whatever enters the method, by any way, is needed with all that it reaches.
  void give_up() {
    analysis_.fallbacks_.push_back(method_);
    analysis_.histories_[method_].clear();
    for (place_ = flow_.entry(method_); place_ < flow_.end(method_); ++place_) {
      const Instruction& instruction = flow_.at(place_);
      const bool has_result = instruction.opcode == Opcode::kCall && instruction.to != kNoRegister;
      if (has_result || aliases_.read_at(place_) != kNoLink) publish(kTotalDemand);
    }
    for (Register local = 0; local < flow_.program.methods[method_].parameter_count; ++local)
      nodes_[parameter(method_, local)].next = {kTotalDemand};
  }

  Analysis& analysis_;
  const ControlFlow& flow_;
  const Aliases& aliases_;
  std::vector<Node>& nodes_;
  std::vector<Demand> returns_;  // By method. The nodes of its parameters follow each.
  std::map<std::pair<Link, Label>, Demand> element_readers_;

  std::uint32_t method_ = 0;
  const Routine* routine_ = nullptr;
  Place place_ = 0;
  std::vector<Demand> demands_;  // By register.
  std::map<Place, Landing> landings_;
  std::vector<std::vector<std::pair<Register, Demand>>> loops_;
  std::uint64_t work_ = 0;
};

Analysis::Analysis(const Program& program, Parameters parameters, std::uint64_t effort)
    : flow(program, parameters), aliases(flow) {
  GraphBuilder builder(*this);
  for (std::uint32_t method = 0; method < program.methods.size(); ++method)
    builder.build(method, std::min(effort, kTotalEffort / flow.size()));
  find_live_nodes();
}

void Analysis::find_live_nodes() {
  std::vector<std::vector<Demand>> sources(nodes_.size());
  std::vector<Demand> pending{kTouchDemand, kTotalDemand};
  for (Demand demand = 0; demand < nodes_.size(); ++demand) {
    if (nodes_[demand].kind == Node::Kind::kStep) {
      pending.push_back(demand);
    } else {
      for (const Demand next : nodes_[demand].next) sources[next].push_back(demand);
    }
  }
  live_.resize(nodes_.size());
  while (!pending.empty()) {
    const Demand demand = pending.back();
    pending.pop_back();
    if (live_[demand]) continue;
    live_[demand] = true;
    pending.insert(pending.end(), sources[demand].begin(), sources[demand].end());
  }
}

Demand Analysis::demand(Place place, Register holder) const {
  const std::vector<History>& histories = histories_[flow.method_of(place)];
  if (histories.empty()) return kTotalDemand;
  const History& history = histories[holder];
  const auto earlier =
      std::ranges::partition_point(history, [&](const Change& change) { return change.place >= place; });
  return earlier == history.begin() ? kNoDemand : std::prev(earlier)->demand;
}

std::vector<std::string> Analysis::warnings() const {
  std::vector<std::string> warnings;
  for (const std::uint32_t id : fallbacks_) {
    const Method& method = flow.program.methods[id];
    warnings.push_back(
        fmt::format("{}: {} has too many locals and branches to analyse, so everything is live in it",
                    flow.program.place_of(method.at), method.name));
  }
  return warnings;
}

}  // namespace heapwright::mop::liveness
