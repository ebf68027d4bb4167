#include "heapwright/mop/liveness/automaton.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <optional>
#include <set>

namespace heapwright::mop::liveness {

struct Item {
  Demand demand;
  Context context;

  auto operator<=>(const Item&) const = default;
};

struct ItemHash {
  std::size_t operator()(const Item& item) const {
    return (std::size_t{item.context.inner} << 32 | item.demand) + item.context.outer * 0x9e3779b97f4a7c15;
  }
};

/// The loads that may be applied to an object, each with the demand on its result. Sorted.
using Loads = std::vector<std::pair<Label, Item>>;

namespace {

std::uint64_t pair_key(State first, State second) { return std::uint64_t{first} << 32 | second; }

}  // namespace

class Automaton::Tables {
 public:
  Tables(const Analysis& analysis, Future future, std::uint64_t budget)
      : analysis_(analysis), future_(std::move(future)), budget_(budget), states_(kAllPaths + 1) {
    for (Entry& entry : states_) entry.loads = &ids_.try_emplace({}, kObjectAlone).first->first;
  }

 private:
  friend class Automaton;

  struct Entry {
    const Loads* loads = nullptr;
    std::optional<std::vector<Edge>> edges;
  };
  /// With the slots that are overwritten on every way to it.
  using Visit = std::pair<Item, std::uint32_t>;

  State intern(Loads loads) {
    std::ranges::sort(loads);
    loads.erase(std::unique(loads.begin(), loads.end()), loads.end());
    const auto [found, is_new] = ids_.try_emplace(std::move(loads), static_cast<State>(states_.size()));
    if (is_new) states_.push_back({&found->first});
    return found->second;
  }

  bool spend(std::uint64_t work) {
    spent_ += work;
    gave_up_ = gave_up_ || spent_ > budget_;
    return spent_ <= budget_;
  }

  /// Follows a reference wherever it may be copied, as far as the instructions that touch its object.
  State close(const std::vector<Item>& items) {
    if (const auto found = closures_.find(items); found != closures_.end()) return found->second;
    boost::unordered_flat_map<Item, std::uint32_t, ItemHash> seen;
    std::vector<Visit> pending;
    for (const Item& item : items) pending.emplace_back(item, 0);
    Loads loads;
    bool touched = false;
    while (!pending.empty()) {
      auto [item, overwritten] = pending.back();
      pending.pop_back();
      if (!analysis_.is_live(item.demand)) continue;
      if (!spend(1)) return kAllPaths;
      if (const auto [found, is_new] = seen.try_emplace(item, overwritten); !is_new) {
        if ((found->second & ~overwritten) == 0) continue;
        overwritten = found->second &= overwritten;
      }
      const Node& node = analysis_.node(item.demand);
      if (node.kind == Node::Kind::kEverything) return closures_[items] = kAllPaths;
      if (node.kind != Node::Kind::kTouch && node.kind != Node::Kind::kStep) {
        pass_on(node, item.context, overwritten, pending);
        continue;
      }
      touched = true;
      if (node.kind == Node::Kind::kStep && (node.slots & overwritten) == 0 &&
          analysis_.is_live(node.next[0]))
        loads.push_back({node.value, {node.next[0], item.context}});
    }
    return closures_[items] = touched ? intern(std::move(loads)) : kDead;
  }

  void pass_on(const Node& node, Context context, std::uint32_t overwritten, std::vector<Visit>& pending) {
    const ControlFlow& flow = analysis_.flow;
    if (node.kind == Node::Kind::kIfExecuted && !future_[node.value]) return;
    if (node.kind == Node::Kind::kReturn && context.inner != kNowhere) {
      pending.push_back({{analysis_.result(context.inner), {context.outer}}, overwritten});
      return;
    }
    if (node.kind == Node::Kind::kStored) context = {};
    if (node.kind == Node::Kind::kEnter) {
      const bool has_result = flow.program.methods[flow.at(node.value).expr->id].result.base != kVoid;
      context = has_result ? Context{node.value, context.inner} : Context{};
    }
    for (const Demand next : node.next) pending.push_back({{next, context}, overwritten | node.slots});
  }

