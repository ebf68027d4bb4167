#include "runs.hpp"

#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/report/baseline.hpp"
#include "heapwright/report/regressions.hpp"
#include "input.hpp"

namespace heapwright::cli {
namespace {

namespace fs = std::filesystem;

constexpr Bytes kMaxBaseline = 256 * kMiB;

/// A trace is read more than once, so a pipe can only hold a baseline.
bool is_baseline(const fs::path& path) {
  if (path.extension() == ".json" || is_pipe(path)) return true;
  std::string start(kKiB, '\0');
  start.resize(File::open(path).read(start));
  const std::string_view text = without_byte_order_mark(start);
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && text[first] == '{';
}

Run read_baseline(const fs::path& path, const profile::Filter& filter, Needs needs) {
  if (needs == Needs::kFindings) fail("{}: a saved baseline has no findings: give the trace", path.string());
  profile::Footprint saved =
      report::parse_baseline(read_file(path, kMaxBaseline, "a baseline"), path.string());
  const std::string flags = report::filter_flags(saved.filter);
  if (flags != report::filter_flags(profile::normalized(filter))) {
    fail("{}: the baseline was saved with {}, and so must be compared", path.string(),
         flags.empty() ? "no filter" : printable(flags));
  }
  if (needs == Needs::kWaste && !saved.has_waste) {
    fail("{}: the baseline has no waste, since its trace does not say when objects are used", path.string());
  }
  return {std::move(saved)};
}

Run read_trace(const TraceArgument& trace, const profile::Filter& filter, Needs needs) {
  const trace::Opener open = open_trace(trace);
  const bool is_filtered = !report::filter_flags(filter).empty();
  const auto cause = profile::why_no_profile(open(trace::kAllocations)->header());
  if (cause && (is_filtered || needs >= Needs::kWaste)) {
    fail("{}: {} cannot be had, since {}", trace.path, is_filtered ? "a filter" : "waste", *cause);
  }
  const heap::Summary summary = heap::summarize(open, ProgressBar("Reading").callback());
  if (cause || (needs == Needs::kSizes && !is_filtered)) return {profile::footprint_of(summary)};

  const profile::Options options{.filter = filter, .retention = needs == Needs::kFindings};
  Run run{.profile = profile::analyze(open, summary, options, ProgressBar("Profiling").callback())};
  run.footprint =
      is_filtered ? profile::footprint_of(run.profile, filter) : profile::footprint_of(summary, run.profile);
  return run;
}

}  // namespace

Run read_run(const TraceArgument& trace, const profile::Filter& filter, Needs needs) {
  const fs::path path = trace.path;
  Run run = is_baseline(path) ? read_baseline(path, filter, needs) : read_trace(trace, filter, needs);
  // Such a run would be within any budget.
  if (run.footprint.total[profile::Measure::kAllocation] == 0) {
    const std::string flags = printable(report::filter_flags(filter));
    const std::string& reason = run.footprint.ending.stop_reason;
    fail("{}: it has no objects{}{}", path.string(), flags.empty() ? "" : " that fit " + flags,
         reason.empty() ? "" : ", and " + printable(reason));
  }
  return run;
}

TraceArgument beside(const std::string& path, const std::string& other, const MopFlags& mop) {
  return {path, is_mop_program(path) || !is_mop_program(other) ? mop : MopFlags{}};
}

}  // namespace heapwright::cli
