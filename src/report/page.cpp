// The data of the page, whose shape web/types.d.ts declares.
#include "heapwright/report/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "heapwright/base/version.hpp"
#include "heapwright/report/json.hpp"
#include "heapwright/report/key_points.hpp"
#include "heapwright/report/page_template.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

using heap::Summary;
using heap::Usage;

// These bound the page's size. Escaping makes a byte of text into six at worst, so the rankings' 1,850 names
// take at most 2.3 MB and the facts and caveats 0.6 MB. A replay takes at most 0.13 MB.
constexpr std::size_t kDepth = 50;
constexpr std::size_t kMaxNameInPage = 200;
constexpr std::size_t kMaxNotes = 24;
constexpr std::size_t kMaxNote = 2000;

std::string name_text(std::string_view name) { return shortened(name, kMaxNameInPage); }

struct RankKey {
  const char* key;
  std::uint64_t (*of)(const Usage&);
};

constexpr std::array kRankKeys{
    RankKey{"bytes", [](const Usage& usage) { return usage.allocated.bytes; }},
    RankKey{"objects", [](const Usage& usage) { return usage.allocated.objects; }},
    RankKey{"peak_bytes", [](const Usage& usage) { return usage.live_at_peak.bytes; }},
    RankKey{"end_bytes", [](const Usage& usage) { return usage.live_at_end.bytes; }},
};

Json with_usage(Json row, const Usage& usage) {
  for (const auto& [key, of] : kRankKeys) row[key] = of(usage);
  return row;
}

Json frame_json(const trace::Frame& frame) {
  if (frame.method.empty()) return nullptr;
  return {{"method", name_text(frame.method)}, {"place", name_text(place_of(frame))}};
}

Json row_json(const heap::ClassUsage& type) { return {{"name", name_text(type.name)}}; }

Json row_json(const heap::SiteUsage& site) {
  return {{"class", name_text(site.class_name)},
          {"frame", frame_json(site.frame)},
          {"application_frame", frame_json(site.application_frame)}};
}

Json row_json(const heap::LineUsage& line) {
  return {{"frame", frame_json(line.frame)},
          {"class", name_text(line.main_class)},
          {"class_bytes", line.main_class_bytes}};
}

/// The indexes of those that are among the first `kDepth` by some measure.
std::set<std::size_t> leaders(const std::vector<Usage>& usages) {
  std::set<std::size_t> chosen;
  std::vector<std::size_t> order(usages.size());
  std::iota(order.begin(), order.end(), 0);
  const auto last = order.begin() + static_cast<std::ptrdiff_t>(std::min(kDepth, order.size()));
  for (const RankKey& measure : kRankKeys) {
    std::partial_sort(order.begin(), last, order.end(), [&](std::size_t a, std::size_t b) {
      return std::pair(measure.of(usages[b]), a) < std::pair(measure.of(usages[a]), b);
    });
    chosen.insert(order.begin(), last);
  }
  return chosen;
}

template <typename Entry>
Json ranking_json(const std::vector<Entry>& entries) {
  std::vector<Usage> usages(entries.size());
  std::ranges::transform(entries, usages.begin(), &Entry::usage);
  Json rows = Json::array();
  for (const std::size_t index : leaders(usages)) {
    rows.push_back(with_usage(row_json(entries[index]), usages[index]));
  }
  return {{"count", entries.size()}, {"depth", kDepth}, {"rows", std::move(rows)}};
}

/// An array of what `get` gives for each of the first `limit` items.
template <typename Item, typename Get>
Json column(const std::vector<Item>& items, Get get, std::size_t limit = SIZE_MAX) {
  Json values = Json::array();
  for (std::size_t i = 0; i < std::min(limit, items.size()); ++i)
    values.push_back(std::invoke(get, items[i]));
  return values;
}

Json timeline_json(const Summary& summary) {
  std::vector<heap::Moment> moments = summary.timeline;
  if (!moments.empty()) {  // It holds only highest points, and so not the fall at the end.
    moments.push_back({summary.total.allocated.bytes, summary.duration.value_or(moments.back().time),
                       summary.total.live_at_end.bytes});
  }
  const auto seconds = [](const heap::Moment& at) { return std::chrono::duration<double>(at.time).count(); };
  return {{"clock", column(moments, &heap::Moment::clock)},
          {"seconds", summary.duration ? column(moments, seconds) : Json()},
          {"live", column(moments, &heap::Moment::live_bytes)}};
}

Json thread_json(const heap::ThreadUsage& thread) {
  return {{"name", name_text(thread.name)},
          {"threads", thread.threads},
          {"objects", thread.allocated.objects},
          {"bytes", thread.allocated.bytes}};
}

Json need_json(const sim::HeapNeed& need) {
  return {{"collector", need.collector}, {"heap_bytes", need.heap_bytes}, {"exact", need.exact}};
}

