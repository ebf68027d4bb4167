#include "heapwright/dist/process.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <optional>
#include <thread>

#include "heapwright/base/error.hpp"
#include "heapwright/dist/node.hpp"

namespace heapwright::dist {
namespace {

// Peers run the same program, so plain structs travel as they are in memory.

template <typename T>
void pack(std::string& bytes, const T* values, std::size_t count) {
  if (count > 0) bytes.append(reinterpret_cast<const char*>(values), count * sizeof(T));
}

template <typename T>
void unpack(std::string_view& bytes, T* values, std::size_t count) {
  if (bytes.size() < count * sizeof(T)) fail("a rank sent a message that is too short");
  if (count > 0) std::memcpy(static_cast<void*>(values), bytes.data(), count * sizeof(T));
  bytes.remove_prefix(count * sizeof(T));
}

template <typename T>
void unpack_rest(std::string_view bytes, std::vector<T>& values) {
  values.resize(bytes.size() / sizeof(T));
  unpack(bytes, values.data(), values.size());
}

std::string packed(const NodeResult& result) {
  std::string bytes;
  pack(bytes, &result.totals, 1);
  pack(bytes, result.links.data(), result.links.size());
  pack(bytes, result.cycles.data(), result.cycles.size());
  return bytes;
}

NodeResult unpacked(std::string_view bytes, NodeId nodes) {
  NodeResult result;
  unpack(bytes, &result.totals, 1);
  result.links.resize(nodes);
  unpack(bytes, result.links.data(), nodes);
  unpack_rest(bytes, result.cycles);
  return result;
}

class Process final : public Endpoint {
 public:
  Process(const Subject& subject, const Options& options, const Peers& peers, const Progress& progress)
      : peers_(peers),
        program_(subject, options, progress),
        audit_(Audit::is_wanted(options)
                   ? std::make_unique<Audit>(subject.open, [this](std::uint64_t id) { return holds(id); })
                   : nullptr),
        node_(peers.self, options, *this, program_, audit_.get()) {}

  /// Until the node stops, or an empty message says that a peer has failed.
  NodeResult run() {
    start_ = Clock::now();
    Nanoseconds last_busy = 0;
    std::string bytes;
    Message message;
    while (!node_.has_stopped()) {
      if (peers_.receive(bytes)) {
        if (bytes.empty()) break;
        std::string_view rest = bytes;
        unpack(rest, &message.header, 1);
        unpack_rest(rest, message.payload);
        node_.take(message);
      } else if (reminder_ && now() >= reminder_due_) {
        message = *std::exchange(reminder_, std::nullopt);
        node_.take(message);
      } else if (!node_.can_run()) {
        idle(now() - last_busy);
        continue;
      }
      if (node_.can_run()) node_.run();
      last_busy = now();
    }
    return node_.result();
  }

  void send(NodeId to, Message&& message) override {
    std::string bytes;
    bytes.reserve(message.bytes());
    pack(bytes, &message.header, 1);
    pack(bytes, message.payload.data(), message.payload.size());
    peers_.send(to, std::move(bytes));
  }

  /// A later reminder makes an earlier one needless.
  void remind(Nanoseconds delay, Message&& message) override {
    reminder_ = std::move(message);
    reminder_due_ = now() + delay;
  }

  [[nodiscard]] Nanoseconds now() const override { return Span(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  using Span = std::chrono::duration<Nanoseconds, std::nano>;

  bool holds(std::uint64_t id) { return node_.host().space.find(id) != nullptr; }

  /// A reply is usually moments away, but there may be more ranks than cores.
  static void idle(Nanoseconds so_far) {
    constexpr Nanoseconds kLongestSpin = 2e6;
    constexpr Nanoseconds kLongestSleep = 1e6;
    if (so_far < kLongestSpin) return std::this_thread::yield();
    std::this_thread::sleep_for(Span(std::min(so_far / 32, kLongestSleep)));
  }

  const Peers& peers_;
  Program program_;
  std::unique_ptr<Audit> audit_;
  Node node_;
  Clock::time_point start_;
  std::optional<Message> reminder_;
  Nanoseconds reminder_due_ = 0;
};

void check_agreement(const Subject& subject, const Options& options, const Peers& peers) {
  const std::vector<std::string> jobs = peers.exchange(fmt::format(
      "{} {} {} {} {} {} {} {} {}", subject.objects, subject.events, options.barrier.spelling(),
      options.remote_share, options.cycles, options.compacts, options.batch, options.seed, options.verify));
  const auto other = std::ranges::find_if(jobs, [&](const std::string& job) { return job != jobs[0]; });
  if (other != jobs.end()) fail("rank {} has another trace or other flags than rank 0", other - jobs.begin());
}

}  // namespace

Result run_as_peer(const Subject& subject, const Options& options, const Peers& peers,
                   const Progress& progress) {
  Process process(subject, options, peers, progress);
  check_agreement(subject, options, peers);
  NodeResult own;
  try {
    own = process.run();
  } catch (...) {
    for (NodeId peer = 0; peer < options.nodes; ++peer) {
      if (peer != peers.self) peers.send(peer, {});
    }
    peers.drain();
    throw;
  }
  peers.drain();
  std::vector<NodeResult> results;
  for (const std::string& part : peers.exchange(packed(own)))
    results.push_back(unpacked(part, options.nodes));
  Result result = combine(options, results);
  result.measured = true;
  result.events = subject.events;
  return result;
}

}  // namespace heapwright::dist
