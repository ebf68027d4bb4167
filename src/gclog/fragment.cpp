#include "heapwright/gclog/fragment.hpp"

#include <algorithm>

#include "heapwright/base/error.hpp"

namespace heapwright::gclog {
namespace {

// Joining tries each fragment against each run.
constexpr std::size_t kMostFragments = 10'000;

}  // namespace

bool Fragment::goes_back(const Stamp& stamp) const {
  if (axis == nullptr || !(stamp.*axis)) return false;
  // Threads stamp their lines before they take turns to write them.
  const double latest = *(last.*axis);
  return *(stamp.*axis) < latest - std::clamp(latest / 2, 0.05, 1.0);
}

std::optional<double> Fragment::see(const Stamp& stamp, std::optional<GcId> id, double duration_ms) {
  for (const Axis candidate : {&Stamp::uptime_s, &Stamp::date_s, &Stamp::counter_s}) {
    if (axis != nullptr || !(stamp.*candidate)) continue;
    axis = candidate;
    first = last = stamp;
  }
  const std::optional<double> time = axis != nullptr ? stamp.*axis : std::nullopt;
  const std::optional<double> start = shifted(time, -duration_ms);
  if (id) {
    const GcId expected = greatest_id ? *greatest_id + 1 : 0;
    if (*id > expected && (first_in_sequence || run.from_start)) {
      gaps.push_back({expected, *id, start && run.end_s ? std::max(0.0, *start - *run.end_s) : 0});
    }
    greatest_id = std::max(greatest_id, id);
    if (mentioned.empty() || mentioned.back() != *id) mentioned.push_back(*id);
  }
  if (time) {
    if (*time >= *(last.*axis)) last = stamp;
    run.begin_s = std::min(run.begin_s.value_or(*start), *start);
    run.end_s = std::max(run.end_s, time);
  }
  return time;
}

void Fragment::complete(GcId id) {
  evident = true;
  run.used_at_exit.reset();  // That was a thread dump, then.
  if (completed.empty() || completed.back() != id) completed.push_back(id);
}

void Fragment::sequence(GcId id) {
  if (!first_in_sequence) first_in_sequence = id;
  last_in_sequence = id;
}

void Fragment::add(const Pause& pause) {
  evident = true;
  run.used_at_exit.reset();
  run.pauses.push_back(pause);
  const auto end = shifted(pause.start_s, pause.duration_ms);
  run.end_s = std::max(run.end_s, end);
  if (pause.heap) samples.push_back({{end, 0, *pause.heap, pause.capacity, pause.is_collection()}});
}

Fragment& Fragments::start(Format format, std::string_view process) {
  if (all_.size() == kMostFragments) {
    fail("{}: the logs restart or go back in time over {} times, which is the limit", file_,
         format_count(kMostFragments));
  }
  Fragment& fragment = all_.emplace_back();
  fragment.run.format = format;
  fragment.run.files = {file_};
  fragment.process = process;
  return fragment;
}

}  // namespace heapwright::gclog
