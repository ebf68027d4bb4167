#include "heapwright/sim/simulate.hpp"

#include <algorithm>
#include <list>
#include <optional>

#include "heapwright/sim/charts.hpp"
#include "heapwright/sim/collectors.hpp"
#include "heapwright/sim/engine.hpp"
#include "heapwright/sim/lifetimes/trials.hpp"
#include "heapwright/sim/oracle.hpp"
#include "heapwright/trace/memory.hpp"

namespace heapwright::sim {
namespace {

/// A collector without its barrier loses objects, and any figure from after that would be meaningless.
bool verifies(const Options& options) { return options.verify || options.tuning.barrier == Barrier::kNone; }

/// The listeners of one run: those that its options call for, and the caller's.
class Audience {
 public:
  Audience(const CollectorType& type, const Options& options, std::span<Listener* const> others)
      : oracle_(verifies(options) ? make_oracle(type.frees_reachable) : nullptr), charted_(options.timeline) {
    if (oracle_) all_.push_back(oracle_.get());
    if (charted_) all_.push_back(&timeline_);
    if (options.occupancy_map && options.heap_bytes > 0) all_.push_back(&occupancy_);
    all_.insert(all_.end(), others.begin(), others.end());
  }

  [[nodiscard]] std::span<Listener* const> all() const { return all_; }

  [[nodiscard]] Result complete(Result result) const {
    result.verified = oracle_ && result.outcome != Outcome::kVerifyFailed;
    if (charted_) result.timeline = timeline_.points();
    result.occupancy = occupancy_.map();
    return result;
  }

 private:
  std::unique_ptr<Listener> oracle_;
  bool charted_;
  TimelineRecorder timeline_;
  OccupancyRecorder occupancy_;
  std::vector<Listener*> all_;
};

/// What an engine sees of a source that another reads.
class View final : public trace::Source {
 public:
  explicit View(const Source& source) : source_(source) {}

  std::span<const trace::Event> next() override { return {}; }
  [[nodiscard]] const trace::Header& header() const override { return source_.header(); }
  [[nodiscard]] const trace::Catalog& catalog() const override { return source_.catalog(); }
  [[nodiscard]] const trace::Ending& ending() const override { return source_.ending(); }
  [[nodiscard]] std::uint64_t event_count() const override { return source_.event_count(); }
  [[nodiscard]] double fraction() const override { return source_.fraction(); }
  [[nodiscard]] std::string locate(const trace::Event& event) const override { return source_.locate(event); }

 private:
  const Source& source_;
};

struct Replay {
  Replay(const Run& run, Result& destination)
      : options(run.options),
        type(find_collector(options.collector)),
        audience(type, options, run.listeners),
        result(destination) {}

  void finish() { result = audience.complete(engine->finish()); }

  const Options& options;
  const CollectorType& type;
  Audience audience;
  std::optional<Engine> engine;
  Result& result;
};

}  // namespace

Result simulate(const trace::Opener& open, const Options& options, const Progress& progress,
                std::span<Listener* const> listeners) {
  return simulate(open, find_collector(options.collector), options, progress, listeners);
}

Result simulate(const trace::Opener& open, const CollectorType& type, const Options& options,
                const Progress& progress, std::span<Listener* const> listeners) {
  const Audience audience(type, options, listeners);
  return audience.complete(Engine(open, type, options, audience.all()).run(progress));
}

Method method_of(const Options& options, bool has_listeners) {
  if (options.replay || has_listeners || verifies(options)) return Method::kReplay;
  if (options.collector == "mark-sweep") return Method::kSweeping;
  // In a space that is only ever freed whole, every sequential fit is a bump pointer.
  const bool in_one_piece =
      options.tuning.allocator != AllocatorKind::kSegregated && !options.tuning.compact_above;
  const bool compacts = options.collector == "mark-compact" || options.collector == "semispace";
  return compacts && in_one_piece ? Method::kCompacting : Method::kReplay;
}

std::vector<Result> simulate_together(const trace::Opener& open, std::span<const Run> runs,
                                      const Progress& progress) {
  const trace::Header header = open(trace::kAllocations)->header();
  std::vector<Result> results(runs.size());
  std::unique_ptr<trace::Source> source;
  const trace::Opener view = [&](trace::Parts /*parts*/) { return std::make_unique<View>(*source); };
  Trials trials;
  std::list<Replay> replays;
  trace::Parts parts = trace::kAllocations;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const Method method = method_of(runs[i].options, !runs[i].listeners.empty());
    if (method != Method::kReplay && header.has(trace::kHasLifetimes)) {
      trials.add(runs[i].options, method, results[i]);
    } else {
      const Replay& replay = replays.emplace_back(runs[i], results[i]);
      parts = parts | Engine::parts_for(replay.type, replay.audience.all());
    }
  }

  if (!replays.empty() && header.has(trace::kHasRequests)) parts = parts | trace::kMarks;
  source = open(parts | trials.parts());
  for (Replay& replay : replays) {
    replay.engine.emplace(view, replay.type, replay.options, replay.audience.all()).begin();
  }
  while (trials.running() || !replays.empty()) {
    const std::span<const trace::Event> batch = source->next();
    if (batch.empty()) break;
    if (trials.running()) trials.feed(batch, *source);
    replays.remove_if([&](Replay& replay) {
      if (replay.engine->feed(batch)) return false;
      replay.finish();
      return true;
    });
    progress(source->fraction());
  }
  trials.finish(*source);
  for (Replay& replay : replays) replay.finish();
  return results;
}

Settings settings_of(const Options& options) {
  const CollectorType& type = find_collector(options.collector);
  const trace::MemoryTrace nothing;
  const auto source = nothing.open();
  ObjectStore store;
  Heap heap(*source, store, options.heap_bytes, {});
  Settings settings(type.name, options.tuning);
  watermark_bytes(options, type.make(heap, settings)->capacity());
  return settings;
}

}  // namespace heapwright::sim
