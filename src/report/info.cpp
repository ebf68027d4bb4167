#include "heapwright/report/info.hpp"

#include <fmt/core.h>

#include "heapwright/base/text.hpp"
#include "heapwright/report/json.hpp"
#include "heapwright/report/table.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

std::string volume_text(const heap::Volume& volume) {
  return fmt::format("{} in {}", format_bytes(volume.bytes), counted(volume.objects, "object"));
}

std::string class_table(const heap::Summary& summary, std::size_t limit) {
  Table table(
      {{"Allocated"}, {"Share"}, {"Objects"}, {"Live at peak"}, {"Live at end"}, {"Class", Align::kLeft}});
  const auto add = [&](const std::string& name, const heap::Usage& usage) {
    table.add({format_bytes(usage.allocated.bytes),
               format_share(usage.allocated.bytes, summary.total.allocated.bytes),
               format_count(usage.allocated.objects), format_bytes(usage.live_at_peak.bytes),
               format_bytes(usage.live_at_end.bytes), name});
  };
  heap::Usage rest;
  for (std::size_t rank = 0; rank < summary.classes.size(); ++rank) {
    const auto& [name, usage] = summary.classes[rank];
    if (rank < limit) {
      add(name, usage);
    } else {
      rest += usage;
    }
  }
  if (summary.classes.size() > limit) {
    add(fmt::format("({} more; --all lists them)", format_count(summary.classes.size() - limit)), rest);
  }
  return table.text();
}

}  // namespace

std::string info_text(const heap::Summary& summary, std::size_t class_limit) {
  Table facts = Table::of_facts();
  facts.add({"Allocated", volume_text(summary.total.allocated)});
  std::string peak = volume_text(summary.total.live_at_peak);
  if (summary.peak.live_bytes > 0) peak += ", " + when(summary.peak, summary);
  facts.add({"Peak live size", peak});
  facts.add({"Live at the end", volume_text(summary.total.live_at_end)});
  for (const auto& [label, value] : trace_facts(summary)) facts.add({label, value});

  std::string text = facts.text();
  if (!summary.classes.empty()) text += '\n' + class_table(summary, class_limit);
  const auto notes = caveats(summary.ending);
  if (!notes.empty()) text += '\n';
  for (const std::string& note : notes) text += fmt::format("Warning: {}\n", printable(note));
  return text;
}

std::string info_json(const heap::Summary& summary) {
  Json classes = Json::array();
  for (const auto& [name, usage] : summary.classes) {
    classes.push_back({{"name", name},
                       {"objects", usage.allocated.objects},
                       {"bytes", usage.allocated.bytes},
                       {"live_objects_at_peak", usage.live_at_peak.objects},
                       {"live_bytes_at_peak", usage.live_at_peak.bytes},
                       {"live_objects_at_end", usage.live_at_end.objects},
                       {"live_bytes_at_end", usage.live_at_end.bytes}});
  }
  const auto seconds = [&](std::chrono::microseconds time) {
    return summary.duration ? Json(std::chrono::duration<double>(time).count()) : Json();
  };
  const trace::Ending& ending = summary.ending;
  return json_document({
      {"events", summary.events},
      {"objects", summary.total.allocated.objects},
      {"allocated_bytes", summary.total.allocated.bytes},
      {"threads", summary.thread_count},
      {"virtual_threads", summary.virtual_thread_count},
      {"complete", ending.complete},
      {"stop_reason", ending.stop_reason.empty() ? Json() : Json(ending.stop_reason)},
      {"exit_status", or_null(ending.exit_status)},
      {"zombies", ending.zombies},
      {"warnings", ending.warnings},
      {"elapsed_s", seconds(summary.duration.value_or(std::chrono::microseconds()))},
      {"peak_live_bytes", summary.peak.live_bytes},
      {"peak_live_objects", summary.total.live_at_peak.objects},
      {"peak_after_bytes", summary.peak.clock},
      {"peak_after_s", seconds(summary.peak.time)},
      {"live_objects_at_end", summary.total.live_at_end.objects},
      {"live_bytes_at_end", summary.total.live_at_end.bytes},
      {"holds", contents(summary.header)},
      {"merge_span_bytes", summary.header.merge_span},
      {"properties", summary.header.properties},
      {"classes", std::move(classes)},
  });
}

}  // namespace heapwright::report
