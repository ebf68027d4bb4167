#include "heapwright/report/requests.hpp"

#include <fmt/format.h>

#include "heapwright/base/text.hpp"
#include "heapwright/report/json.hpp"
#include "heapwright/report/table.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

constexpr std::array kPoolShares{0.5, 0.9, 0.99, 0.999, 1.0};
constexpr std::size_t kExitsShown = 3;

std::string request_volume(const heap::Volume& volume) {
  return fmt::format("{} in {}", format_bytes(volume.bytes), counted(volume.objects, "object"));
}

std::vector<std::pair<std::string, std::string>> request_facts(const profile::Requests& requests) {
  std::vector<std::pair<std::string, std::string>> facts{
      {"Requests", fmt::format("{} on {}, at most {} at once", format_count(requests.sizes.size()),
                               counted(requests.threads, "thread"), format_count(requests.most_open))},
      {"Allocated before them", format_bytes(requests.set_up_bytes)},
      {"Allocated between them", format_bytes(requests.between_bytes)},
      {"Allocated in them", request_volume(requests.allocated)},
      {"Escaped", fmt::format("{}, from {}", request_volume(requests.escaped),
                              counted(requests.with_escapes, "request"))},
      {"Of that, live at the end", request_volume(requests.live_at_end)}};
  if (requests.skipped + requests.unfinished > 0) {
    facts.emplace_back("Left out", fmt::format("{} skipped, {} unfinished", format_count(requests.skipped),
                                               format_count(requests.unfinished)));
  }
  return facts;
}

std::string request_sizes(const profile::Requests& requests) {
  Table handlers({{"Handler", Align::kLeft}, {"Requests"}, {"Mean"}, {"Largest"}});
  for (const profile::Handler& handler : requests.handlers) {
    handlers.add({shortened(handler.method, kMaxName), format_count(handler.requests),
                  format_bytes(handler.bytes / handler.requests), format_bytes(handler.max_bytes)});
  }
  Table pools({{"Share of requests"}, {"Fits in a pool of"}});
  for (const double share : kPoolShares)
    pools.add({fmt::format("{:g}%", 100 * share), format_bytes(requests.pool_for(share))});
  return handlers.text() + '\n' + pools.text();
}

std::string code_place(const trace::Frame& frame) {
  const std::string place = place_of(frame);
  return shortened(place.empty() ? frame.method : fmt::format("{} ({})", frame.method, place), 2 * kMaxName);
}

std::string exit_text(const profile::Exit& exit) {
  return fmt::format("{} {} {}{}", format_count(exit.objects),
                     exit.is_store ? "through a store to" : "held by", shortened(exit.place, kMaxName),
                     exit.method.empty() ? "" : ", in " + shortened(exit.method, kMaxName));
}

std::string path_text(const std::vector<std::string>& path) {
  return shortened(fmt::format("{}", fmt::join(path, " > ")), 4 * kMaxName);
}

/// Where the site has a whole path from the end of the trace, that says more.
std::string exit_path(const profile::Escape& escape, const profile::Exit& exit) {
  return escape.kept_by.empty() ? path_text(exit.path) : "";
}

std::string holders_text(const profile::Requests& requests, std::size_t limit) {
  Table table({{"Kept to the end by", Align::kLeft}, {"Size"}, {"Objects"}});
  for (std::size_t index = 0; index < std::min(requests.holders.size(), limit); ++index) {
    const profile::EscapeHolder& holder = requests.holders[index];
    table.add({shortened(holder.reference, kMaxName), format_bytes(holder.live_at_end.bytes),
               format_count(holder.live_at_end.objects)});
  }
  return table.text();
}

std::string more_text(std::size_t count, std::size_t limit, std::string_view noun) {
  return count <= limit ? "" : fmt::format("(and {}; --all lists them)\n", counted(count - limit, noun));
}

/// Empty unless it adds something to the site's own frame.
std::string application_place(const profile::Escape& escape) {
  const trace::Frame& frame = escape.application_frame;
  return frame.method.empty() || frame == escape.frame ? "" : code_place(frame);
}

