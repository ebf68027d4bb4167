#include "heapwright/report/baseline.hpp"

#include <fmt/core.h>

#include <limits>

#include "heapwright/base/error.hpp"
#include "heapwright/report/json.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

using profile::Amounts;
using profile::Footprint;
using profile::Measure;

constexpr const char* kFormatKey = "heapwright_baseline";
constexpr std::uint64_t kVersion = 1;
constexpr std::size_t kMaxMessage = 300;

void add_amounts(Json& json, const Amounts& amounts, bool has_waste) {
  for (const Measure measure : profile::kMeasures) {
    if (measure != Measure::kWaste || has_waste) json[kMeasureKeys.at(raw(measure))] = amounts[measure];
  }
}

/// An object of a baseline, whose faults are reported with their place. It is not a `Json`, which takes
/// quadratic time to read an object with many keys.
class Reader {
 public:
  Reader(const nlohmann::json& json, std::string place) : json_(json), place_(std::move(place)) {}

  template <typename T>
  [[nodiscard]] T get(const char* key) const {
    try {
      return at(key).get<T>();
    } catch (const nlohmann::json::exception& error) {
      fail("{}: '{}' is wrong: {}", place_, key, cause_of(error));
    }
  }

  /// `get` would make a number of -1, 1.5 or true.
  template <typename T = Bytes>
  [[nodiscard]] T count(const char* key) const {
    if (!at(key).is_number_unsigned() ||
        get<Bytes>(key) > static_cast<Bytes>(std::numeric_limits<T>::max())) {
      fail("{}: '{}' must be a whole number from 0 to {}", place_, key, std::numeric_limits<T>::max());
    }
    return get<T>(key);
  }

  [[nodiscard]] Amounts amounts(bool has_waste) const {
    Amounts read;
    for (const Measure measure : profile::kMeasures) {
      if (measure != Measure::kWaste || has_waste) read[measure] = count(kMeasureKeys.at(raw(measure)));
    }
    return read;
  }

  [[nodiscard]] const nlohmann::json& at(const char* key) const {
    if (!json_.contains(key)) fail("{}: '{}' is missing", place_, key);
    return json_[key];
  }

  /// Without the library's "[json.exception.type_error.302] ".
  static std::string cause_of(const nlohmann::json::exception& error) {
    const std::string_view what = error.what();
    return shortened(what.substr(what.find(' ') + 1), kMaxMessage);
  }

 private:
  const nlohmann::json& json_;
  std::string place_;
};

nlohmann::json parse(std::string_view text, const std::string& name) {
  try {
    return nlohmann::json::parse(text, nullptr, true, /*ignore_comments=*/true);
  } catch (const nlohmann::json::exception& error) {
    fail("{}: this is not JSON: {}", name, Reader::cause_of(error));
  }
}

}  // namespace

std::string baseline_json(const Footprint& footprint) {
  Json head{{kFormatKey, kVersion}};
  add_amounts(head, footprint.total, footprint.has_waste);
  head.update({{"complete", footprint.ending.complete},
               {"stop_reason", footprint.ending.stop_reason},
               {"exit_status", or_null(footprint.ending.exit_status)},
               {"only", footprint.filter.only},
               {"exclude", footprint.filter.exclude},
               {"no_jdk", footprint.filter.no_jdk},
               {"conditions", footprint.conditions},
               {"sites", Json::array()}});
  std::string text = json_document(head);
  text.resize(text.rfind(']'));
  for (const auto& [class_name, frame, amounts] : footprint.sites) {
    Json site{{"class", class_name}, {"method", frame.method}, {"file", frame.file}, {"line", frame.line}};
    add_amounts(site, amounts, footprint.has_waste);
    text += text.ends_with('[') ? "\n    " : ",\n    ";
    text += site.dump(-1, ' ', false, Json::error_handler_t::replace);
  }
  return text + "\n  ]\n}\n";
}

Footprint parse_baseline(std::string_view text, const std::string& name) {
  const nlohmann::json json = parse(text, name);
  if (!json.contains(kFormatKey)) {
    fail("{}: this JSON is not a baseline. Save one with: heapwright check TRACE --save FILE", name);
  }
  const Reader head(json, name);
  if (const Bytes version = head.count(kFormatKey); version != kVersion) {
    fail("{}: the baseline has format {}, and this heapwright reads format {}", name, version, kVersion);
  }
  using Strings = std::vector<std::string>;
  Footprint footprint;
  footprint.ending = {head.get<bool>("complete"), head.get<std::string>("stop_reason")};
  if (!head.at("exit_status").is_null()) footprint.ending.exit_status = head.count<int>("exit_status");
  footprint.filter = profile::normalized(
      {head.get<Strings>("only"), head.get<Strings>("exclude"), head.get<bool>("no_jdk")});
  footprint.conditions = head.get<std::map<std::string, std::string>>("conditions");
  footprint.has_waste = json.contains(kMeasureKeys.at(raw(Measure::kWaste)));
  footprint.total = head.amounts(footprint.has_waste);
  if (!head.at("sites").is_array()) fail("{}: 'sites' must be a list", name);
  for (const nlohmann::json& entry : head.at("sites")) {
    const Reader site(entry, fmt::format("{}: site {}", name, footprint.sites.size() + 1));
    footprint.sites.push_back(
        {site.get<std::string>("class"),
         {site.get<std::string>("method"), site.get<std::string>("file"), site.count<std::uint32_t>("line")},
         site.amounts(footprint.has_waste)});
  }
  return footprint;
}

}  // namespace heapwright::report