  std::vector<Edge> find_edges(const Loads& loads) {
    std::vector<Edge> edges;
    std::vector<Item> of_any_element;
    for (auto load = loads.begin(); load != loads.end();) {
      const Label label = load->first;
      std::vector<Item> items = of_any_element;
      for (; load != loads.end() && load->first == label; ++load) items.push_back(load->second);
      if (label == kElements) of_any_element = items;
      if (const State target = close(items); target != kDead) edges.push_back({label, target});
    }
    return edges;
  }

  const Analysis& analysis_;
  Future future_;
  std::uint64_t budget_;
  std::uint64_t spent_ = 0;
  bool gave_up_ = false;
  std::deque<Entry> states_;
  std::map<Loads, State> ids_;
  std::map<std::vector<Item>, State> closures_;
  boost::unordered_flat_map<std::uint64_t, State> joins_;
  boost::unordered_flat_map<std::uint64_t, bool> covers_;
};

Automaton::Automaton(const Analysis& analysis, Future future, std::uint64_t budget)
    : tables_(std::make_unique<Tables>(analysis, std::move(future), budget)) {}

Automaton::~Automaton() = default;

const Future& Automaton::future() const { return tables_->future_; }
bool Automaton::gave_up() const { return tables_->gave_up_; }
void Automaton::refill() { tables_->spent_ = 0; }

State Automaton::start(Demand demand, Context context) { return tables_->close({{demand, context}}); }

std::span<const Edge> Automaton::edges(State state) {
  Tables::Entry& entry = tables_->states_[state];
  if (!entry.edges) entry.edges = tables_->find_edges(*entry.loads);
  return *entry.edges;
}

State Automaton::next(State state, Label label) {
  if (state == kAllPaths) return kAllPaths;
  const std::span<const Edge> all = edges(state);
  const auto found = std::ranges::lower_bound(all, label, {}, &Edge::label);
  if (found != all.end() && found->label == label) return found->target;
  return label > kElements ? next(state, kElements) : kDead;
}

State Automaton::join(State first, State second) {
  if (first == kAllPaths || second == kAllPaths) return kAllPaths;
  if (std::min(first, second) <= kObjectAlone) return std::max(first, second);
  if (const auto found = tables_->joins_.find(pair_key(first, second)); found != tables_->joins_.end())
    return found->second;
  Loads loads = *tables_->states_[first].loads;
  const Loads& more = *tables_->states_[second].loads;
  loads.insert(loads.end(), more.begin(), more.end());
  if (!tables_->spend(loads.size())) return kAllPaths;
  return tables_->joins_[pair_key(first, second)] = tables_->intern(std::move(loads));
}

bool Automaton::covers(State wide, State narrow) {
  constexpr std::size_t kMostPairs = 256;
  const auto is_plain = [](State big, State small) {
    return big == small || big == kAllPaths || small == kDead || (small == kObjectAlone && big != kDead);
  };
  if (is_plain(wide, narrow)) return true;
  if (wide == kDead || narrow == kAllPaths) return false;
  const auto [known, is_new] = tables_->covers_.try_emplace(pair_key(wide, narrow), true);
  if (!is_new || std::ranges::includes(*tables_->states_[wide].loads, *tables_->states_[narrow].loads))
    return known->second;

  // Different loads often spell the same paths. An edge that was given up on proves nothing.
  std::set<std::pair<State, State>> seen;
  for (std::vector<std::pair<State, State>> pending{{wide, narrow}}; !pending.empty();) {
    const auto [big, small] = pending.back();
    pending.pop_back();
    if (is_plain(big, small) || !seen.emplace(big, small).second) continue;
    if (big == kDead || small == kAllPaths || seen.size() > kMostPairs || gave_up())
      return known->second = false;
    for (const Edge& edge : edges(small)) pending.emplace_back(next(big, edge.label), edge.target);
  }
  return known->second = !gave_up();
}

}  // namespace heapwright::mop::liveness
