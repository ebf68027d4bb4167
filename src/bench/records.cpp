#include "heapwright/bench/records.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "heapwright/base/error.hpp"
#include "heapwright/base/text.hpp"

// Each struct's keys are listed once, in a `describe` that serves both for writing and for reading.

namespace heapwright::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kFormatName = "heapwright-bench";
constexpr std::array<std::string_view, 3> kExpectNames{"nothing", "above", "below"};

template <typename T>
struct Codec;

template <typename T>
Json encode(const T& value) {
  return Codec<T>::encode(value);
}

template <typename T>
void decode(const Json& json, T& value) {
  Codec<T>::decode(json, value);
}

struct FieldWriter {
  Json json = Json::object();

  template <typename T>
  void operator()(const char* key, const T& value) {
    json[key] = encode(value);
  }
};

/// Unknown keys are skipped. A key that a later release adds must be optional.
struct FieldReader {
  const Json& json;

  template <typename T>
  void operator()(const char* key, T& value) const {
    decode(json.at(key), value);
  }
};

void describe(auto& field, Method& method) {
  field("runs", method.runs);
  field("warmup", method.warmup);
  field("timeout_s", method.timeout_s);
  field("latency", method.latency);
  field("own_min_heap", method.own_min_heap);
  field("min_heap_at_each", method.min_heap_at_each);
  field("precision", method.precision);
  field("roomy_heap_bytes", method.roomy_heap);
}

void describe(auto& field, Workload& workload) {
  field("name", workload.name);
  field("file", workload.file);
  field("set", workload.set);
  field("digest", workload.digest);
}

void describe(auto& field, Configuration& runtime) {
  field("name", runtime.name);
  field("base", runtime.base);
  field("jdk", runtime.jdk);
  field("flags", runtime.flags);
  field("env", runtime.environment);
  field("bare", runtime.bare);
  field("language", runtime.language);
  field("version", runtime.version);
  field("emulated_limit", runtime.emulated_limit);
}

void describe(auto& field, Setup& setup) {
  field("workload", setup.workload);
  field("runtime", setup.runtime);
  field("size", setup.size);
  field("threads", setup.threads);
  field("compressed_references", setup.compressed_references);
  field("escape_analysis", setup.escape_analysis);
}

void describe(auto& field, Cell& cell) {
  describe(field, cell.setup);
  field("heap_bytes", cell.heap.bytes);
  field("heap_multiple", cell.heap.multiple);
  field("size_label", cell.size_label);
  field("threads_label", cell.threads_label);
}

void describe(auto& field, Claim& claim) {
  field("topic", claim.topic);
  field("text", claim.text);
  field("measure", claim.measure);
  field("of", claim.of);
  field("over", claim.over);
  field("relative_to", claim.relative_to);
  field("expect", claim.expect);
  field("bound", claim.bound);
  field("published", claim.published);
  field("needs_cores", claim.needs_cores);
}

void describe(auto& field, Plan& plan) {
  field("title", plan.title);
  field("method", plan.method);
  field("workloads", plan.workloads);
  field("runtimes", plan.runtimes);
  field("cells", plan.cells);
  field("claims", plan.claims);
}

void describe(auto& field, Session& session) {
  field("date", session.date);
  field("heapwright", session.version);
  field("host", session.machine.host);
  field("processor", session.machine.processor);
  field("cores", session.machine.cores);
  field("memory_bytes", session.machine.memory);
  field("system", session.machine.system);
  field("kernel", session.machine.kernel);
  field("huge_pages", session.machine.huge_pages);
  field("governor", session.machine.governor);
  field("workloads", session.workloads);
}

void describe(auto& field, Minimum::Share& share) {
  describe(field, share.setup);
  field("min_heap_bytes", share.bytes);
  field("is_upper_bound", share.is_upper_bound);
  field("outcome", share.outcome);
  field("failure", share.failure);
}

void describe(auto& field, Minimum& minimum) { field("contenders", minimum.shares); }

void describe(auto& field, Invocation& invocation) {
  describe(field, invocation.setup);
  field("heap_bytes", invocation.setup.heap);
  field("trial", invocation.is_trial);
  field("round", invocation.round);
  field("host", invocation.host);
  field("command", invocation.command);
  field("outcome", invocation.outcome);
  field("failure", invocation.failure);
  field("figures", invocation.figures);
  field("pauses", invocation.pauses);
  field("latency", invocation.latency);
  field("metered", invocation.metered);
}

template <typename T>
struct Codec {
  static constexpr bool kDescribed = requires(FieldWriter & writer, T& value) { describe(writer, value); };

  static Json encode(const T& value) {
    if constexpr (kDescribed) {
      FieldWriter writer;
      describe(writer, const_cast<T&>(value));
      return std::move(writer.json);
    } else {
      return value;
    }
  }
  static void decode(const Json& json, T& value) {
    if constexpr (kDescribed) {
      FieldReader reader{json};
      describe(reader, value);
    } else {
      value = json.get<T>();
    }
  }
};

template <typename T>
struct Codec<std::optional<T>> {
  static Json encode(const std::optional<T>& value) { return value ? Json(*value) : Json(); }
  static void decode(const Json& json, std::optional<T>& value) {
    if (!json.is_null()) value = json.get<T>();
  }
};

template <typename T>
struct Codec<std::vector<T>> {
  static Json encode(const std::vector<T>& values) {
    Json json = Json::array();
    for (const T& value : values) json.push_back(Codec<T>::encode(value));
    return json;
  }
  static void decode(const Json& json, std::vector<T>& values) {
    for (const Json& item : json.get_ref<const Json::array_t&>())
      Codec<T>::decode(item, values.emplace_back());
  }
};

