#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "heapwright/mop/liveness/aliases.hpp"

// Heap reference analysis, after Khedker, Sanyal and Karkare (2007). As in their access graphs, a step stands
// for one load in the program's text, which keeps graphs finite under loops and recursion. Unlike them, all
// graphs share their nodes, so one backward pass builds them and no set of paths is ever copied.
namespace heapwright::mop::liveness {

/// A field's number, `kElements`, or `kFirstElement` plus a constant index.
using Label = std::uint32_t;
inline constexpr Label kFirstElement = kElements + 1;

/// What may yet be done with a reference: a node of the shared graph.
using Demand = std::uint32_t;
inline constexpr Demand kNoDemand = 0;

struct Node {
  enum class Kind : std::uint8_t {
    kAnyOf,       ///< Whatever `next` demands.
    kTouch,       ///< The object itself is needed.
    kEverything,  ///< So is all that it reaches.
    kStep,        ///< Link `value` is loaded, and its target meets `next`.
    kOverwrite,   ///< A store comes first, so no step of `next` sees what `slots` hold now.
    kEnter,       ///< Call `value` passes it to the parameter `next`.
    kReturn,      ///< It is a result. `next` has an entry for each caller.
    kStored,      ///< It is put in the heap or a static. `next` has an entry for each load that may find it.
    kIfExecuted,  ///< `next`, if the instruction at `value` is still to come.
  };

  Kind kind = Kind::kAnyOf;
  std::uint32_t value = 0;
  std::uint32_t slots = 0;  ///< A bit for each of the first 32. A step has that of its link, if it is known.
  std::vector<Demand> next;
};

class Analysis {
 public:
  /// The work allowed for each instruction. A method that needs more falls back to "everything is live".
  static constexpr std::uint64_t kUsualEffort = 2000;

  /// The program must outlive it.
  explicit Analysis(const Program& program, Parameters parameters = Parameters::kFixed,
                    std::uint64_t effort = kUsualEffort);

  /// On a register, before an instruction of its method.
  [[nodiscard]] Demand demand(Place place, Register holder) const;
  /// On what a load, a copy or a call gives.
  [[nodiscard]] Demand result(Place place) const { return results_[place]; }
  /// On whatever a link holds, whoever its holder is. That is all there is to know of a static.
  [[nodiscard]] Demand readers(Link link) const { return link == kNoLink ? kNoDemand : first_link_ + link; }

  [[nodiscard]] const Node& node(Demand demand) const { return nodes_[demand]; }
  [[nodiscard]] std::size_t node_count() const { return nodes_.size(); }
  /// False if the object is not touched for it, under any stack.
  [[nodiscard]] bool is_live(Demand demand) const { return live_[demand]; }

  /// The methods in which everything is taken to be live, in order.
  [[nodiscard]] const std::vector<std::uint32_t>& fallbacks() const { return fallbacks_; }
  /// A sentence for each, with its place.
  [[nodiscard]] std::vector<std::string> warnings() const;

  const ControlFlow flow;
  const Aliases aliases;

 private:
  friend class GraphBuilder;

  /// It holds at `place`, and before it as far as the next change.
  struct Change {
    Place place;
    Demand demand;
  };
  using History = std::vector<Change>;  // By falling place.

  void find_live_nodes();

  std::vector<Node> nodes_;
  std::vector<bool> live_;
  Demand first_link_ = 0;
  std::vector<Demand> results_;
  std::vector<std::vector<History>> histories_;  // By method and register. A fallback has none.
  std::vector<std::uint32_t> fallbacks_;
};

}  // namespace heapwright::mop::liveness
