#include "heapwright/report/lift.hpp"

#include <fmt/core.h>

#include <cmath>

#include "heapwright/base/text.hpp"
#include "heapwright/report/json.hpp"
#include "heapwright/report/table.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

constexpr std::size_t kLiftedClassesShown = 8;
constexpr std::size_t kLiftedCurvePointsShown = 10;
/// A row of the table of lifetimes spans this many bits of age.
constexpr std::size_t kLiftedAgeBits = 4;

bool is_model(const lift::Lifted& lifted) { return lifted.form == lift::Lifted::Form::kModel; }

double lifting_error(std::uint64_t original, std::uint64_t lifted) {
  return (static_cast<double>(lifted) - static_cast<double>(original)) /
         static_cast<double>(std::max<std::uint64_t>(original, 1));
}

std::string lifting_percent(double error) {
  if (error == 0) return "0";
  return std::abs(error) < 0.00005 ? "<0.01%" : fmt::format("{:.2f}%", 100 * error);
}

std::string makeup_text(const lift::Lifted& lifted, const std::string& file) {
  Table facts = Table::of_facts();
  facts.add({"Program", fmt::format("{}, {}", printable(file), format_bytes(lifted.text.size()))});
  facts.add({"Form", is_model(lifted) ? "a model: counts and lifetimes, without the order, links or threads"
                                      : "a replay of every allocation and store"});
  facts.add({"Classes", format_count(lifted.classes)});
  facts.add(
      {"Methods", fmt::format("{}, with {}", format_count(lifted.methods), counted(lifted.loops, "loop"))});
  facts.add({"Table entries", format_count(lifted.table_entries)});
  if (!is_model(lifted)) {
    const lift::Makeup& makeup = lifted.makeup;
    facts.add({"Threads", format_count(makeup.threads)});
    facts.add({"Latches", format_count(makeup.latches)});
    facts.add({"Hand-over slots", fmt::format("{}, used {}", format_count(makeup.hand_over_slots),
                                              counted(makeup.hand_overs, "time"))});
    facts.add({"Runtime's roots", format_count(makeup.runtime_roots)});
  }
  if (lifted.marked_statements > 0) facts.add({"@liveness", counted(lifted.marked_statements, "statement")});
  return facts.text();
}

std::string totals_text(const lift::Fidelity& fidelity) {
  Table table({{"", Align::kLeft}, {"Original"}, {"Lifted"}, {"Error"}});
  const auto add = [&](const char* label, std::uint64_t original, std::uint64_t lifted, auto format) {
    table.add({label, format(original), format(lifted), lifting_percent(lifting_error(original, lifted))});
  };
  add("Objects", fidelity.allocated.original.objects, fidelity.allocated.lifted.objects, format_count);
  add("Bytes", fidelity.allocated.original.bytes, fidelity.allocated.lifted.bytes, format_bytes);
  add("Peak live size", fidelity.peak_live_bytes.original, fidelity.peak_live_bytes.lifted, format_bytes);
  add("Live at the end", fidelity.live_at_end.original.bytes, fidelity.live_at_end.lifted.bytes,
      format_bytes);
  table.add({"Objects by class", "", "", lifting_percent(fidelity.class_error)});
  table.add({"Live-size curve, mean", "", "", lifting_percent(fidelity.mean_curve_error)});
  table.add({"Live-size curve, worst", "", "", lifting_percent(fidelity.worst_curve_error)});
  table.add({"Spread of lifetimes", "", "", lifting_percent(fidelity.lifetime_error)});
  return table.text();
}

std::vector<std::string> merged_into(const lift::Fidelity& fidelity, const std::string& name) {
  const auto found = fidelity.merged.find(name);
  return found == fidelity.merged.end() ? std::vector<std::string>() : found->second;
}

std::string lifted_classes_text(const lift::Fidelity& fidelity) {
  Table table({{"Class", Align::kLeft}, {"Objects"}, {"Lifted"}, {"Bytes"}, {"Lifted"}});
  for (std::size_t index = 0; index < std::min(fidelity.classes.size(), kLiftedClassesShown); ++index) {
    const auto& [name, lifted_name, allocated] = fidelity.classes[index];
    const std::size_t others = merged_into(fidelity, name).size();
    table.add({shortened(name.empty() ? lifted_name : name, kMaxName / 2) +
                   (others > 0 ? fmt::format(" and {} more", others) : ""),
               format_count(allocated.original.objects), format_count(allocated.lifted.objects),
               format_bytes(allocated.original.bytes), format_bytes(allocated.lifted.bytes)});
  }
  return table.text();
}

std::string lifted_curve_text(const lift::Fidelity& fidelity) {
  Table table({{"Clock up to"}, {"Live size"}, {"Lifted"}});
  lift::Both<Bytes> highest;
  for (std::size_t index = 0; index < fidelity.curve.size(); ++index) {
    const auto& [clock, live] = fidelity.curve[index];
    highest = {std::max(highest.original, live.original), std::max(highest.lifted, live.lifted)};
    if ((index + 1) % (fidelity.curve.size() / kLiftedCurvePointsShown) != 0) continue;
    table.add({format_bytes(clock), format_bytes(highest.original), format_bytes(highest.lifted)});
    highest = {};
  }
  return table.text();
}

