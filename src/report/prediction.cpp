#include "heapwright/report/prediction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "heapwright/base/text.hpp"
#include "heapwright/report/prediction_json.hpp"
#include "heapwright/report/table.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

using hotspot::Outcome;

bool thrashes(const Forecast& forecast) {
  return forecast.prediction.pause_total_ms > (hotspot::kThrashing - 1) * forecast.mutator_ms;
}

std::string count_text(std::uint64_t count, const hotspot::Range& range) {
  if (range.least == range.most) return format_count(count);
  return fmt::format("{} (from {} to {})", format_count(count), format_count(range.least),
                     format_count(range.most));
}

std::string heap_text(const hotspot::Config& config) {
  const auto span = [](Bytes from, Bytes to) {
    return from == to ? format_bytes(to) : fmt::format("{} to {}", format_bytes(from), format_bytes(to));
  };
  const std::string heap = span(config.initial_heap, config.max_heap);
  if (config.collector == hotspot::Collector::kG1)
    return fmt::format("{}, in regions of {}", heap, format_bytes(config.region_size));
  return fmt::format("{}, of which {} is young", heap, span(config.initial_young, config.max_young));
}

std::string outcome_text(const Forecast& forecast) {
  if (forecast.prediction.outcome == Outcome::kOk)
    return thrashes(forecast) ? "It finishes, but thrashes" : "It finishes";
  return fmt::format("OutOfMemoryError, after {} of the {} that it would allocate",
                     format_bytes(forecast.prediction.allocated), format_bytes(forecast.total_allocation));
}

std::string notes_text(std::span<const Forecast> forecasts) {
  const Forecast& first = forecasts.front();
  std::string notes = unmodelled_text(forecasts);
  for (const std::string& caveat : first.caveats) notes += fmt::format("Warning: {}\n", caveat);
  if (first.config.escape_analysis && !first.allocation_calibrated) {
    notes +=
        "The JIT may remove allocations that the trace has. Give the log of a plain run with --gc-log to "
        "allow for that.\n";
  }
  if (!first.costs_calibrated)
    notes += "The pauses are for another machine. `heapwright calibrate` measures this one.\n";
  return notes.empty() ? "" : '\n' + notes;
}

Json as_json(const Forecast& forecast) {
  const hotspot::Config& config = forecast.config;
  const hotspot::Prediction& prediction = forecast.prediction;
  Json collections = Json::array();
  for (const hotspot::Collection& collection : prediction.collections) {
    collections.push_back({{"kind", std::array{"minor", "mixed", "full"}[raw(collection.kind)]},
                           {"clock", collection.clock},
                           {"before_bytes", collection.before},
                           {"after_bytes", collection.after},
                           {"capacity_bytes", collection.capacity},
                           {"pause_ms", collection.pause_ms}});
  }
  const auto size_or_null = [](Bytes size) { return size > 0 ? Json(size) : Json(); };
  return {
      {"outcome", prediction.outcome == Outcome::kOk ? "ok" : "out-of-memory"},
      {"thrashes", thrashes(forecast)},
      {"collector", name_of(config.collector).key},
      {"jdk", config.jdk},
      {"heap_bytes", config.max_heap},
      {"initial_heap_bytes", config.initial_heap},
      {"max_young_bytes", size_or_null(config.max_young)},
      {"region_bytes", size_or_null(config.region_size)},
      {"minor_collections", prediction.minor_collections},
      {"full_collections", prediction.full_collections},
      {"minor_collections_range", {forecast.spread.minor.least, forecast.spread.minor.most}},
      {"full_collections_range", {forecast.spread.full.least, forecast.spread.full.most}},
      {"concurrent_cycles", prediction.concurrent_cycles},
      {"promotion_failures", prediction.promotion_failures},
      {"humongous_objects", prediction.humongous_objects},
      {"allocated_bytes", prediction.allocated},
      {"promoted_bytes", prediction.promoted},
      {"pause_total_ms", prediction.pause_total_ms},
      {"pause_max_ms", prediction.pause_max_ms},
      {"mutator_ms", forecast.mutator_ms},
      {"costs_calibrated", forecast.costs_calibrated},
      {"allocation_calibrated", forecast.allocation_calibrated},
      {"flags", config.flags},
      {"unmodelled_flags", config.unmodelled},
      {"warnings", forecast.caveats},
      {"promoting_sites", promoters_json(forecast.promoters)},
      {"collections", std::move(collections)},
  };
}

}  // namespace

std::string format_ms(double ms) {
  return ms < 10 ? fmt::format("{:.1f} ms", ms)
                 : format_time(std::chrono::microseconds(std::llround(ms * 1000)));
}

