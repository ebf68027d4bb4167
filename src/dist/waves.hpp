#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "heapwright/dist/host.hpp"

namespace heapwright::dist {

/// The state of some nodes at one cut.
struct Tally {
  /// Those with a grey object, or where one has changed colour since the cut before.
  std::uint64_t busy_nodes = 0;
  /// Of the mark messages from before that earlier cut, those sent less those received.
  std::int64_t old_marks_in_flight = 0;
  std::uint64_t marked_objects = 0;
  Bytes marked_bytes = 0;
  std::uint64_t remembered = 0;
  Bytes remembered_bytes = 0;

  /// If this is of all nodes, then at the cut before nothing was grey, and the marks on their way were all
  /// for black objects. So marking was over. Later marks need not be waited for: the program may never stop
  /// causing them, as a node cannot see another's colours.
  [[nodiscard]] bool is_quiet() const { return busy_nodes == 0 && old_marks_in_flight == 0; }

  Tally& operator+=(const Tally& other);
};

/// Sends a message on down the tree whose root is node `header.slot`. Gives the number of children.
unsigned broadcast(Host& host, const Header& header);

/// Termination detection, by counting messages at consistent cuts (Mattern, 1987). The node where the program
/// makes a cut sends a probe down a tree, and the tallies are added on their way back. Waves may overlap.
class Waves {
 public:
  explicit Waves(Host& host) : host_(host) {}

  /// This node's own part, as it passes the cut. That is always before it takes the probe.
  void record(std::uint32_t wave, const Tally& tally) { open_[wave].sum = tally; }
  /// Takes a probe or a tally. Gives the tally of all nodes if that completes a wave that this one started.
  std::optional<Tally> take(const Message& message);
  void clear() { open_.clear(); }

 private:
  struct Wave {
    Tally sum;
    NodeId root = 0;
    unsigned awaited = 0;
  };

  Host& host_;
  std::map<std::uint64_t, Wave> open_;
};

}  // namespace heapwright::dist
