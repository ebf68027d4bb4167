// Turns an access graph into regular expressions, by eliminating its nodes one at a time.

#include <algorithm>
#include <set>

#include "heapwright/mop/liveness/access_graph.hpp"

namespace heapwright::mop::liveness {
namespace {

using Terms = std::vector<std::string>;  // One after another.
using Choices = std::set<Terms>;

constexpr std::size_t kMostChoices = 24;
constexpr std::size_t kLongestText = 2000;

std::string spell(const Terms& terms) {
  std::string text;
  for (const std::string& term : terms) text += (text.empty() || term[0] == '[' ? "" : ".") + term;
  return text;
}

/// One term for all the choices that are not empty.
std::string group(const Choices& choices) {
  std::string text;
  std::size_t terms = 0;
  for (const Terms& choice : choices) {
    if (!choice.empty()) text += (text.empty() ? "" : "|") + spell(choice);
    terms += choice.size();
  }
  return terms == 1 && text.find_last_of("*+?") != text.size() - 1 ? text : '(' + text + ')';
}

Choices concatenate(Choices heads, Choices tails) {
  for (Choices* part : {&tails, &heads}) {
    if (heads.size() * tails.size() > kMostChoices && part->size() > 1)
      *part = {{group(*part) + (part->contains({}) ? "?" : "")}};
  }
  Choices joined;
  for (const Terms& head : heads) {
    for (const Terms& tail : tails) {
      Terms terms = head;
      for (const std::string& term : tail) {
        if (!terms.empty() && term == terms.back() + '*') {
          terms.back() += '+';
        } else {
          terms.push_back(term);
        }
      }
      joined.insert(std::move(terms));
    }
  }
  return joined;
}

/// The nodes from which there is no way on but back. Every path is a prefix of one that ends in such a node.
std::vector<bool> last_nodes(const AccessGraph& graph) {
  const std::size_t count = graph.nodes.size();
  std::vector reaches(count, std::vector<bool>(count));
  for (std::uint32_t from = 0; from < count; ++from) {
    for (std::vector<std::uint32_t> pending{from}; !pending.empty();) {
      const std::uint32_t node = pending.back();
      pending.pop_back();
      if (reaches[from][node]) continue;
      reaches[from][node] = true;
      for (const AccessGraph::Edge& edge : graph.nodes[node]) pending.push_back(edge.target);
    }
  }
  std::vector<bool> last(count, true);
  for (std::size_t from = 0; from < count; ++from) {
    for (std::size_t to = 0; to < count; ++to)
      last[from] = last[from] && (!reaches[from][to] || reaches[to][from]);
  }
  return last;
}

}  // namespace

std::optional<std::vector<std::string>> expressions_of(const AccessGraph& graph) {
  if (graph.nodes.empty()) return std::vector<std::string>();
  // Row `count` is the way in, and column `count` the way out.
  const std::size_t count = graph.nodes.size();
  std::vector ways(count + 1, std::vector<Choices>(count + 1));
  ways[count][0] = {Terms()};
  const std::vector<bool> last = last_nodes(graph);
  for (std::size_t node = 0; node < count; ++node) {
    if (last[node]) ways[node][count] = {Terms()};
    for (const AccessGraph::Edge& edge : graph.nodes[node]) ways[node][edge.target].insert({edge.label});
  }
  for (std::size_t node = count; node-- > 0;) {
    Choices turns = std::exchange(ways[node][node], {});
    turns = turns.empty() ? Choices{Terms()} : Choices{Terms{group(turns) + '*'}};
    for (std::size_t from = 0; from <= count; ++from) {
      const Choices in = concatenate(std::exchange(ways[from][node], {}), turns);
      for (std::size_t to = 0; to <= count && !in.empty(); ++to) {
        ways[from][to].merge(concatenate(in, ways[node][to]));
        if (group(ways[from][to]).size() > kLongestText) return std::nullopt;
      }
    }
    ways[node].assign(count + 1, {});
  }
  std::vector<std::string> expressions;
  for (Terms terms : ways[count][count]) {
    terms.insert(terms.begin(), graph.root);
    expressions.push_back(spell(terms));
  }
  return expressions;
}

}  // namespace heapwright::mop::liveness
