#include "heapwright/report/mop_check.hpp"

#include <fmt/core.h>

#include "heapwright/base/text.hpp"
#include "heapwright/report/json.hpp"
#include "heapwright/report/table.hpp"

namespace heapwright::report {

std::string mop_check_text(const mop::Program& program, const std::optional<mop::Census>& census) {
  std::string text =
      fmt::format("{}: no mistakes{}.\n", printable(program.file), census ? ", and it runs to its end" : "");
  if (!program.parameters.empty()) {
    Table parameters({{"Param", Align::kLeft}, {"Value"}});
    for (const mop::Parameter& each : program.parameters)
      parameters.add({each.name, std::to_string(each.value)});
    text += '\n' + parameters.text();
  }
  if (!census) return text;
  Table types({{"Class", Align::kLeft}, {"Objects"}, {"Live at the end"}});
  for (const mop::TypeCount& each : census->types) {
    types.add({program.name_of(each.type), format_count(each.objects), format_count(each.live_at_end)});
  }
  types.add({"All", format_count(census->objects), format_count(census->live_objects_at_end)});
  return text + '\n' + types.text();
}

std::string mop_check_json(const mop::Program& program, const std::optional<mop::Census>& census) {
  Json document{{"params", Json::object()}};
  for (const mop::Parameter& each : program.parameters) document["params"][each.name] = each.value;
  if (census) {
    document["objects"] = census->objects;
    document["live_objects_at_end"] = census->live_objects_at_end;
    Json& classes = document["classes"] = Json::array();
    for (const mop::TypeCount& each : census->types) {
      classes.push_back({{"name", program.name_of(each.type)},
                         {"objects", each.objects},
                         {"live_objects_at_end", each.live_at_end}});
    }
    for (const mop::Shape& each : census->checkpoints) {
      document["checkpoints"].push_back(
          {{"line", each.line}, {"objects", each.objects}, {"hash", fmt::format("{:016x}", each.hash)}});
    }
  }
  return json_document(document);
}

}  // namespace heapwright::report