std::string promoter_name(const hotspot::Promoter& promoter) {
  const auto at = [](const trace::Frame& frame) {
    const std::string place = place_of(frame);
    return shortened(frame.method, kMaxName) +
           (place.empty() ? "" : fmt::format(" ({})", shortened(place, kMaxName)));
  };
  std::string name = shortened(promoter.class_name, kMaxName);
  name += promoter.frame.method.empty() ? ", from no known line" : " at " + at(promoter.frame);
  if (!promoter.application_frame.method.empty() && !promoter.frame.application)
    name += ", under " + at(promoter.application_frame);
  return name;
}

std::string promoter_table(const std::vector<hotspot::Promoter>& promoters, Bytes promoted) {
  Table table({{"Promoted"}, {"Share"}, {"Site", Align::kLeft}});
  for (const hotspot::Promoter& promoter : promoters) {
    table.add(
        {format_bytes(promoter.bytes), format_share(promoter.bytes, promoted), promoter_name(promoter)});
  }
  return table.text();
}

Json promoters_json(const std::vector<hotspot::Promoter>& promoters) {
  Json list = Json::array();
  for (const auto& [name, frame, application, bytes] : promoters) {
    list.push_back({{"class", name},
                    {"method", frame.method},
                    {"file", frame.file},
                    {"line", frame.line},
                    {"application_method", application.method},
                    {"application_file", application.file},
                    {"application_line", application.line},
                    {"promoted_bytes", bytes}});
  }
  return list;
}

std::string prediction_text(const Forecast& forecast) {
  const hotspot::Config& config = forecast.config;
  const hotspot::Prediction& prediction = forecast.prediction;
  Table facts = Table::of_facts();
  facts.add({"Collector", fmt::format("{} of JDK {}", name_of(config.collector).title, config.jdk)});
  facts.add({"Heap", heap_text(config)});
  facts.add({"Outcome", outcome_text(forecast)});
  facts.add({"Young collections", count_text(prediction.minor_collections, forecast.spread.minor)});
  facts.add({"Full collections", count_text(prediction.full_collections, forecast.spread.full)});
  if (config.collector == hotspot::Collector::kG1) {
    facts.add({"Concurrent cycles", format_count(prediction.concurrent_cycles)});
    facts.add({"Humongous objects", format_count(prediction.humongous_objects)});
  }
  if (prediction.promotion_failures > 0)
    facts.add({"Failed promotions", format_count(prediction.promotion_failures)});
  facts.add({"Allocated", format_bytes(prediction.allocated)});
  facts.add({"Promoted", format_bytes(prediction.promoted)});
  facts.add(
      {"Estimated pauses", fmt::format("{} in all, the longest {}; the program itself takes about {}",
                                       format_ms(prediction.pause_total_ms),
                                       format_ms(prediction.pause_max_ms), format_ms(forecast.mutator_ms))});
  std::string text = facts.text();
  if (!forecast.promoters.empty()) text += '\n' + promoter_table(forecast.promoters, prediction.promoted);
  return text + notes_text({&forecast, 1});
}

std::string predictions_text(std::span<const Forecast> forecasts) {
  Table table({{"Outcome", Align::kLeft},
               {"Young"},
               {"Full"},
               {"Promoted"},
               {"Estimated pauses"},
               {"Longest"},
               {"Flags", Align::kLeft}});
  for (const Forecast& forecast : forecasts) {
    const hotspot::Prediction& prediction = forecast.prediction;
    table.add({prediction.outcome != Outcome::kOk ? "out of memory"
               : thrashes(forecast)               ? "thrashes"
                                                  : "finishes",
               format_count(prediction.minor_collections), format_count(prediction.full_collections),
               format_bytes(prediction.promoted), format_ms(prediction.pause_total_ms),
               format_ms(prediction.pause_max_ms), fmt::format("{}", fmt::join(forecast.config.flags, " "))});
  }
  return table.text() + notes_text(forecasts);
}

std::string unmodelled_text(std::span<const Forecast> forecasts) {
  std::vector<std::string> flags;
  std::set<std::string_view> seen;
  for (const Forecast& forecast : forecasts) {
    std::ranges::copy_if(forecast.config.unmodelled, std::back_inserter(flags),
                         [&](const std::string& flag) { return seen.insert(flag).second; });
  }
  return flags.empty() ? "" : printable(fmt::format("Not modelled: {}", fmt::join(flags, " "))) + '\n';
}

std::string prediction_json(const Forecast& forecast) { return json_document(as_json(forecast)); }

std::string predictions_json(std::span<const Forecast> forecasts) {
  Json list = Json::array();
  for (const Forecast& forecast : forecasts) list.push_back(as_json(forecast));
  return json_document({{"predictions", std::move(list)}});
}

}  // namespace heapwright::report