std::string escape_text(const profile::Escape& escape) {
  std::string text = shortened(escape.class_name, kMaxName);
  text += escape.frame.method.empty() ? ", made by the VM" : ", made in " + code_place(escape.frame);
  if (const std::string own = application_place(escape); !own.empty()) text += "\n  called from " + own;
  text += fmt::format("\n  {} escaped from {}; {} still live at the end\n", request_volume(escape.escaped),
                      counted(escape.requests, "request"), format_count(escape.live_at_end.objects));
  for (std::size_t index = 0; index < std::min(escape.exits.size(), kExitsShown); ++index) {
    const profile::Exit& exit = escape.exits[index];
    text += fmt::format("  {}\n", exit_text(exit));
    if (const std::string path = exit_path(escape, exit); !path.empty())
      text += fmt::format("    under {}\n", path);
  }
  if (escape.exits.size() > kExitsShown)
    text += fmt::format("  ({} more; --json lists them)\n", format_count(escape.exits.size() - kExitsShown));
  if (!escape.kept_by.empty()) text += fmt::format("  kept by {}\n", path_text(escape.kept_by));
  return text;
}

std::string pool_advice(const profile::Requests& requests, double share) {
  return fmt::format("A pool of {} covers {:g}% of the requests, and {} would be in use at once.",
                     format_bytes(requests.pool_for(share)), 100 * share, format_count(requests.most_open));
}

/// Empty if it is too little to matter.
std::string outside_verdict(const profile::Requests& requests) {
  const Bytes total = requests.allocated.bytes + requests.between_bytes;
  if (requests.between_bytes <= total / 100) return "";
  return fmt::format("{} of the allocation is between requests, and would need SOGC's backup collector.\n",
                     format_share(requests.between_bytes, total));
}

std::string escape_verdict(const profile::Requests& requests) {
  if (requests.with_escapes == 0)
    return "Nothing outlives its request, so SOGC would free every pool at once.";
  return fmt::format(
      "{} of the requests let objects escape: {} of all that requests allocate, which SOGC would copy. {}",
      format_share(requests.with_escapes, requests.sizes.size()),
      format_share(requests.escaped.bytes, requests.allocated.bytes),
      requests.holders.empty() ? "None of it stays to the end."
                               : fmt::format("{} stays to the end, and {} keeps the most.",
                                             format_bytes(requests.live_at_end.bytes),
                                             shortened(requests.holders.front().reference, kMaxName)));
}

Json escape_row(const profile::Escape& escape) {
  Json exits = Json::array();
  for (std::size_t index = 0; index < std::min(escape.exits.size(), kExitsShown); ++index)
    exits.push_back(
        {{"text", exit_text(escape.exits[index])}, {"path", exit_path(escape, escape.exits[index])}});
  return {{"name", shortened(escape.class_name, kMaxName)},
          {"place", escape.frame.method.empty() ? "the VM" : code_place(escape.frame)},
          {"caller", application_place(escape)},
          {"exits", std::move(exits)},
          {"kept_by", path_text(escape.kept_by)},
          {"requests", escape.requests},
          {"bytes", escape.escaped.bytes},
          {"live_bytes", escape.live_at_end.bytes}};
}

Json escape_json(const profile::Escape& escape) {
  Json exits = Json::array();
  for (const profile::Exit& exit : escape.exits) {
    exits.push_back({{"kind", exit.is_store ? "store" : "root"},
                     {"place", exit.place},
                     {"method", exit.method.empty() ? Json() : Json(exit.method)},
                     {"path", exit.path},
                     {"objects", exit.objects}});
  }
  const trace::Frame& own = escape.application_frame;
  return {
      {"class", escape.class_name},
      {"method", escape.frame.method},
      {"file", escape.frame.file},
      {"line", escape.frame.line},
      {"application_frame",
       own.method.empty() ? Json() : Json{{"method", own.method}, {"file", own.file}, {"line", own.line}}},
      {"objects", escape.escaped.objects},
      {"bytes", escape.escaped.bytes},
      {"events", escape.requests},
      {"live_objects_at_end", escape.live_at_end.objects},
      {"live_bytes_at_end", escape.live_at_end.bytes},
      {"kept_by", escape.kept_by},
      {"exits", std::move(exits)}};
}

}  // namespace

