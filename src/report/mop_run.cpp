#include "heapwright/report/mop_run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "heapwright/base/text.hpp"
#include "heapwright/report/json.hpp"
#include "heapwright/report/table.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

constexpr std::size_t kDifferencesShown = 20;

std::string seconds_text(double seconds) {
  return format_time(
      std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::duration<double>(seconds)));
}

std::string shape_text(const mop::Census& census) {
  return census.checkpoints.empty() ? "none" : fmt::format("{:016x}", census.checkpoints.back().hash);
}

std::string comparison_text(const MopRun& run) {
  const auto& [expected, found, differences] = *run.census;
  Table table({{"", Align::kLeft}, {run.runtime}, {"Expected"}});
  table.add({"Objects", format_count(found.objects.objects), format_count(expected.objects)});
  table.add({"Live at the end", format_count(found.objects.live_objects_at_end),
             format_count(expected.live_objects_at_end)});
  table.add({"Checkpoints", format_count(found.objects.checkpoints.size()),
             format_count(expected.checkpoints.size())});
  table.add({"Shape at the end", shape_text(found.objects), shape_text(expected)});
  const emit::ByteCensus& bytes = found.bytes;
  std::string model = format_count(bytes.model_least);
  if (bytes.model_most != bytes.model_least) model += " to " + format_count(bytes.model_most);
  table.add({"Bytes", format_count(bytes.measured), model});

  std::string text = table.text() + '\n';
  if (bytes.measured > bytes.model_most) {
    text += bytes.allowance
                ? fmt::format("Threads, latches and the runtime itself may add {} bytes.\n",
                              format_count(*bytes.allowance))
                : "This heap also holds compiled code and boxed numbers, so its bytes have no upper bound.\n";
  }
  if (differences.empty())
    return text + "No difference from the interpreter, or from the runtime's layout model.\n";
  text += counted(differences.size(), "difference") + ":\n";
  for (std::size_t index = 0; index < std::min(differences.size(), kDifferencesShown); ++index) {
    text += fmt::format("  {}\n", printable(differences[index]));
  }
  return differences.size() > kDifferencesShown ? text + "  --json lists them all.\n" : text;
}

void add_comparison(Json& json, const mop::Program& program, const MopRun::Comparison& census) {
  const mop::Census& found = census.found.objects;
  json["objects"] = found.objects;
  json["live_objects_at_end"] = found.live_objects_at_end;
  json["allocated_bytes"] = census.found.bytes.measured;
  json["model_least_bytes"] = census.found.bytes.model_least;
  json["model_most_bytes"] = census.found.bytes.model_most;
  json["allowance_bytes"] = or_null(census.found.bytes.allowance);
  Json& classes = json["classes"] = Json::array();
  for (const mop::TypeCount& count : found.types) {
    classes.push_back({{"name", program.name_of(count.type)},
                       {"objects", count.objects},
                       {"live_objects_at_end", count.live_at_end}});
  }
  Json& checkpoints = json["checkpoints"] = Json::array();
  for (const mop::Shape& shape : found.checkpoints) {
    checkpoints.push_back(
        {{"line", shape.line}, {"objects", shape.objects}, {"hash", fmt::format("{:016x}", shape.hash)}});
  }
  json["differences"] = census.differences;
}

}  // namespace

std::string mop_run_text(const MopRun& run) {
  const emit::Toolchain& toolchain = run.build.toolchain;
  Table facts = Table::of_facts();
  facts.add(
      {"Runtime", fmt::format("{} {} ({})", run.runtime, toolchain.version, toolchain.program.string())});
  if (run.census) return facts.text() + '\n' + comparison_text(run);
  if (!run.outcome.succeeded()) facts.add({"Outcome", "out of memory"});
  facts.add({"Wall time", seconds_text(run.outcome.wall_s)});
  facts.add({"CPU time", seconds_text(run.outcome.user_s + run.outcome.system_s)});
  facts.add({"Peak resident", format_bytes(run.outcome.peak_resident)});
  return facts.text();
}

std::string mop_run_json(const mop::Program& program, const MopRun& run) {
  Json json{{"runtime", run.runtime},
            {"version", run.build.toolchain.version},
            {"toolchain", run.build.toolchain.program.string()},
            {"cached", run.build.was_cached},
            {"outcome", run.outcome.succeeded() ? "ok" : "out-of-memory"},
            {"wall_s", run.outcome.wall_s},
            {"cpu_s", run.outcome.user_s + run.outcome.system_s},
            {"peak_resident_bytes", run.outcome.peak_resident}};
  if (run.census) add_comparison(json, program, *run.census);
  return json_document(json);
}

}  // namespace heapwright::report