template <typename Enum, const auto& kNames>
struct NameCodec {
  static Json encode(Enum value) { return kNames[static_cast<std::size_t>(value)]; }
  static void decode(const Json& json, Enum& value) {
    const auto found = std::ranges::find(kNames, json.get<std::string>());
    if (found == kNames.end()) fail("{} means nothing here", printable(json.dump()));
    value = static_cast<Enum>(found - kNames.begin());
  }
};

template <>
struct Codec<Outcome> : NameCodec<Outcome, kOutcomeNames> {};
template <>
struct Codec<Claim::Expect> : NameCodec<Claim::Expect, kExpectNames> {};

template <>
struct Codec<Figures> {
  static Json encode(const Figures& figures) {
    Json json = Json::object();
    for (std::size_t i = 0; i < figures.size(); ++i) {
      if (figures[i]) json[std::string(kMeasures[i].key)] = *figures[i];
    }
    return json;
  }
  static void decode(const Json& json, Figures& figures) {
    for (const auto& [key, value] : json.get_ref<const Json::object_t&>()) {
      if (const auto measure = find_measure(key)) figures[*measure] = value.get<double>();
    }
  }
};

template <>
struct Codec<Pause> {
  static Json encode(const Pause& pause) {
    return {std::round(pause.start_ms * 1e3) / 1e3, std::round(pause.duration_ms * 1e4) / 1e4, pause.kind};
  }
  static void decode(const Json& json, Pause& pause) {
    pause = {json.at(0).get<double>(), json.at(1).get<double>(), json.at(2).get<std::string>()};
  }
};

template <>
struct Codec<Histogram> {
  static Json encode(const Histogram& histogram) {
    Json json = Json::array();
    for (const auto& [bucket, count] : histogram.counts) json.push_back({bucket, count});
    return json;
  }
  static void decode(const Json& json, Histogram& histogram) {
    for (const Json& pair : json) histogram.counts[pair.at(0).get<int>()] = pair.at(1).get<std::uint64_t>();
  }
};

template <typename T>
std::string record_line(std::string_view kind, const T& value) {
  FieldWriter writer;
  writer.json["record"] = kind;
  describe(writer, const_cast<T&>(value));
  return writer.json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

template <typename T>
T decoded(const Json& json) {
  T value;
  decode(json, value);
  return value;
}

void check_header(std::string_view line) {
  const Json json = Json::parse(line, nullptr, false);
  if (!json.is_object() || json.value("format", "") != kFormatName)
    fail("these are not the results of 'bench'");
  const int version = json.at("version").get<int>();
  if (version > kFormatVersion) {
    fail("these results are of format {}, and this heapwright reads up to {}", version, kFormatVersion);
  }
}

void check_stored_plan(const Plan& plan) {
  if (plan.method.runs > kMostRuns) fail("a study has at most {} runs of a cell", kMostRuns);
  for (const Cell& cell : plan.cells) {
    std::ignore = plan.workload(cell.setup.workload);
    std::ignore = plan.runtime(cell.setup.runtime);
  }
}

/// A kind of record that a later release adds is skipped.
void read_record(std::string_view line, Records& records) {
  const Json json = Json::parse(line);
  const auto kind = json.at("record").get<std::string>();
  if (kind == "plan") check_stored_plan(records.plans.emplace_back(decoded<Plan>(json)));
  if (kind == "session") records.sessions.push_back(decoded<Session>(json));
  if (kind == "minimum") records.add(decoded<Minimum>(json));
  if (kind == "run") records.add(decoded<Invocation>(json));
}

}  // namespace

bool Records::add(const Minimum& minimum) { return minima.try_emplace(minimum.contenders(), minimum).second; }

bool Records::add(const Invocation& invocation) {
  return invocations.try_emplace({invocation.setup, invocation.is_trial, invocation.round}, invocation)
      .second;
}

const Invocation* Records::find(const Setup& setup, bool is_trial, unsigned round) const {
  const auto found = invocations.find({setup, is_trial, round});
  return found == invocations.end() ? nullptr : &found->second;
}

std::optional<Bytes> Records::heap_of(const Cell& cell, const std::vector<Setup>& contenders) const {
  if (!cell.heap.relative()) return cell.heap.bytes;
  const auto found = minima.find(contenders);
  if (found == minima.end() || !found->second.bytes()) return std::nullopt;
  return whole_grains(cell.heap.multiple * static_cast<double>(*found->second.bytes()));
}

bool Records::is_given_up(const Setup& setup) const {
  const auto failed = [&](unsigned round) {
    const Invocation* run = find(setup, false, round);
    return run != nullptr && run->outcome != Outcome::kOk;
  };
  return failed(0) && failed(1);
}

std::string header_line() { return Json{{"format", kFormatName}, {"version", kFormatVersion}}.dump() + '\n'; }
std::string line_of(const Plan& plan) { return record_line("plan", plan); }
std::string line_of(const Session& session) { return record_line("session", session); }
std::string line_of(const Minimum& minimum) { return record_line("minimum", minimum); }
std::string line_of(const Invocation& invocation) { return record_line("run", invocation); }

Records parse_records(std::string_view text, const std::string& name) {
  Records records;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    const std::string_view line = text.substr(0, end);
    if (end == text.size() && number > 1 && !Json::accept(line)) break;
    text.remove_prefix(std::min(end + 1, text.size()));
    try {
      if (number == 1) {
        check_header(line);
      } else if (line.find_first_not_of(" \t\r") != std::string_view::npos) {
        read_record(line, records);
      }
    } catch (const Json::exception& error) {
      fail("{}:{}: the record is damaged: {}", name, number, printable(error.what()));
    } catch (const Error& error) {
      fail("{}:{}: {}", name, number, error.what());
    }
  }
  return records;
}

}  // namespace heapwright::bench
