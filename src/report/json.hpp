#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "heapwright/report/words.hpp"

// Slow to compile: include it from source files, and have their headers return text.

namespace heapwright::report {

/// Keys stay in the order in which they are written.
using Json = nlohmann::ordered_json;

/// What `--json` prints: one indented document and a line end.
inline std::string json_document(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

/// The same, with "complete", and with the trace's caveats among its "warnings".
inline std::string json_document(Json json, const trace::Ending& ending) {
  json["complete"] = ending.complete;
  Json& warnings = *json.emplace("warnings", Json::array()).first;
  for (const std::string& caveat : caveats(ending)) warnings.push_back(caveat);
  return json_document(json);
}

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <typename Range, typename Convert>
Json array_of(const Range& range, Convert convert) {
  Json all = Json::array();
  for (const auto& item : range) all.push_back(convert(item));
  return all;
}

}  // namespace heapwright::report
