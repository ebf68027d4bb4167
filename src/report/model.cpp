#include "heapwright/report/model.hpp"

#include <fmt/core.h>

#include <cmath>

#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/model/study.hpp"
#include "heapwright/report/json.hpp"
#include "heapwright/report/table.hpp"

namespace heapwright::report {
namespace {

constexpr std::array kUsualRhos{1.1, 1.25, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0};
constexpr double kSensitiveRho = 2.5;  // Where no ρ is given. Every collector has room there.

std::string gc_name(model::Collector collector) {
  return std::string(model::kCollectorNames[raw(collector)]);
}

std::vector<model::Collector> collectors_asked(const ModelQuery& query) {
  if (query.collector) return {*query.collector};
  return {model::kCollectors.begin(), model::kCollectors.end()};
}

std::vector<double> rhos_asked(const ModelQuery& query) {
  if (query.rho) return {*query.rho};
  return {kUsualRhos.begin(), kUsualRhos.end()};
}

std::vector<model::Crossover> crossovers_asked(const ModelQuery& query) {
  std::vector<model::Crossover> found = model::crossovers(query.scenario);
  std::erase_if(found, [&](const model::Crossover& it) {
    return query.collector && it.winner != query.collector && it.loser != query.collector;
  });
  return found;
}

void for_each_model_parameter(const ModelQuery& query, const auto& visit) {
  for (const auto& [name, member] : model::kOtherParameters)
    visit(std::string(name), query.scenario.parameters.*member);
  for (const auto& [name, member] : model::kCosts)
    visit(std::string(name), query.scenario.parameters.*member);
}

/// A table for both the terminal and the page.
struct ModelSheet {
  std::string title;
  std::vector<std::string> headings;
  std::vector<std::vector<std::string>> rows;
};

ModelSheet points_sheet(const ModelQuery& query) {
  ModelSheet sheet{"Productivity and effectivity", {"Collector", "ρ", "Productivity", "Effectivity"}};
  for (const model::Collector collector : collectors_asked(query)) {
    for (const double rho : rhos_asked(query)) {
      sheet.rows.push_back({gc_name(collector), fmt::format("{:g}", rho),
                            fmt::format("{:.4f}", query.scenario.productivity(collector, rho)),
                            fmt::format("{:.4f}", query.scenario.effectivity(collector, rho))});
    }
  }
  return sheet;
}

ModelSheet optima_sheet(const ModelQuery& query) {
  ModelSheet sheet{"Greatest effectivity", {"Collector", "ρ", "Productivity", "Effectivity"}};
  for (const model::Collector collector : collectors_asked(query)) {
    const double rho = model::best_rho(query.scenario, collector);
    sheet.rows.push_back({gc_name(collector), fmt::format("{:.3f}", rho),
                          fmt::format("{:.4f}", query.scenario.productivity(collector, rho)),
                          fmt::format("{:.4f}", query.scenario.effectivity(collector, rho))});
  }
  return sheet;
}

ModelSheet crossovers_sheet(const ModelQuery& query) {
  ModelSheet sheet{"Crossovers", {"Change", "Above ρ"}};
  for (const auto& [winner, loser, rho] : crossovers_asked(query)) {
    sheet.rows.push_back(
        {fmt::format("{} overtakes {}", gc_name(winner), gc_name(loser)), fmt::format("{:.3f}", rho)});
  }
  if (sheet.rows.empty()) sheet.rows.push_back({fmt::format("none up to ρ = {}", model::kMaxRho), ""});
  return sheet;
}

std::string elasticity_text(double elasticity) {
  if (elasticity == 0) return "";
  return std::abs(elasticity) < 0.001 ? fmt::format("{:+.1e}%", elasticity)
                                      : fmt::format("{:+.3f}%", elasticity);
}

ModelSheet sensitivity_sheet(const ModelQuery& query) {
  const double rho = query.rho.value_or(kSensitiveRho);
  ModelSheet sheet{fmt::format("Change in productivity for 1% more of a parameter, at ρ = {:g}", rho),
                   {"Parameter"}};
  for (const model::Collector collector : collectors_asked(query))
    sheet.headings.push_back(gc_name(collector));
  for (const model::Sensitivity& each : model::sensitivities(query.scenario, rho)) {
    std::vector<std::string> row{std::string(each.parameter)};
    bool matters = false;
    for (const model::Collector collector : collectors_asked(query)) {
      const double elasticity = each.elasticity[raw(collector)];
      row.push_back(elasticity_text(elasticity));
      matters |= elasticity != 0;
    }
    if (matters) sheet.rows.push_back(std::move(row));
  }
  return sheet;
}

std::vector<ModelSheet> model_sheets(const ModelQuery& query) {
  std::vector sheets{points_sheet(query), optima_sheet(query), crossovers_sheet(query),
                     sensitivity_sheet(query)};
  std::erase_if(sheets, [](const ModelSheet& sheet) { return sheet.rows.empty(); });
  return sheets;
}

std::string mutator_text(const ModelQuery& query) {
  const model::Mutator& mutator = *query.mutator;
  const auto [slowest, fastest] = std::ranges::minmax(mutator.phases, {}, &model::Phase::rate);
  const double lambda = query.scenario.parameters.lambda;
  return fmt::format(
      "The trace allocates {} objects, and ρ is a multiple of its peak live size, {}. λ is {:.3g} objects a "
      "{}{}.",
      format_count(mutator.objects), format_bytes(mutator.peak_live_bytes), lambda,
      query.unit == "ns" ? "nanosecond" : "cycle",
      mutator.seconds ? fmt::format(" on average, and from {:.3g} to {:.3g}", slowest.rate * lambda,
                                    fastest.rate * lambda)
                      : " throughout, since it has no time marks");
}

/// One of the thesis's figures, as curves over the same values of ρ.
class ModelFigure {
 public:
  static std::vector<double> rhos(const ModelQuery& query) {
    constexpr int kSteps = 400;
    const double last = std::max(5.0, std::ceil(query.rho.value_or(0)));
    std::vector<double> values;
    for (int step = 0; step <= kSteps; ++step) values.push_back(1 + (last - 1) * step / kSteps);
    return values;
  }