std::string requests_text(const profile::Requests& requests, double share, std::size_t limit) {
  Table facts = Table::of_facts();
  for (const auto& [label, value] : request_facts(requests)) facts.add({label, value});
  if (requests.sizes.empty())
    return facts.text() + "\nNo request that counts began and ended in the trace.\n";
  std::string text = fmt::format("{}\n{}\n{}\n{}\n", facts.text(), request_sizes(requests),
                                 pool_advice(requests, share), escape_verdict(requests));
  text += outside_verdict(requests);
  if (!requests.holders.empty())
    text += '\n' + holders_text(requests, limit) + more_text(requests.holders.size(), limit, "other holder");
  for (std::size_t index = 0; index < std::min(requests.escapes.size(), limit); ++index)
    text += '\n' + escape_text(requests.escapes[index]);
  return requests.escapes.size() <= limit
             ? text
             : text + '\n' + more_text(requests.escapes.size(), limit, "other site");
}

std::string requests_json(const profile::Requests& requests, double share) {
  Json pools = Json::array();
  for (const double each : kPoolShares)
    pools.push_back({{"share", each}, {"bytes", requests.pool_for(each)}});
  Json handlers = Json::array();
  for (const profile::Handler& handler : requests.handlers) {
    handlers.push_back({{"method", handler.method},
                        {"events", handler.requests},
                        {"bytes", handler.bytes},
                        {"max_event_bytes", handler.max_bytes}});
  }
  Json escapes = Json::array();
  for (const profile::Escape& escape : requests.escapes) escapes.push_back(escape_json(escape));
  Json holders = Json::array();
  for (const profile::EscapeHolder& holder : requests.holders) {
    holders.push_back({{"reference", holder.reference},
                       {"kept_by", holder.kept_by},
                       {"objects", holder.live_at_end.objects},
                       {"bytes", holder.live_at_end.bytes}});
  }
  const auto count = static_cast<double>(std::max<std::size_t>(requests.sizes.size(), 1));
  return json_document({{"events", requests.sizes.size()},
                        {"skipped_events", requests.skipped},
                        {"unfinished_events", requests.unfinished},
                        {"threads", requests.threads},
                        {"max_concurrent_events", requests.most_open},
                        {"set_up_bytes", requests.set_up_bytes},
                        {"between_bytes", requests.between_bytes},
                        {"event_objects", requests.allocated.objects},
                        {"event_bytes", requests.allocated.bytes},
                        {"mean_event_bytes", static_cast<double>(requests.allocated.bytes) / count},
                        {"max_event_bytes", requests.pool_for(1)},
                        {"share", share},
                        {"pool_bytes", requests.pool_for(share)},
                        {"pools", std::move(pools)},
                        {"handlers", std::move(handlers)},
                        {"events_with_escapes", requests.with_escapes},
                        {"escaped_objects", requests.escaped.objects},
                        {"escaped_bytes", requests.escaped.bytes},
                        {"escaped_live_objects_at_end", requests.live_at_end.objects},
                        {"escaped_live_bytes_at_end", requests.live_at_end.bytes},
                        {"holders", std::move(holders)},
                        {"escapes", std::move(escapes)}},
                       requests.ending);
}

Chapter requests_chapter(const profile::Requests& requests) {
  constexpr std::size_t kSitesShown = 20;
  if (requests.sizes.empty()) return {};
  Json facts = Json::array();
  for (const auto& [label, value] : request_facts(requests)) facts.push_back(Json::array({label, value}));
  Json escapes = Json::array();
  for (std::size_t index = 0; index < std::min(requests.escapes.size(), kSitesShown); ++index)
    escapes.push_back(escape_row(requests.escapes[index]));
  constexpr std::size_t kHoldersShown = 10;
  Json holders = Json::array();
  for (std::size_t index = 0; index < std::min(requests.holders.size(), kHoldersShown); ++index) {
    const profile::EscapeHolder& holder = requests.holders[index];
    holders.push_back({{"name", shortened(holder.reference, kMaxName)},
                       {"kept_by", path_text(holder.kept_by)},
                       {"objects", holder.live_at_end.objects},
                       {"bytes", holder.live_at_end.bytes}});
  }
  const Json json{{"facts", std::move(facts)},
                  {"holders", std::move(holders)},
                  {"advice", pool_advice(requests, kUsualPoolShare)},
                  {"sites", requests.escapes.size()},
                  {"escapes", std::move(escapes)}};
  return {"requests", json.dump(), {escape_verdict(requests)}};
}

}  // namespace heapwright::report
