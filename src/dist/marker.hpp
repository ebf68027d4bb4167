#pragma once

#include <cstdint>
#include <vector>

#include "heapwright/dist/host.hpp"
#include "heapwright/dist/id_table.hpp"
#include "heapwright/dist/waves.hpp"

namespace heapwright::dist {

/// One node's part in global tricolour marking, and the border of its space.
///
/// It knows the colours of its own objects. Of another's it knows only whether it has been *shaded*: made
/// grey, or named in a mark that will arrive. Objects are allocated black.
class Marker {
 public:
  explicit Marker(Host& host) : host_(host), batches_(host.options.nodes) {}

  [[nodiscard]] bool is_active() const { return active_; }
  /// Greys the roots.
  void start();
  void shade_roots();
  /// Forgets the references to other spaces that are no longer held here.
  void stop();

  /// Whether nothing need be done about the reference. Only while active.
  bool is_shaded(Ref ref);
  /// Shades it in this node's view. If that is news, the caller must `queue` it by the next cut.
  bool tint(Ref ref);
  void queue(Ref ref);
  void shade(Ref ref) {
    if (tint(ref)) queue(ref);
  }
  /// The caller must shade its referents.
  void blacken(Object& object);
  void born(Object& object);

  /// Lets it scan that many more objects.
  void grant(std::uint64_t objects) { allowance_ += objects; }
  [[nodiscard]] bool can_run() const { return !grey_.empty() && allowance_ > 0; }
  /// Scans a few objects.
  void run();
  void take_marks(Message& message);
  /// Sends the marks that wait for their batch to fill, and gives its part in the tally of the next wave.
  Tally close_wave();
  [[nodiscard]] std::uint64_t objects_scanned() const { return scanned_; }

  /// What a message carries for a reference.
  Ref send_out(Ref ref);
  /// The reference that a message carries.
  Ref take_in(Ref wire);
  /// Whether its owner is sure to keep the object through local collections, for this space's sake.
  bool may_hold(Ref ref);

  /// By receiver.
  [[nodiscard]] const std::vector<std::vector<Ref>>& batches() const { return batches_; }

 private:
  /// A reference to another space, which its owner has recorded as entering.
  struct Exit {
    std::uint16_t expiry = 0;  // It is forgotten at the end of this cycle, unless it is held again.
    std::uint16_t shaded = 0;  // The last cycle in which it was.

    bool operator==(const Exit&) const = default;
  };
  static_assert(kMaxCycles + 2 <= UINT16_MAX);

  Exit& hold(Exit& exit) const {
    exit.expiry = host_.stamp.cycle + 1;
    return exit;
  }

  /// Null and the statics have id 0, which wraps round.
  [[nodiscard]] bool needs_no_mark(Ref ref) const { return ref.id() - 1 >= host_.stamp.flip; }
  void count_marked(const Object& object);
  void flush(NodeId to);
  void flush();

  Host& host_;
  bool active_ = false;
  IdTable<Exit> exits_;
  std::vector<std::uint32_t> grey_;
  std::vector<std::vector<Ref>> batches_;
  std::vector<NodeId> batched_;  // Those with a batch, and some that have been sent.
  std::uint64_t allowance_ = 0;
  std::uint64_t scanned_ = 0;
  std::uint64_t marked_objects_ = 0;
  Bytes marked_bytes_ = 0;
  bool progressed_ = false;  // An object has changed colour since the last cut.
  // Mark messages sent less those received, by when they were sent.
  std::int64_t balance_of_this_wave_ = 0;
  std::int64_t balance_of_earlier_waves_ = 0;
};

}  // namespace heapwright::dist
