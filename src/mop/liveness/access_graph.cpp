#include "heapwright/mop/liveness/access_graph.hpp"

#include <algorithm>

#include "heapwright/base/error.hpp"
#include "heapwright/mop/liveness/automaton.hpp"

namespace heapwright::mop::liveness {
namespace {

using GraphNodes = std::vector<std::vector<AccessGraph::Edge>>;

std::string name_of_label(const Program& program, Label label) {
  if (label < kElements) return program.fields[label].name;
  return label == kElements ? "[]" : fmt::format("[{}]", label - kFirstElement);
}

/// Moore's algorithm. Nodes keep the order of their first members.
GraphNodes minimized(const GraphNodes& nodes) {
  std::vector<std::uint32_t> classes(nodes.size());
  while (true) {
    GraphNodes merged;
    std::vector<std::uint32_t> refined;
    std::map<std::vector<AccessGraph::Edge>, std::uint32_t> ids;
    for (std::vector<AccessGraph::Edge> edges : nodes) {
      for (AccessGraph::Edge& edge : edges) edge.target = classes[edge.target];
      if (const auto any = std::ranges::find(edges, "[]", &AccessGraph::Edge::label); any != edges.end()) {
        std::erase_if(edges, [target = any->target](const AccessGraph::Edge& edge) {
          return edge.target == target && edge.label[0] == '[' && edge.label != "[]";
        });
      }
      const auto [found, is_new] = ids.try_emplace(edges, static_cast<std::uint32_t>(merged.size()));
      if (is_new) merged.push_back(std::move(edges));
      refined.push_back(found->second);
    }
    if (refined == classes) return merged;
    classes = std::move(refined);
  }
}

AccessGraph explore(const Program& program, Automaton& automaton, std::string root, Demand demand) {
  constexpr std::size_t kMostStates = 200;
  AccessGraph graph{std::move(root)};
  std::vector<State> states{automaton.start(demand)};
  if (states[0] == kDead) return graph;
  const auto node_of = [&](State state) {
    if (state > kAllPaths && states.size() >= kMostStates && std::ranges::count(states, state) == 0) {
      graph.is_cut_short = true;
      state = kAllPaths;
    }
    const auto node = static_cast<std::uint32_t>(std::ranges::find(states, state) - states.begin());
    if (node == states.size()) states.push_back(state);
    return node;
  };
  while (graph.nodes.size() < states.size()) {
    const State state = states[graph.nodes.size()];
    std::vector<AccessGraph::Edge>& edges = graph.nodes.emplace_back();
    if (state == kAllPaths) edges.push_back({std::string(kAnyPath), node_of(kObjectAlone)});
    for (const Edge& edge : automaton.edges(state))
      edges.push_back({name_of_label(program, edge.label), node_of(edge.target)});
  }
  graph.is_cut_short =
      graph.is_cut_short || (automaton.gave_up() && std::ranges::count(states, kAllPaths) > 0);
  graph.nodes = minimized(graph.nodes);
  return graph;
}

Place first_place_on(const ControlFlow& flow, std::uint32_t line) {
  std::uint32_t nearest = 0;
  const auto distance = [&](std::uint32_t other) { return std::max(line, other) - std::min(line, other); };
  for (Place place = 0; place < flow.size(); ++place) {
    if (flow.at(place).statement == nullptr) continue;
    const std::uint32_t found = flow.program.line_of(flow.at(place).statement->at);
    if (found == line) return place;
    if (nearest == 0 || distance(found) <= distance(nearest)) nearest = found;
  }
  fail("{}:{}: no statement starts on this line{}", flow.program.file, line,
       nearest == 0 ? "" : fmt::format("; the nearest is on line {}", nearest));
}

}  // namespace

LineGraphs graphs_at(const Analysis& analysis, std::uint32_t line) {
  const Program& program = analysis.flow.program;
  const Place place = first_place_on(analysis.flow, line);
  const Method& method = program.methods[analysis.flow.method_of(place)];
  Automaton automaton(analysis, analysis.flow.future_at(place), 10 * Automaton::kUsualBudget);
  LineGraphs found{line, method.name};
  for (Register local = 0; local < method.locals.size(); ++local) {
    if (!method.locals[local].type.is_reference()) continue;
    found.graphs.push_back(
        explore(program, automaton, method.locals[local].name, analysis.demand(place, local)));
  }
  for (std::uint32_t id = 0; id < program.fields.size(); ++id) {
    const Field& field = program.fields[id];
    if (!field.is_static || !field.type.is_reference()) continue;
    found.graphs.push_back(explore(program, automaton, program.classes[field.owner].name + '.' + field.name,
                                   analysis.readers(analysis.aliases.link(Aliases::kStatics, id))));
  }
  return found;
}

}  // namespace heapwright::mop::liveness
