#include "heapwright/dist/simulation.hpp"

#include <algorithm>
#include <optional>
#include <queue>
#include <stdexcept>

#include "heapwright/dist/invariant.hpp"
#include "heapwright/dist/node.hpp"

namespace heapwright::dist {
namespace {

class Simulation {
 public:
  Simulation(const Subject& subject, const Options& options, const Progress& progress, bool reads_ahead)
      : options_(options), program_(subject, options, progress, reads_ahead), jitter_(~options.seed) {
    if (Audit::is_wanted(options)) audit_.emplace(subject.open, [](std::uint64_t /*id*/) { return true; });
    for (NodeId id = 0; id < options.nodes; ++id) {
      ports_.push_back(std::make_unique<Port>(*this, id));
      nodes_.push_back(
          std::make_unique<Node>(id, options, *ports_.back(), program_, audit_ ? &*audit_ : nullptr));
    }
  }

  Result run() {
    run_node(0);
    while (!arrivals_.empty()) {
      const Arrival arrival = arrivals_.top();
      arrivals_.pop();
      Port& port = *ports_[arrival.node];
      port.wait_until(arrival.time);
      if (arrival.letter == kNextSlice) {
        port.awaits_slice = false;
        run_slice(arrival.node);
      } else {
        deliver(arrival);
      }
      if (!port.awaits_slice) run_node(arrival.node);
    }
    std::vector<NodeResult> results;
    for (const auto& node : nodes_) {
      if (!node->has_stopped()) throw std::logic_error("the simulated cluster is deadlocked");
      results.push_back(node->result());
    }
    Result result = combine(options_, results);
    result.first_violation = first_breach_;
    return result;
  }

 private:
  /// In place of a letter: the node is due for a slice of work.
  static constexpr std::uint32_t kNextSlice = UINT32_MAX;
  /// An inspection visits every object, so the next waits for a step or a slice for each few of them.
  static constexpr std::uint64_t kObjectsPerTick = 4;

  struct Arrival {
    Nanoseconds time;
    std::uint64_t order;
    std::uint32_t letter;
    NodeId node;

    bool operator>(const Arrival& other) const {
      return time != other.time ? time > other.time : order > other.order;
    }
  };

  class Port final : public Endpoint {
   public:
    Port(Simulation& simulation, NodeId id)
        : simulation_(simulation),
          network_(simulation.options_.network),
          byte_time_(8e9 / network_.bits_per_second),
          id_(id),
          last_arrival_(simulation.options_.nodes) {}

    void send(NodeId to, Message&& message) override {
      spend(network_.overhead);
      wire_free_ =
          std::max(wire_free_, now()) + static_cast<double>(message.bytes() + network_.framing) * byte_time_;
      const double chance = static_cast<double>(simulation_.jitter_.next() >> 11) * 0x1p-53;
      last_arrival_[to] =
          std::max(last_arrival_[to], wire_free_ + network_.latency + chance * network_.jitter);
      simulation_.post(last_arrival_[to], to, std::move(message));
    }
    void remind(Nanoseconds delay, Message&& message) override {
      simulation_.post(now() + delay, id_, std::move(message));
    }
    [[nodiscard]] Nanoseconds now() const override { return modelled_; }
    void wait_until(Nanoseconds time) { modelled_ = std::max(modelled_, time); }

    bool awaits_slice = false;

   private:
    Simulation& simulation_;
    const Network& network_;
    Nanoseconds byte_time_;
    NodeId id_;
    Nanoseconds wire_free_ = 0;
    std::vector<Nanoseconds> last_arrival_;  // By receiver.
  };

  void post(Nanoseconds time, NodeId to, Message&& message) {
    if (spare_letters_.empty()) {
      spare_letters_.push_back(letters_.size());
      letters_.emplace_back();
    }
    letters_[spare_letters_.back()] = std::move(message);
    arrivals_.push({time, ++order_, spare_letters_.back(), to});
    spare_letters_.pop_back();
  }

  void deliver(const Arrival& arrival) {
    Message message = std::move(letters_[arrival.letter]);
    spare_letters_.push_back(arrival.letter);
    if (message.header.kind != Kind::kReminder) ports_[arrival.node]->spend(options_.network.overhead);
    nodes_[arrival.node]->take(message);
  }

  /// For as long as nothing else is due.
  void run_node(NodeId id) {
    Port& port = *ports_[id];
    while (nodes_[id]->can_run()) {
      if (!arrivals_.empty() && arrivals_.top().time <= port.now()) {
        port.awaits_slice = true;
        return arrivals_.push({port.now(), ++order_, kNextSlice, id});
      }
      run_slice(id);
    }
  }

  void run_slice(NodeId id) {
    nodes_[id]->run();
    if (options_.verify && ++slices_ + program_.position() >= next_inspection_) inspect();
  }

  void inspect() {
    Host& first = nodes_[0]->host();
    next_inspection_ = slices_ + program_.position() + nodes_.size() / kObjectsPerTick;
    std::uint64_t objects = 0;
    for (const auto& node : nodes_) {
      if (!node->collector().marker().is_active() || node->host().stamp.cycle != first.stamp.cycle) return;
      objects += node->host().space.cells().size();
    }
    next_inspection_ += (objects + nodes_.size() * nodes_.size()) / kObjectsPerTick;
    ++first.counts().invariant_checks;
    std::string breach = find_breach(nodes_, letters_);
    if (!breach.empty() && first.counts().invariant_failures++ == 0) first_breach_ = std::move(breach);
  }

  const Options& options_;
  Program program_;
  std::optional<Audit> audit_;
  Random jitter_;
  std::vector<std::unique_ptr<Port>> ports_;
  std::vector<std::unique_ptr<Node>> nodes_;
  std::priority_queue<Arrival, std::vector<Arrival>, std::greater<>> arrivals_;
  std::vector<Message> letters_;  // A spare one has no payload.
  std::vector<std::uint32_t> spare_letters_;
  std::uint64_t order_ = 0;
  std::uint64_t slices_ = 0;
  std::uint64_t next_inspection_ = 0;
  std::string first_breach_;
};

}  // namespace

Result simulate(const Subject& subject, const Options& options, const Progress& progress, bool reads_ahead) {
  Result result = Simulation(subject, options, progress, reads_ahead).run();
  result.events = subject.events;
  return result;
}

}  // namespace heapwright::dist
