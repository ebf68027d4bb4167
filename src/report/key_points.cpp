#include "heapwright/report/key_points.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "heapwright/base/text.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

using heap::Summary;

std::string largest_class_point(const Summary& summary) {
  const auto at_peak = [](const heap::ClassUsage& type) { return type.usage.live_at_peak.bytes; };
  const heap::ClassUsage& largest = *std::ranges::max_element(summary.classes, {}, at_peak);
  return fmt::format("The largest class at the peak is {}, with {}.", shortened(largest.name, kMaxName),
                     format_share(at_peak(largest), summary.peak.live_bytes));
}

std::string allocation_point(const Summary& summary) {
  const heap::Volume& allocated = summary.total.allocated;
  std::string text = fmt::format("The program allocates {} in {}", format_bytes(allocated.bytes),
                                 counted(allocated.objects, "object"));
  // Young is measured against the peak, since that is what a heap is sized by.
  Bytes young_age = 0;
  Bytes young = 0;
  for (std::size_t power = 0; (Bytes{1} << power) <= summary.peak.live_bytes / 4; ++power) {
    young_age = Bytes{1} << power;
    if (power < summary.lifetimes.size()) young += summary.lifetimes[power].bytes;
  }
  if (young > 0 && young_age >= kKiB) {
    text += fmt::format("; {} of the bytes die within the next {}", format_share(young, allocated.bytes),
                        format_bytes(young_age));
  }
  return text + '.';
}

std::string needs_point(const std::vector<sim::HeapNeed>& needs) {
  std::string text = "Simulated, it needs a heap of ";
  for (const auto& need : needs) {
    if (&need != &needs.front()) text += &need == &needs.back() ? " and " : ", ";
    text += fmt::format("{}{} under {}", need.exact ? "" : "about ", format_bytes(need.heap_bytes),
                        need.collector);
  }
  return text + '.';
}

std::string line_point(const heap::LineUsage& line, Bytes allocated) {
  std::string name = shortened(line.frame.method, kMaxName);
  if (const std::string place = place_of(line.frame); !place.empty()) {
    name += fmt::format(" ({})", shortened(place, kMaxName));
  }
  return fmt::format("The line that allocates most is {}, with {}.", name,
                     format_share(line.usage.allocated.bytes, allocated));
}

/// Explains what would otherwise look like a mistake: a need far above the peak, or a replay that fails in a
/// heap of more than it needs. Empty if there is neither.
std::string fragmentation_point(const sim::HeapNeed& need, const std::vector<sim::Result>& replays,
                                Bytes peak) {
  const auto replay = std::ranges::find(replays, need.collector, &sim::Result::collector);
  if (replay != replays.end() && replay->outcome != sim::Outcome::kOk &&
      replay->heap_bytes >= need.heap_bytes) {
    return fmt::format("Fragmentation makes {} erratic here: it runs out in the larger heap of {}.",
                       need.collector, format_bytes(replay->heap_bytes));
  }
  if (need.exact || need.heap_bytes <= 2 * peak) return "";
  return fmt::format("Fragmentation is why {} needs so much: it cannot move what survives.", need.collector);
}

std::vector<std::string> own_points(const Summary& summary, const Comparison& comparison) {
  if (summary.total.allocated.objects == 0) return {"The trace holds no allocations."};
  std::vector<std::string> points{fmt::format(
      "The live size peaks at {}, {}.", format_bytes(summary.peak.live_bytes), when(summary.peak, summary))};
  if (summary.classes.size() > 1) points.push_back(largest_class_point(summary));
  points.push_back(allocation_point(summary));
  const auto named = [](const heap::LineUsage& line) { return !line.frame.method.empty(); };
  if (const auto line = std::ranges::find_if(summary.lines, named); line != summary.lines.end()) {
    points.push_back(line_point(*line, summary.total.allocated.bytes));
  }
  if (!comparison.needs.empty()) points.push_back(needs_point(comparison.needs));
  for (const sim::HeapNeed& need : comparison.needs) {
    points.push_back(fragmentation_point(need, comparison.replays, summary.peak.live_bytes));
  }
  std::erase(points, "");
  return points;
}

}  // namespace

std::vector<std::string> key_points(const Summary& summary, const Comparison& comparison,
                                    std::span<const Chapter> chapters) {
  std::vector<std::string> points = own_points(summary, comparison);
  for (const Chapter& chapter : chapters) {
    points.insert(chapter.opens_report ? points.begin() : points.end(), chapter.key_points.begin(),
                  chapter.key_points.end());
  }
  return points;
}

std::string key_points_text(const Summary& summary, const Comparison& comparison,
                            std::span<const Chapter> chapters) {
  std::string text;
  for (const std::string& point : key_points(summary, comparison, chapters))
    text += fmt::format("- {}\n", point);
  for (const std::string& caveat : caveats(summary.ending)) {
    text += fmt::format("Warning: {}\n", printable(caveat));
  }
  return text;
}

}  // namespace heapwright::report
