#include "heapwright/report/access_graphs.hpp"

#include <fmt/format.h>

#include "heapwright/base/text.hpp"
#include "heapwright/report/json.hpp"
#include "heapwright/report/table.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

using mop::liveness::AccessGraph;

Json access_graph_json(const AccessGraph& graph) {
  Json edges = Json::array();
  for (std::size_t node = 0; node < graph.nodes.size(); ++node) {
    for (const auto& [label, target] : graph.nodes[node])
      edges.push_back({{"from", node}, {"to", target}, {"label", label}});
  }
  return {{"root", graph.root},
          {"paths", or_null(expressions_of(graph))},
          {"cut_short", graph.is_cut_short},
          {"nodes", graph.nodes.size()},
          {"edges", std::move(edges)}};
}

}  // namespace

std::string analysis_text(const mop::liveness::Analysis& analysis) {
  Table facts = Table::of_facts();
  facts.add({"Analysed", fmt::format("{}, with {}", counted(analysis.flow.program.methods.size(), "method"),
                                     counted(analysis.flow.size(), "instruction"))});
  facts.add({"Access graphs", counted(analysis.node_count(), "node")});
  facts.add({"Fell back in", counted(analysis.fallbacks().size(), "method")});
  return facts.text() + "\n--line N prints the paths that are live before a line.\n";
}

std::string analysis_json(const mop::liveness::Analysis& analysis,
                          const std::optional<mop::liveness::LineGraphs>& graphs) {
  const mop::Program& program = analysis.flow.program;
  Json fallbacks = Json::array();
  for (const std::uint32_t id : analysis.fallbacks())
    fallbacks.push_back(
        {{"method", program.methods[id].name}, {"line", program.line_of(program.methods[id].at)}});
  Json json{{"methods", program.methods.size()},
            {"instructions", analysis.flow.size()},
            {"nodes", analysis.node_count()},
            {"fallbacks", std::move(fallbacks)}};
  if (graphs) {
    json["line"] = graphs->line;
    json["method"] = graphs->method;
    Json& list = json["graphs"] = Json::array();
    for (const AccessGraph& graph : graphs->graphs) list.push_back(access_graph_json(graph));
  }
  return json_document(json);
}

std::string graphs_text(const mop::liveness::LineGraphs& graphs) {
  std::string live;
  std::vector<std::string_view> dead;
  for (const AccessGraph& graph : graphs.graphs) {
    if (graph.nodes.empty()) dead.push_back(graph.root);
    const std::vector too_long{
        fmt::format("{}: a graph of {}, which --dot draws", graph.root, counted(graph.nodes.size(), "node"))};
    for (const std::string& path : expressions_of(graph).value_or(too_long))
      live += "  " + printable(path) + '\n';
    if (graph.is_cut_short)
      live +=
          fmt::format("  (that of {} is too large, so ** stands for a part of it)\n", printable(graph.root));
  }
  std::string text = fmt::format("Live before line {}, in {}:\n{}", graphs.line, printable(graphs.method),
                                 live.empty() ? "  nothing\n" : live);
  if (!dead.empty()) text += fmt::format("Dead: {}\n", printable(fmt::to_string(fmt::join(dead, ", "))));
  return text;
}

// MOP's names have no quote or backslash, so they need no escaping.
std::string graphs_dot(const mop::liveness::LineGraphs& graphs) {
  std::string text = fmt::format(
      "digraph liveness {{\n  label=\"Live before line {}, in {}\"\n  rankdir=LR\n"
      "  node [shape=circle, label=\"\", width=0.25]\n",
      graphs.line, graphs.method);
  for (std::size_t id = 0; id < graphs.graphs.size(); ++id) {
    const AccessGraph& graph = graphs.graphs[id];
    if (graph.nodes.empty()) continue;
    text += fmt::format("  g{}_0 [shape=box, label=\"{}\"]\n", id, graph.root);
    for (std::size_t node = 0; node < graph.nodes.size(); ++node) {
      for (const auto& [label, target] : graph.nodes[node])
        text += fmt::format("  g{0}_{1} -> g{0}_{2} [label=\"{3}\"]\n", id, node, target, label);
    }
  }
  return text + "}\n";
}

std::string nullified_text(const mop::liveness::Nullified& nullified) {
  if (nullified.links + nullified.locals == 0)
    return "Nothing is provably dead while it is held, so nothing is added.\n";
  return fmt::format("Added {}: {} for fields, elements and statics, and {} for locals.\n",
                     counted(nullified.links + nullified.locals, "clearing"), format_count(nullified.links),
                     format_count(nullified.locals));
}

std::string nullified_json(const mop::liveness::Nullified& nullified) {
  return json_document(
      {{"links", nullified.links}, {"locals", nullified.locals}, {"warnings", nullified.warnings}});
}

}  // namespace heapwright::report