std::string lifted_ages_text(const lift::Fidelity& fidelity) {
  Table table({{"Age under"}, {"Objects dead"}, {"Lifted"}});
  lift::Both<std::uint64_t> dead;
  for (std::size_t width = 0; width < fidelity.lifetimes.size(); ++width) {
    dead.original += fidelity.lifetimes[width].original.objects;
    dead.lifted += fidelity.lifetimes[width].lifted.objects;
    if (width % kLiftedAgeBits != 0 && width + 1 < fidelity.lifetimes.size()) continue;
    table.add({format_bytes(Bytes{1} << width),
               format_share(dead.original, fidelity.allocated.original.objects),
               format_share(dead.lifted, fidelity.allocated.lifted.objects)});
  }
  return table.text();
}

Json both_json(std::uint64_t original, std::uint64_t lifted) {
  return {{"original", original}, {"lifted", lifted}, {"error", lifting_error(original, lifted)}};
}

Json volumes_json(Json json, const lift::Both<heap::Volume>& volume) {
  json["objects"] = volume.original.objects;
  json["lifted_objects"] = volume.lifted.objects;
  json["bytes"] = volume.original.bytes;
  json["lifted_bytes"] = volume.lifted.bytes;
  return json;
}

Json fidelity_json(const lift::Fidelity& fidelity) {
  Json json{
      {"objects", both_json(fidelity.allocated.original.objects, fidelity.allocated.lifted.objects)},
      {"allocated_bytes", both_json(fidelity.allocated.original.bytes, fidelity.allocated.lifted.bytes)},
      {"peak_live_bytes", both_json(fidelity.peak_live_bytes.original, fidelity.peak_live_bytes.lifted)},
      {"live_bytes_at_end",
       both_json(fidelity.live_at_end.original.bytes, fidelity.live_at_end.lifted.bytes)},
      {"class_error", fidelity.class_error},
      {"mean_curve_error", fidelity.mean_curve_error},
      {"worst_curve_error", fidelity.worst_curve_error},
      {"lifetime_error", fidelity.lifetime_error},
      {"classes", Json::array()},
      {"curve", Json::array()},
      {"lifetimes", Json::array()}};
  for (const auto& [name, lifted_name, allocated] : fidelity.classes) {
    json["classes"].push_back(volumes_json(
        {{"name", name}, {"lifted_name", lifted_name}, {"merged", merged_into(fidelity, name)}}, allocated));
  }
  for (const auto& [clock, live] : fidelity.curve) {
    json["curve"].push_back(
        {{"clock", clock}, {"live_bytes", live.original}, {"lifted_live_bytes", live.lifted}});
  }
  for (std::size_t width = 0; width < fidelity.lifetimes.size(); ++width) {
    json["lifetimes"].push_back(volumes_json({{"age_under", Bytes{1} << width}}, fidelity.lifetimes[width]));
  }
  return json;
}

std::string why_a_model(Bytes replay_size, bool is_too_irregular, const lift::Options& options) {
  const std::string budget = format_bytes(options.budget());
  const bool is_too_long = replay_size == 0 && !is_too_irregular;
  const std::string cause =
      is_too_long ? "The trace is too long to replay"
      : is_too_irregular
          ? fmt::format("The trace is long, and so irregular that a replay may not fit in {}", budget)
          : fmt::format("A replay would take over {}, and the budget is {}", format_bytes(replay_size),
                        budget);
  std::string remedies;
  if (!is_too_long && options.budget() < mop::kMaxSourceBytes) remedies += "raise --max-size, or ";
  if (replay_size > 0 && options.most_code == lift::kNoTables) remedies += "leave out --no-tables, or ";
  return fmt::format("{}, so this is a model{}. For a replay, {}lift a part with --from and --to.\n", cause,
                     options.uses ? ", without uses" : "", remedies);
}

}  // namespace

std::string lift_text(const lift::Lifted& lifted, const lift::Options& options, const std::string& file) {
  std::string text = makeup_text(lifted, file);
  if (const auto& fidelity = lifted.fidelity) {
    text += '\n' + totals_text(*fidelity) + '\n' + lifted_classes_text(*fidelity) + '\n' +
            lifted_curve_text(*fidelity) + '\n' + lifted_ages_text(*fidelity);
  }
  if (lifted.replay_size) text += '\n' + why_a_model(*lifted.replay_size, lifted.is_too_irregular, options);
  if (options.application) text += "\nThe original's figures leave out what the runtime made for itself.\n";
  for (const std::string& caveat : caveats(lifted.ending)) text += '\n' + printable(caveat) + '\n';
  return text;
}

std::string lift_json(const lift::Lifted& lifted, const std::string& file) {
  const lift::Makeup& makeup = lifted.makeup;
  return json_document({{"program", file},
                        {"form", is_model(lifted) ? "model" : "replay"},
                        {"program_bytes", lifted.text.size()},
                        {"replay_bytes", lifted.replay_size > 0 ? Json(*lifted.replay_size) : Json()},
                        {"classes", lifted.classes},
                        {"methods", lifted.methods},
                        {"loops", lifted.loops},
                        {"table_entries", lifted.table_entries},
                        {"threads", makeup.threads},
                        {"latches", makeup.latches},
                        {"hand_over_slots", makeup.hand_over_slots},
                        {"hand_overs", makeup.hand_overs},
                        {"runtime_roots", makeup.runtime_roots},
                        {"marked_statements", lifted.marked_statements},
                        {"complete", lifted.ending.complete},
                        {"warnings", caveats(lifted.ending)},
                        {"fidelity", lifted.fidelity ? fidelity_json(*lifted.fidelity) : Json()}});
}

}  // namespace heapwright::report
