#include "heapwright/hotspot/forecaster.hpp"

#include <algorithm>

#include "heapwright/base/error.hpp"
#include "heapwright/gclog/figures.hpp"
#include "heapwright/hotspot/models/model.hpp"

namespace heapwright::hotspot {

PlainRun plain_run_of(const gclog::Run& log) {
  constexpr std::string_view kRemedy =
      "Log one whole run under Serial, Parallel or G1, with -Xlog:gc*:file=gc.log";
  if (log.format == gclog::Format::kGo || log.format == gclog::Format::kV8) fail("it is not a JVM's log");
  if (!log.from_start) fail("the log lacks the start of the run. {}", kRemedy);
  if (log.allocated.value_or(0) == 0 || log.allocated_is_lower_bound) {
    fail("the log does not say how much was allocated. {}", kRemedy);
  }
  // A log without the heap at exit ends, on average, half a collection early.
  const double whole =
      log.used_at_exit ? 1 : 1 + 0.5 / static_cast<double>(std::max<std::size_t>(log.heap.size(), 1));
  PlainRun plain{.allocated = usable(static_cast<Bytes>(static_cast<double>(*log.allocated) * whole))};
  const gclog::Figures figures = gclog::figures_of({&log, 1});
  if (figures.elapsed_s)
    plain.mutator_ms = std::max(1.0, (*figures.elapsed_s * 1000 - figures.stopped_ms.value_or(0)) * whole);
  return plain;
}

Forecaster::Forecaster(trace::Opener open, const heap::Summary& summary, Basis basis, Progress progress)
    : open_(std::move(open)), summary_(summary), basis_(basis), progress_(std::move(progress)) {}

Config Forecaster::configure(std::span<const std::string> flags) const {
  return hotspot::configure(flags, basis_.platform);
}

const Workload& Forecaster::workload(const Config& config) {
  if (const auto found = workloads_.find(config.layout); found != workloads_.end()) return found->second;
  Workload workload = sample_workload(open_, summary_, config.layout, progress_);
  if (basis_.plain.allocated && workload.allocated > 0) {
    // The plain run is taken to have had the recording's layout.
    const double share =
        static_cast<double>(*basis_.plain.allocated) / static_cast<double>(summary_.total.allocated.bytes);
    rescale(workload, static_cast<Bytes>(share * static_cast<double>(workload.allocated)));
  }
  workload.mutator_ms = basis_.plain.mutator_ms.value_or(workload.mutator_ms);
  return workloads_[config.layout] = std::move(workload);
}

Prediction Forecaster::predict(const Config& config, const Trial& trial) {
  return hotspot::predict(workload(config), config, basis_.costs, trial);
}

std::vector<std::string> Forecaster::caveats() const {
  std::vector<std::string> caveats;
  if (!summary_.ending.complete || !summary_.ending.stop_reason.empty()) {
    caveats.emplace_back("The trace ends before its program did, and the rest of the run may need more.");
  }
  if (summary_.header.properties.contains("jvm") && !summary_.header.has(trace::kHasUses)) {
    caveats.emplace_back(
        "The trace was recorded with --no-uses, so it may miss what only local variables hold, and the heap "
        "may be too small. Record without that option, or try the flags with `advise --check`.");
  }
  const Bytes traced = summary_.total.allocated.bytes;
  if (const std::optional<Bytes> logged = basis_.plain.allocated;
      logged && (*logged > traced + traced / 4 || *logged < traced / 10)) {
    caveats.push_back(
        fmt::format("The log shows {} of allocation, and the trace {}. Are they of the same work?",
                    format_bytes(*logged), format_bytes(traced)));
  }
  return caveats;
}

std::vector<Promoter> top_promoters(const Prediction& prediction, const trace::Catalog& catalog,
                                    std::size_t limit) {
  using Key = std::tuple<std::string_view, std::string_view, std::uint32_t, std::string_view, std::uint32_t>;
  std::map<Key, Promoter> merged;
  for (std::uint32_t id = 0; id < prediction.promoted_by_site.size(); ++id) {
    if (prediction.promoted_by_site[id] == 0) continue;
    const trace::Site& site = catalog.sites[SiteId{id}];
    const std::string& name = catalog.classes[site.type].name;
    const trace::Frame& frame = catalog.frames[site.frame];
    const trace::Frame& application = catalog.frames[site.application_frame];
    const Key key{name, frame.method, frame.line, application.method, application.line};
    merged.try_emplace(key, Promoter{name, frame, application}).first->second.bytes +=
        prediction.promoted_by_site[id];
  }
  std::vector<Promoter> promoters;
  for (auto& [key, promoter] : merged) promoters.push_back(std::move(promoter));
  std::ranges::stable_sort(promoters, std::greater(), &Promoter::bytes);
  promoters.resize(std::min(limit, promoters.size()));
  return promoters;
}

}  // namespace heapwright::hotspot