std::string snapshot_text(const sim::OccupancyMap::Snapshot& snapshot) {
  std::string tenths;
  for (const int percent : snapshot.percent) tenths += "0123456789a"[(percent + 9) / 10];
  return tenths;
}

Json replay_json(const sim::Result& replay) {
  const sim::Totals& totals = replay.totals;
  const sim::OccupancyMap& map = replay.occupancy;
  return {
      {"collector", replay.collector},
      {"heap_bytes", replay.heap_bytes},
      {"settings", column(replay.settings, [](const auto& pair) { return Json(pair); })},
      {"failure", shortened(replay.failure, kMaxNote)},
      {"allocated_bytes", replay.allocated_bytes},
      {"minor_collections", totals.minor_collections},
      {"full_collections", totals.full_collections},
      {"marked_bytes", totals.work.bytes_marked},
      {"copied_bytes", totals.work.bytes_copied},
      {"pause_ms", totals.pause_ms},
      {"max_pause_ms", totals.max_pause_ms},
      {"other_ms", totals.concurrent_ms + totals.barrier_ms},
      {"timeline",
       {{"clock", column(replay.timeline, &sim::TimelinePoint::clock)},
        {"used", column(replay.timeline, &sim::TimelinePoint::used)}}},
      {"occupancy",
       {{"cell_bytes", map.cell_bytes},
        {"clock", column(map.snapshots, &sim::OccupancyMap::Snapshot::clock)},
        {"snapshots", column(map.snapshots, snapshot_text)}}},
  };
}

Json caveats_json(const trace::Ending& ending) {
  const std::vector<std::string> all = caveats(ending);
  const auto text = [](const std::string& caveat) { return shortened(caveat, kMaxNote); };
  Json shown = column(all, text, kMaxNotes);
  if (all.size() > kMaxNotes) {
    shown.push_back(fmt::format("“heapwright info” lists {} more.", format_count(all.size() - kMaxNotes)));
  }
  return shown;
}

Json chapters_json(std::span<const Chapter> chapters) {
  Json all = Json::object();
  for (const Chapter& chapter : chapters) {
    if (!chapter.key.empty()) all[chapter.key] = Json::parse(chapter.json);
  }
  return all;
}

Json report_json(std::string_view trace_name, const Summary& summary, const Comparison& comparison,
                 std::span<const Chapter> chapters) {
  const auto command = summary.header.properties.find("command");
  const auto fact = [](const auto& pair) {
    return Json::array({name_text(pair.first), shortened(pair.second, kMaxNote)});
  };
  const Json live_objects{{"peak_objects", summary.total.live_at_peak.objects},
                          {"end_objects", summary.total.live_at_end.objects}};
  return {
      {"version", version()},
      {"trace", name_text(trace_name)},
      {"command", command == summary.header.properties.end() ? "" : shortened(command->second, kMaxNote)},
      {"chapters", chapters_json(chapters)},
      {"key_points", key_points(summary, comparison, chapters)},
      {"caveats", caveats_json(summary.ending)},
      {"facts", column(trace_facts(summary), fact, kMaxNotes)},
      {"total", with_usage(live_objects, summary.total)},
      {"timeline", timeline_json(summary)},
      {"lifetimes",
       {{"objects", column(summary.lifetimes, &heap::Volume::objects)},
        {"bytes", column(summary.lifetimes, &heap::Volume::bytes)}}},
      {"classes", ranking_json(summary.classes)},
      {"sites", ranking_json(summary.sites)},
      {"lines", ranking_json(summary.lines)},
      {"threads", {{"count", summary.threads.size()}, {"rows", column(summary.threads, thread_json, 10)}}},
      {"needs", column(comparison.needs, need_json)},
      {"replays", column(comparison.replays, replay_json)},
  };
}

/// Without a "<", nothing inside a script element can end it or start a comment.
std::string script_text(const Json& json) {
  std::string text;
  for (const char letter : json.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (letter == '<') {
      text += "\\u003c";
    } else {
      text += letter;
    }
  }
  return text;
}

std::string html_of(const Json& data) {
  constexpr std::string_view kMark = "@DATA@";
  std::string html(page_template());
  return html.replace(html.find(kMark), kMark.size(), script_text(data));
}

}  // namespace

std::string page(std::string_view trace_name, const Summary& summary, const Comparison& comparison,
                 std::span<const Chapter> chapters) {
  return html_of(report_json(trace_name, summary, comparison, chapters));
}

std::string page(std::string_view subject, const Chapter& chapter) {
  return html_of({{"version", version()},
                  {"trace", name_text(subject)},
                  {"command", ""},
                  {"chapters", chapters_json({&chapter, 1})}});
}

}  // namespace heapwright::report
