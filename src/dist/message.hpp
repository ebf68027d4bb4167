#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "heapwright/dist/reference.hpp"

namespace heapwright::dist {

using Nanoseconds = double;

/// What a message asks, and the members of `Header` that it fills.
enum class Kind : std::uint8_t {
  // The program's. It waits for the reply to each of the first five.
  kAllocate,  ///< Make `object`, of `number` bytes and with `slot` slots.
  kLoad,      ///< Reply with `number` references from `object`[`slot`] on.
  kStore,     ///< Put the references at `object`[`slot`] on.
  kAccess,    ///< Use `object`, or its primitive fields.
  kEnter,     ///< Record that another space refers to `object`.
  kReply,
  kTurn,  ///< Run the program from step `number` on.

  // The collector's.
  kMark,     ///< Shade the references.
  kProbe,    ///< Node `slot` has started wave `number`, and wants its tally.
  kTally,    ///< That of a subtree, for wave `number`.
  kReclaim,  ///< Node `slot` has found that cycle `number` has marked all that it must.
  kStop,     ///< Node `slot` has ended the run.

  kReminder,  ///< From a node to itself, after a delay: it is time for another wave.
};

/// Those that cross the network.
inline constexpr std::array<std::string_view, 12> kKindNames{"allocate", "load",  "store",   "access",
                                                             "enter",    "reply", "turn",    "mark",
                                                             "probe",    "tally", "reclaim", "stop"};

constexpr bool is_collectors(Kind kind) { return kind >= Kind::kMark; }

/// The latest cut that a node knows of. The program makes a cut just before an allocation, where its roots
/// are complete. Every message has its sender's stamp, and a node passes a cut before it takes a message from
/// beyond it. So the states in which the nodes pass one cut are a consistent snapshot (Lai and Yang, 1987).
struct Stamp {
  std::uint32_t cycle = 0;
  std::uint32_t wave = 0;     ///< The cut of wave 0 is the flip, which starts the cycle.
  std::uint64_t flip = 0;     ///< The objects allocated before the flip.
  std::uint64_t objects = 0;  ///< Those before this cut.

  [[nodiscard]] bool is_after(const Stamp& other) const {
    return cycle != other.cycle ? cycle > other.cycle : wave > other.wave;
  }
};

struct Header {
  Kind kind{};
  bool urgent = false;  ///< Of a probe: the program is waiting, so mark without pause.
  NodeId from = 0;
  std::uint32_t slot = 0;
  Stamp stamp;
  Ref object;
  Ref value;
  std::uint64_t number = 0;
};

/// On the wire it is its header and then its payload, as they are in memory.
struct Message {
  Header header;
  std::vector<Ref> payload;

  /// A lone reference goes in the header, which saves most messages an allocation.
  std::span<Ref> make_room(std::size_t count) {
    if (count > 1) payload.resize(count);
    return references();
  }
  std::span<Ref> references() { return payload.empty() ? std::span(&header.value, 1) : std::span(payload); }
  [[nodiscard]] std::size_t bytes() const { return sizeof(Header) + payload.size() * sizeof(Ref); }
};

/// A node's way to the others, and its clock. Messages must arrive, in any order.
class Endpoint {
 public:
  Endpoint() = default;
  Endpoint(const Endpoint&) = delete;
  Endpoint& operator=(const Endpoint&) = delete;
  virtual ~Endpoint() = default;

  virtual void send(NodeId to, Message&& message) = 0;
  /// Gives the message back to this node later.
  virtual void remind(Nanoseconds delay, Message&& message) = 0;
  [[nodiscard]] virtual Nanoseconds now() const = 0;

  /// Accounts for modelled work. Real processes take their own time instead.
  void spend(Nanoseconds time) { modelled_ += time; }

 protected:
  Nanoseconds modelled_ = 0;
};

}  // namespace heapwright::dist
