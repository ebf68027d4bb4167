#pragma once

#include <optional>
#include <vector>

#include "heapwright/sim/heap.hpp"
#include "heapwright/sim/liveness/stacks.hpp"
#include "heapwright/sim/remembered_set.hpp"

namespace heapwright::sim {

/// Where access graphs are followed. Any other object is kept if it is a root, and keeps all that it reaches.
struct Selection {
  const SiteSet* sites = nullptr;    ///< Null for all.
  std::uint32_t depth = UINT32_MAX;  ///< Only objects fewer than so many links from a root.
};
inline constexpr Selection kByReachability{.depth = 0};

/// Marks by walking the heap and the access graphs together. An object's tag holds the paths that have been
/// followed from it, and it is visited again for any others.
class PathMarker {
 public:
  PathMarker(Heap& heap, const AnalyzedProgram& program) : heap_(heap), program_(program), stacks_(program) {}

  void on_event(const trace::Event& event) { stacks_.on_event(event); }

  /// Objects below `young_start` are passed over, and `remembered` has their links to the others.
  void mark(Selection selection, Address young_start = 0, const RememberedSet& remembered = {});
  /// Whether some graph cost too much to follow, so that all was kept beneath a reference.
  [[nodiscard]] bool gave_up() const { return selection_.depth > 0 && automaton_->gave_up(); }

 private:
  using State = mop::liveness::State;

  struct Visit {
    Object* object;
    State state;
    std::uint32_t depth;
  };

  [[nodiscard]] bool is_selected(const Object& object, std::uint32_t depth) const;
  [[nodiscard]] const std::vector<mop::liveness::Label>& fields_of(const Object& object) const;
  [[nodiscard]] bool is_array(const Object& object) const { return fields_of(object).empty(); }
  State state_of_link(const Object& holder, std::uint32_t slot);
  void reach(Object& object, State state, std::uint32_t depth);
  void follow(const Visit& visit);

  Heap& heap_;
  const AnalyzedProgram& program_;
  Stacks stacks_;
  std::optional<mop::liveness::Automaton> automaton_;  // Kept while the future stays the same.
  Selection selection_;
  Address young_start_ = 0;
  std::vector<Visit> queue_;
};

}  // namespace heapwright::sim
