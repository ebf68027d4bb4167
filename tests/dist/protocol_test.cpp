#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>
#include <set>

#include "heapwright/dist/invariant.hpp"
#include "heapwright/dist/node.hpp"
#include "heapwright/dist/simulation.hpp"
#include "heapwright/trace/generator/generator.hpp"
#include "sim/script.hpp"

namespace heapwright::dist {
namespace {

using ::testing::HasSubstr;
using testing::Script;

Options options_with(std::string_view barrier, NodeId nodes, double remote_share) {
  return {
      .nodes = nodes, .barrier = parse_barriers(barrier).at(0), .remote_share = remote_share, .verify = true};
}

std::uint64_t sent(const Result& result, Kind kind) { return result.totals.sent[raw(kind)].messages; }

TEST(Cluster, TakesTheTimeAndMessagesWorkedOutOnPaper) {
  Script script;
  script.hold(script.make(16));
  script.add_deaths();
  Options options = options_with("c3", 2, 1);
  options.network = {"paper", 1000, 0, 8e9, 100, 8};
  const Result result = simulate(survey(script.opener()), options);
  // A request and its reply are each sent, put on the wire at a byte a nanosecond, carried and received.
  EXPECT_EQ(result.totals.time, 2 * (100 + (56 + 8) + 1000 + 100) + 2 * kEventCost);
  EXPECT_EQ(sent(result, Kind::kAllocate), 1);
  EXPECT_EQ(sent(result, Kind::kReply), 1);
  EXPECT_EQ(sent(result, Kind::kMark), 1);  // In the closing cycle, for the root.
  EXPECT_EQ(result.links[0][1] + result.links[1][0], result.totals.traffic().messages);
  EXPECT_EQ(result.totals.survivors.objects, 1);
}

TEST(Cluster, FreesCyclesAcrossNodesOnlyByGlobalMarking) {
  constexpr int kRings = 200;
  const auto run = [](ThreadId partner) {
    Script script;
    for (int ring = 0; ring < kRings; ++ring) {
      script.thread = ThreadId{1};
      const ObjectId one = script.hold(script.make(16, 1));
      script.thread = partner;
      const ObjectId other = script.make(16, 1);
      script.link(other, 0, one);
      script.link(one, 0, other);
      script.thread = ThreadId{1};
      script.drop(one);
    }
    script.add_deaths();
    Options options = options_with("c3", 2, 0);
    options.cycles = 1;
    const Result result = simulate(survey(script.opener()), options);
    EXPECT_EQ(result.failure(), "");
    EXPECT_EQ(result.totals.survivors.objects, 0);
    return result.totals.counts;
  };
  EXPECT_EQ(run(ThreadId{2}).freed_globally, 2 * kRings);
  EXPECT_GT(run(ThreadId{1}).freed_locally, kRings / 2);
}

TEST(Cluster, RunsATraceWithNoObjects) {
  const Script script;
  const Result result = simulate(survey(script.opener()), options_with("c1", 3, 0.5));
  EXPECT_EQ(result.failure(), "");
  EXPECT_TRUE(result.cycles.empty());
}

/// A network with no clock and no order, which holds back marks for far longer than anything else.
class HostileNetwork {
 public:
  HostileNetwork(const Subject& subject, const Options& options)
      : options_(options),
        program_(subject, options, progress_),
        audit_(subject.open, [](std::uint64_t /*id*/) { return true; }),
        random_(options.seed) {
    for (NodeId id = 0; id < options.nodes; ++id) {
      sockets_.push_back(std::make_unique<Socket>(*this, id));
      nodes.push_back(std::make_unique<Node>(id, options, *sockets_.back(), program_, &audit_));
    }
  }

