#include <fmt/core.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>
#include <memory>
#include <optional>

#include "commands.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/report/waste_json.hpp"
#include "heapwright/report/waste_text.hpp"
#include "heapwright/report/words.hpp"
#include "heapwright/trace/read_ahead.hpp"
#include "input.hpp"
#include "profile_flags.hpp"

namespace heapwright::cli {
namespace {

/// Gives a time on the clock, once the trace is known.
using When = std::function<Bytes(const trace::Opener&, const heap::Summary&)>;

struct HeapOptions {
  TraceArgument trace;
  std::vector<When> when;
  profile::Filter filter;
  std::size_t rows = 10;
  double least_share = 0.02;
  bool json = false;
};

/// Reads "2.5%" or "2.5" as 0.025.
double parse_share(const std::string& text) {
  const char* const end = text.data() + text.size() - (text.ends_with('%') ? 1 : 0);
  double percent = -1;
  if (std::from_chars(text.data(), end, percent).ptr != end || !(percent >= 0 && percent <= 100)) {
    fail("'{}' is not a share from 0% to 100%, such as 2.5%", text);
  }
  return percent / 100;
}

When parse_at(const std::string& text) {
  const std::string word = boost::to_lower_copy(text);
  if (word == "peak") return [](const auto&, const heap::Summary& summary) { return summary.peak.clock; };
  if (word == "end")
    return [](const auto&, const heap::Summary& summary) { return summary.total.allocated.bytes + 1; };
  if (word.ends_with('%')) {
    return [share = parse_share(word)](const auto&, const heap::Summary& summary) {
      return static_cast<Bytes>(share * static_cast<double>(summary.total.allocated.bytes));
    };
  }
  if (word.find_first_of("0123456789.") != 0 || word.ends_with('s')) {
    fail("'{}' is not peak, end, a share such as 50% or a size such as 300m. For a time, use --at-time",
         text);
  }
  return [size = parse_size(text)](const auto&, const heap::Summary& summary) {
    const Bytes clock = size.resolve(summary.peak.live_bytes);
    if (clock <= summary.total.allocated.bytes) return clock;
    fail("--at: the trace ends after {} of allocation", format_bytes(summary.total.allocated.bytes));
  };
}

When parse_at_time(const std::string& text) {
  return [time = parse_duration(text)](const trace::Opener& open, const heap::Summary& summary) {
    if (!summary.duration) fail("--at-time: the trace has no wall times");
    if (time > *summary.duration)
      fail("--at-time: the trace ends after {}", report::format_time(*summary.duration));
    return profile::time_after(open, time);
  };
}

int print_heap(const HeapOptions& options) {
  if (options.when.size() > 1) fail("--at and --at-time exclude each other");
  const trace::Opener open = trace::with_read_ahead(open_trace(options.trace));
  const heap::Summary summary = heap::summarize(open, ProgressBar("Reading").callback());
  const Bytes time = options.when.empty() ? summary.peak.clock : options.when[0](open, summary);
  const profile::HeapView view =
      profile::view_heap(open, summary, options.filter, time, ProgressBar("Rebuilding the heap").callback());
  const auto& [only, exclude, no_jdk] = options.filter;
  if (view.objects == 0 && (!only.empty() || !exclude.empty() || no_jdk)) {
    fmt::print(stderr, "Warning: no object that is live then passes the filters.\n");
  }
  fmt::print("{}", options.json ? report::heap_view_json(view, summary.ending)
                                : report::heap_view_text(view, options.rows, options.least_share));
  for (const std::string& note : report::caveats(summary.ending))
    fmt::print(stderr, "Warning: {}\n", printable(note));
  return kDone;
}

}  // namespace

Action show_heap(Command& command) {
  auto options = std::make_shared<HeapOptions>();
  command.describe("Show what keeps the heap alive, at its peak or any other time",
                   "heapwright heap app.hwt --at 50%");
  command.leads_to("profile {TRACE}", "to see how much of this is wasted");
  options->trace.add_to(command);
  command.parsed(
      "--at", "WHEN", [options](const std::string& text) { options->when.push_back(parse_at(text)); },
      "peak, end, a share of all allocation such as 50%, or an amount such as 300m (default: peak)");
  command.parsed(
      "--at-time", "TIME",
      [options](const std::string& text) { options->when.push_back(parse_at_time(text)); },
      "This long into the recording, such as 2.5s");
  command.parsed(
      "--min-share", "PERCENT",
      [options](const std::string& text) { options->least_share = parse_share(text); },
      "Leave out of the tree what retains less of the heap, down to 0.1% (default: 2%)");
  command.parsed(
      "--top", "N", [options](const std::string& text) { options->rows = parse_count(text, 1); },
      "How many holders and classes to show (default: 10)");
  add_filter_flags(command, options->filter);
  command.flag("--json", options->json, "Print one JSON document");
  return [options] { return print_heap(*options); };
}

}  // namespace heapwright::cli
