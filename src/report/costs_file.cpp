#include "heapwright/report/costs_file.hpp"

#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/report/json.hpp"
#include "heapwright/report/table.hpp"

namespace heapwright::report {
namespace {

constexpr unsigned kCostsVersion = 1;
constexpr std::size_t kMaxFileSize = 64 * kKiB;

/// Calls `visit` with the place in the file of each figure.
template <typename Costs, typename Visit>
void for_each_figure(Costs& costs, Visit visit) {
  for (const hotspot::CollectorName& name : hotspot::kCollectors) {
    auto& own = costs.collectors[raw(name.collector)];
    const auto each = [&](std::string_view work, auto& cost) {
      visit(fmt::format("/{}/{}/fixed_ms", name.key, work), cost.fixed_ms);
      visit(fmt::format("/{}/{}/object_ns", name.key, work), cost.object_ns);
      visit(fmt::format("/{}/{}/byte_ns", name.key, work), cost.byte_ns);
    };
    each("young", own.young);
    each("full", own.full);
    visit(fmt::format("/{}/full/garbage_byte_ns", name.key), own.garbage_byte_ns);
    if (name.collector == hotspot::Collector::kG1) each("cycle", own.cycle);
  }
}

}  // namespace

std::string costs_text(const hotspot::Costs& costs) {
  Table table({{"Collector", Align::kLeft},
               {"Work", Align::kLeft},
               {"Fixed"},
               {"A live object"},
               {"A live byte"},
               {"A dead byte"}});
  for (const hotspot::CollectorName& name : hotspot::kCollectors) {
    const hotspot::CollectorCosts& own = costs.collectors[raw(name.collector)];
    const auto add = [&](const char* work, const hotspot::Cost& cost, const std::string& dead) {
      table.add({std::string(name.title), work, fmt::format("{:.2f} ms", cost.fixed_ms),
                 fmt::format("{:.1f} ns", cost.object_ns), fmt::format("{:.2f} ns", cost.byte_ns), dead});
    };
    add("young pause", own.young, "");
    add("full pause", own.full, fmt::format("{:.2f} ns", own.garbage_byte_ns));
    if (name.collector == hotspot::Collector::kG1) add("concurrent cycle", own.cycle, "");
  }
  return fmt::format("Measured on JDK {}, with {} GC threads:\n\n{}", costs.jdk, costs.gc_threads,
                     table.text());
}

std::string costs_json(const hotspot::Costs& costs) {
  Json json{{"version", kCostsVersion}, {"jdk", costs.jdk}, {"gc_threads", costs.gc_threads}};
  for_each_figure(costs,
                  [&](const std::string& place, double value) { json[Json::json_pointer(place)] = value; });
  return json_document(json);
}

hotspot::Costs read_costs(const std::filesystem::path& path) {
  const std::string text = read_file(path, kMaxFileSize, "a file of `calibrate`");
  Json json;
  try {
    json = Json::parse(text, nullptr, true, true);
  } catch (const Json::exception& error) {
    fail("{}: it is not JSON: {}", path.string(), printable(error.what()));
  }
  const auto number = [&](const std::string& place, double least) {
    const Json::json_pointer pointer(place);
    const double value =
        json.contains(pointer) && json[pointer].is_number() ? json[pointer].get<double>() : -1;
    if (value < least || value > 1e6) {
      fail("{}: {} must be a number from {} to a million, as `calibrate` writes it", path.string(), place,
           least);
    }
    return value;
  };
  if (number("/version", 1) != kCostsVersion)
    fail("{}: it is from a later heapwright, with version {}", path.string(), json["version"].dump());
  hotspot::Costs costs{.gc_threads = static_cast<unsigned>(number("/gc_threads", 1)),
                       .jdk = static_cast<unsigned>(number("/jdk", 0)),
                       .calibrated = true};
  for_each_figure(costs, [&](const std::string& place, double& value) { value = number(place, 0); });
  return costs;
}

}  // namespace heapwright::report