  Result run() {
    const auto has_stopped = [](const auto& node) { return node->has_stopped(); };
    while (!std::ranges::all_of(nodes, has_stopped)) {
      if (Node& node = *nodes[random_.below(nodes.size())]; node.can_run()) node.run();
      if (letters_.empty()) continue;
      std::swap(letters_[random_.below(letters_.size())], letters_.back());
      if (letters_.back().second.header.kind == Kind::kMark && !random_.percent(3)) continue;
      auto [to, message] = std::move(letters_.back());
      letters_.pop_back();
      nodes[to]->take(message);
    }
    std::vector<NodeResult> results;
    for (const auto& node : nodes) results.push_back(node->result());
    return combine(options_, results);
  }

  Audit& audit() { return audit_; }

  std::vector<std::unique_ptr<Node>> nodes;

 private:
  struct Socket final : Endpoint {
    Socket(HostileNetwork& whole, NodeId id) : network(whole), self(id) {}
    void send(NodeId to, Message&& message) override {
      network.letters_.emplace_back(to, std::move(message));
    }
    void remind(Nanoseconds /*delay*/, Message&& message) override { send(self, std::move(message)); }
    [[nodiscard]] Nanoseconds now() const override { return 0; }

    HostileNetwork& network;
    NodeId self;
  };

  const Options& options_;
  const Progress progress_ = no_progress;
  Program program_;
  Audit audit_;
  Random random_;
  std::vector<std::unique_ptr<Socket>> sockets_;
  std::vector<std::pair<NodeId, Message>> letters_;
};

/// The strong references of each object that is reachable at the end, from the events alone.
using Edges = std::map<std::uint64_t, std::vector<std::uint64_t>>;

Edges final_edges(const trace::MemoryTrace& trace) {
  Edges all;
  std::map<std::uint64_t, ClassId> types;
  std::map<std::uint32_t, std::uint64_t> statics;
  std::multiset<std::uint64_t> roots;
  const auto store = [&](std::uint64_t id, std::uint32_t slot, std::uint64_t target) {
    if (keeps_alive(trace.catalog.classes[types[id]].strength(slot))) all[id][slot] = target;
  };
  for (const trace::Event& event : trace.events) {
    const std::uint64_t id = raw(event.object);
    if (event.op == trace::Op::kAllocate) {
      types[id] = trace.catalog.sites[event.site()].type;
      all[id].resize(trace.catalog.classes[types[id]].slot_count(event));
    }
    if (event.op == trace::Op::kStore) store(id, event.slot, event.value);
    if (event.op == trace::Op::kStaticStore) statics[event.index] = event.value;
    if (event.op == trace::Op::kRootAdd) roots.insert(id);
    if (event.op == trace::Op::kRootDrop) roots.erase(roots.find(id));
    if (event.op != trace::Op::kCopy) continue;
    const std::vector<std::uint64_t> source = all[event.value];
    for (std::uint32_t step = 0; step < event.count; ++step)
      store(id, event.slot + step, source[event.index + step]);
  }
  std::vector<std::uint64_t> pending(roots.begin(), roots.end());
  for (const auto& [field, id] : statics) pending.push_back(id);
  Edges reached;
  while (!pending.empty()) {
    const std::uint64_t id = pending.back();
    pending.pop_back();
    if (id != 0 && reached.emplace(id, all[id]).second)
      pending.insert(pending.end(), all[id].begin(), all[id].end());
  }
  return reached;
}

Edges edges_in(const HostileNetwork& network) {
  Edges edges;
  for (const auto& node : network.nodes) {
    for (const Object& object : node->host().space.cells()) {
      if (!object.in_use || object.id == kStatics.id()) continue;
      std::vector<std::uint64_t>& targets = edges[object.id];
      for (const Ref ref : object.slots) targets.push_back(ref.id());
    }
  }
  return edges;
}

TEST(Cluster, LeavesTheReachableGraphInWhateverOrderMessagesArrive) {
  const std::vector<Barrier> barriers = parse_barriers("minimal");
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    Script script;
    script.trace =
        trace::MemoryTrace::read(*trace::generate({.events = 3000, .seed = seed, .live_size = 8 * kKiB}));
    const Edges expected = final_edges(script.trace);
    ASSERT_GT(expected.size(), 20);
    script.add_deaths();
    Random random(seed);
    for (const Barrier& barrier : barriers) {
      SCOPED_TRACE(fmt::format("seed {}, {}", seed, barrier.name()));
      const Options options{.nodes = static_cast<NodeId>(2 + random.below(10)),
                            .barrier = barrier,
                            .remote_share = random.below(11) / 10.0,
                            .cycles = 1 + random.below(12),
                            .compacts = random.percent(50),
                            .batch = 1 + random.below(8),
                            .seed = random.next()};
      HostileNetwork network(survey(script.opener()), options);
      EXPECT_EQ(network.run().failure(), "");
      EXPECT_TRUE(edges_in(network) == expected);
    }
  }
}

/// Two nodes in a state that a test sets by hand. The trace keeps object 1, and loses 2 before it makes 3.
struct Checks : ::testing::Test {
  void start(std::string_view barrier) {
    script.hold(script.make(16));
    script.litter(2, 16);
    script.add_deaths();
    options = options_with(barrier, 2, 0);
    network.emplace(survey(script.opener()), options);
    for (const auto& node : network->nodes) node->host().stamp = {.cycle = 1, .flip = 2, .objects = 2};
  }
  Host& host(NodeId node) { return network->nodes[node]->host(); }
  void put(Ref ref, Colour colour, Ref target = {}) {
    Object& object = host(ref.home()).space.allocate(ref.id(), 16, 1);
    object.colour = colour;
    object.slots[0] = target;
  }
  std::string breach(const std::vector<Message>& in_flight = {}) {
    return find_breach(network->nodes, in_flight);
  }