  ModelFigure(const ModelQuery& query, const char* id, const char* title, const char* note,
              bool effectivity = false)
      : rhos_(rhos(query)),
        effectivity_(effectivity),
        json_{{"id", id},
              {"title", title},
              {"note", note},
              {"measure", effectivity ? "Effectivity" : "Productivity"},
              {"curves", Json::array()}} {}

  /// A `variant` is -1 for the lower of three settings, and 1 for the higher.
  void add(const model::Scenario& scenario, model::Collector collector, int variant = 0,
           const char* suffix = "") {
    std::vector<double> values;
    for (const double rho : rhos_) {
      const double value =
          effectivity_ ? scenario.effectivity(collector, rho) : scenario.productivity(collector, rho);
      values.push_back(std::round(value * 1e5) / 1e5);
    }
    json_["curves"].push_back({{"name", gc_name(collector) + suffix},
                               {"collector", raw(collector)},
                               {"variant", variant},
                               {"values", values}});
  }
  [[nodiscard]] const Json& json() const { return json_; }

 private:
  std::vector<double> rhos_;
  bool effectivity_;
  Json json_;
};

Json model_figures(const ModelQuery& query) {
  const auto scaled = [&](double model::Parameters::*member, double factor) {
    model::Scenario scenario = query.scenario;
    scenario.parameters.*member *= factor;
    return scenario;
  };
  ModelFigure productivity(query, "productivity", "Productivity",
                           "The share of the time in which the program runs, as in the thesis's Figure 6.1.");
  ModelFigure effectivity(query, "effectivity", "Effectivity",
                          "Productivity for each unit of memory, as in Figure 6.2.", true);
  ModelFigure rates(query, "rates", "Allocation rate",
                    "Productivity at a tenth of λ, at λ and at ten times λ, as in Figure 6.3.");
  ModelFigure setups(
      query, "setups", "SOGC's set-up cost",
      "Productivity with a third of that cost and with three times as much, as in Figure 6.4.");
  for (const model::Collector collector : model::kCollectors) {
    for (ModelFigure* figure : {&productivity, &effectivity, &setups}) figure->add(query.scenario, collector);
    rates.add(scaled(&model::Parameters::lambda, 0.1), collector, -1, ", low");
    rates.add(query.scenario, collector, 0, ", medium");
    rates.add(scaled(&model::Parameters::lambda, 10), collector, 1, ", high");
  }
  setups.add(scaled(&model::Parameters::setup, 1.0 / 3), model::Collector::kSogc, -1, ", optimistic");
  setups.add(scaled(&model::Parameters::setup, 3), model::Collector::kSogc, 1, ", pessimistic");
  return Json::array({productivity.json(), effectivity.json(), rates.json(), setups.json()});
}

Json mutator_json(const ModelQuery& query) {
  if (!query.mutator) return {};
  const model::Mutator& mutator = *query.mutator;
  Json phases = Json::array();
  for (const auto& [weight, rate, live] : mutator.phases) {
    phases.push_back({{"share", weight},
                      {"lambda", rate * query.scenario.parameters.lambda},
                      {"live_bytes", std::llround(live * static_cast<double>(mutator.peak_live_bytes))}});
  }
  return {{"objects", mutator.objects},
          {"peak_live_bytes", mutator.peak_live_bytes},
          {"seconds", or_null(mutator.seconds)},
          {"phases", std::move(phases)}};
}

void take_model_costs(const Json& json, ModelQuery& query) {
  const auto number = [](const std::string& name, const Json& value) {
    if (!value.is_number() || value < 0 || value > model::kMaxValue)
      fail("{} must be a number from 0 to {:g}", printable(name), model::kMaxValue);
    return value.get<double>();
  };
  if (!json.is_object() || !json.contains("version") || json["version"] != 1)
    fail("it must be an object with \"version\": 1");
  if (!json.contains("unit") || (json["unit"] != "ns" && json["unit"] != "cycles"))
    fail(R"(its "unit" must be "ns" or "cycles". (The file of `calibrate` is for predict and advise.))");
  query.unit = json["unit"];
  for (const auto& [key, value] : json.items()) {
    if (key == "lambda") {
      query.scenario.parameters.lambda = number(key, value);
    } else if (value.is_object()) {
      for (const auto& [cost, figure] : value.items()) {
        const std::string name = fmt::format("{}.{}", key, cost);
        set_cost(query.scenario.parameters, name, number(name, figure));
      }
    } else if (key != "version" && key != "unit" && key != "note") {
      fail("'{}' is not lambda, note, or a collector with its costs", printable(key));
    }
  }
  if (query.unit != "ns") return;
  if (!json.contains("lambda")) query.has_lambda = false;
  for (const model::Parameter& cost : model::kCosts) {
    std::string place = fmt::format("/{}", cost.name);
    std::ranges::replace(place, '.', '/');
    if (!json.contains(Json::json_pointer(place)) && model::Parameters{}.*cost.member != 0)
      fail("it lacks {}, whose default is in cycles and not in ns", cost.name);
  }
}

}  // namespace

void read_model_costs(const std::filesystem::path& path, ModelQuery& query) {
  const std::string text = read_file(path, 64 * kKiB, "a file of costs");
  try {
    take_model_costs(Json::parse(text, nullptr, true, true), query);
  } catch (const Json::exception& error) {
    fail("{}: it is not JSON: {}", path.string(), printable(error.what()));
  } catch (const Error& error) {
    fail("{}: {}", path.string(), error.what());
  }
}

std::string model_text(const ModelQuery& query) {
  std::string text = query.mutator ? mutator_text(query) + '\n' : "";
  for (const ModelSheet& sheet : model_sheets(query)) {
    std::vector<Column> columns;
    for (const std::string& heading : sheet.headings)
      columns.push_back({heading, columns.empty() ? Align::kLeft : Align::kRight});
    Table table(std::move(columns));
    for (const auto& row : sheet.rows) table.add(row);
    text += fmt::format("{}{}:\n{}", text.empty() ? "" : "\n", sheet.title, table.text());
  }
  return text;
}

std::string model_json(const ModelQuery& query) {
  const auto point = [&](model::Collector collector, double rho) {
    return Json{{"gc", gc_name(collector)},
                {"rho", rho},
                {"productivity", query.scenario.productivity(collector, rho)},
                {"effectivity", query.scenario.effectivity(collector, rho)}};
  };
  Json json = query.collector && query.rho ? point(*query.collector, *query.rho) : Json::object();
  json["unit"] = query.unit;
  for_each_model_parameter(query,
                           [&](const std::string& name, double value) { json["parameters"][name] = value; });
  for (const model::Collector collector : collectors_asked(query)) {
    for (const double rho : rhos_asked(query)) json["points"].push_back(point(collector, rho));
    json["optima"].push_back(point(collector, model::best_rho(query.scenario, collector)));
  }
  json["crossovers"] = Json::array();
  for (const auto& [winner, loser, rho] : crossovers_asked(query)) {
    json["crossovers"].push_back({{"winner", gc_name(winner)}, {"loser", gc_name(loser)}, {"rho", rho}});
  }
  const double rho = query.rho.value_or(kSensitiveRho);
  json["sensitivity"] = {{"rho", rho}};
  for (const model::Collector collector : collectors_asked(query)) {
    Json& own = json["sensitivity"][gc_name(collector)] = Json::object();
    for (const auto& [name, elasticity] : model::sensitivities(query.scenario, rho)) {
      if (elasticity[raw(collector)] != 0) own[std::string(name)] = elasticity[raw(collector)];
    }
  }
  json["trace"] = mutator_json(query);
  return json_document(json, query.mutator ? query.mutator->ending : trace::Ending());
}

Chapter model_chapter(const ModelQuery& query) {
  std::vector<ModelSheet> sheets = model_sheets(query);
  ModelSheet& settings =
      sheets.emplace_back(ModelSheet{"Parameters, with costs in " + query.unit, {"Parameter", "Value"}});
  for_each_model_parameter(query, [&](const std::string& name, double value) {
    settings.rows.push_back({name, fmt::format("{:g}", value)});
  });
  Json tables = Json::array();
  for (const auto& [title, headings, rows] : sheets) {
    Json cells = Json::array();
    for (const auto& row : rows) cells.push_back(row);
    tables.push_back({{"title", title}, {"headings", headings}, {"rows", std::move(cells)}});
  }
  const Json json{{"rho", ModelFigure::rhos(query)},
                  {"figures", model_figures(query)},
                  {"tables", std::move(tables)},
                  {"trace", mutator_json(query)},
                  {"trace_note", query.mutator ? mutator_text(query) : ""}};
  return {"model", json.dump()};
}

}  // namespace heapwright::report