  Script script;
  Options options;
  std::optional<HostileNetwork> network;
};

TEST_F(Checks, FindAReachableObjectFreedAndGarbageKept) {
  start("c1");
  put({1, 1}, kWhite);
  put({2, 1}, kBlack);
  network->audit().check_sweep(host(1), true);
  EXPECT_EQ(host(1).counts().lost_objects, 1);
  EXPECT_EQ(host(1).counts().overdue_objects, 1);
}

TEST_F(Checks, HoldTheStrongInvariantToAMarkInFlight) {
  start("c1");
  put({1, 0}, kBlack, {2, 1});
  put({2, 1}, kWhite);
  put({3, 1}, kGrey, {2, 1});
  EXPECT_THAT(breach(), HasSubstr("strong invariant broke in cycle 1, where black object 1 on node 0"));
  EXPECT_EQ(breach({{{.kind = Kind::kMark, .stamp = {.cycle = 1}}, {Ref(2, 1)}}}), "");
}

TEST_F(Checks, HoldTheWeakInvariantToAWhiteChainFromAGreyObject) {
  start("c3");
  put({1, 0}, kBlack, {2, 1});
  put({2, 1}, kWhite);
  put({3, 0}, kWhite, {2, 1});
  EXPECT_THAT(breach(), HasSubstr("white object 2 on node 1, which no grey object leads to"));
  put({4, 1}, kGrey, {3, 0});
  EXPECT_EQ(breach(), "");
}

TEST(Space, ReusesAFreeCellOrSlidesTheSurvivorsTogether) {
  Space space;
  for (std::uint64_t id = 1; id <= 4; ++id) space.allocate(id, 256, 1).slots[0] = Ref(id + 10, 3);
  space.find(4)->colour = kBlack;
  EXPECT_EQ(space.sweep(), 3);
  EXPECT_EQ(space.allocate(5, 256, 0).card, 0);
  EXPECT_EQ(space.find(4)->card, 1);
  EXPECT_EQ(space.compact(), 256);
  EXPECT_EQ(space.find(4)->card, 0);
  EXPECT_EQ(space.find(4)->slots[0], Ref(14, 3));
  EXPECT_EQ(space.footprint_peak(), 1024);
}

}  // namespace
}  // namespace heapwright::dist
