#include "heapwright/report/regressions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "heapwright/base/text.hpp"
#include "heapwright/profile/diff.hpp"
#include "heapwright/report/baseline.hpp"
#include "heapwright/report/json.hpp"
#include "heapwright/report/table.hpp"
#include "heapwright/report/waste_words.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

using profile::Amounts;
using profile::Footprint;
using profile::Measure;
using profile::SiteChange;
using Measures = std::span<const Measure>;

// By `Measure`.
constexpr std::array kTitles{"Peak live size", "Allocated", "Average waste"};
constexpr std::array kHeadings{"At peak", "Allocated", "Waste"};

/// Two recordings of one program differ a little, so a table leaves out changes under this share of a total.
constexpr double kLeastWeight = 0.001;
constexpr std::size_t kSitesBlamed = 5;
constexpr std::size_t kMaxLabelPart = 100;

Measures measures(bool has_waste) { return Measures(profile::kMeasures).first(has_waste ? 3 : 2); }

std::string change_text(Bytes before, Bytes after) {
  if (before == after) return "0";
  return after > before ? '+' + format_bytes(after - before) : '-' + format_bytes(before - after);
}

/// "+1.20 MB (+12%)".
std::string growth_text(Bytes before, Bytes after) {
  if (before == after || before == 0) return change_text(before, after);
  const std::string share = format_share(std::max(before, after) - std::min(before, after), before);
  const char* const sign = share.starts_with('<') || share.starts_with('>') ? "" : after > before ? "+" : "-";
  return fmt::format("{} ({}{})", change_text(before, after), sign, share);
}

std::string change_label(const SiteChange& site) {
  std::string text = shortened(site.class_name, kMaxLabelPart);
  if (!site.frame.method.empty()) text += " in " + shortened(site.frame.method, kMaxLabelPart);
  if (const std::string place = place_of(site.frame); !place.empty()) {
    text += fmt::format(" ({})", shortened(place, kMaxLabelPart));
  }
  return text;
}

std::string history_text(const SiteChange& site) {
  if (site.gone) return ", gone";
  if (!site.line_before) return ", new";
  return *site.line_before == site.frame.line ? "" : fmt::format(", was line {}", *site.line_before);
}

/// A run, under the name that messages give it.
struct Named {
  std::string_view name;
  const Footprint& run;
};

void add_caveats(const Named& named, std::vector<std::string>& sentences) {
  std::vector<std::string> own = caveats(named.run.ending);
  if (const int status = named.run.ending.exit_status.value_or(0); status != 0) {
    own.push_back(
        fmt::format("The program exited with status {}, so it may not have done all its work.", status));
  }
  for (const std::string& sentence : own) sentences.push_back(fmt::format("{}: {}", named.name, sentence));
}

/// What limits the figures of one run, or makes those of two differ though the program is the same.
std::vector<std::string> warnings(const std::optional<Named>& before, const Named& after) {
  std::vector<std::string> sentences;
  if (before) add_caveats(*before, sentences);
  add_caveats(after, sentences);
  if (!before) return sentences;
  for (const auto& [condition, value] : after.run.conditions) {
    const auto earlier = before->run.conditions.find(condition);
    if (earlier == before->run.conditions.end() || earlier->second == value) continue;
    sentences.push_back(fmt::format("The runs differ in their {}, which moves the figures: {}, and then {}.",
                                    condition, earlier->second, value));
  }
  return sentences;
}

std::vector<std::string> warnings(const Checked& checked) {
  std::optional<Named> baseline;
  if (checked.baseline) baseline.emplace(Named{"Baseline", *checked.baseline});
  return warnings(baseline, {"This run", checked.run});
}

std::string notes_text(const std::vector<std::string>& sentences, const profile::Filter& filter) {
  std::string text;
  if (const std::string flags = filter_flags(filter); !flags.empty()) {
    text = fmt::format("The peak is that of the whole heap. Other figures follow {}.\n", printable(flags));
  }
  for (const std::string& sentence : sentences) text += fmt::format("Warning: {}\n", printable(sentence));
  return text;
}

/// With a blank line between those that are not empty.
std::string paragraphs(const std::vector<std::string>& parts) {
  std::string text;
  for (const std::string& part : parts) text += text.empty() || part.empty() ? part : '\n' + part;
  return text;
}

std::string changes_text(std::vector<SiteChange> sites, Measures shown, std::size_t limit) {
  std::erase_if(sites, [](const SiteChange& site) { return site.weight < kLeastWeight; });
  if (sites.empty()) return "No site changed by as much as 0.1% of a total.\n";
  std::vector<Column> columns;
  for (const Measure measure : shown) columns.push_back({kHeadings.at(raw(measure))});
  columns.push_back({"Site", Align::kLeft});
  Table table(columns);
  for (const SiteChange& site : std::span(sites).first(std::min(limit, sites.size()))) {
    std::vector<std::string> cells;
    for (const Measure measure : shown)
      cells.push_back(change_text(site.before[measure], site.after[measure]));
    cells.push_back(change_label(site) + history_text(site));
    table.add(cells);
  }
  if (sites.size() <= limit) return table.text();
  return table.text() + fmt::format("({} more; --top {} lists them)\n", sites.size() - limit, sites.size());
}

Json amounts_json(const Amounts& amounts, bool has_waste) {
  Json json;
  for (const Measure measure : profile::kMeasures) {
    json[kMeasureKeys.at(raw(measure))] =
        measure != Measure::kWaste || has_waste ? Json(amounts[measure]) : Json();
  }
  return json;
}

Json footprint_json(const Footprint& run) {
  Json json = amounts_json(run.total, run.has_waste);
  json["whole_run"] = profile::is_whole_run(run.ending);
  return json;
}

Json named_json(const std::string& class_name, const trace::Frame& frame) {
  const auto known = [](const auto& value) {
    return value == std::decay_t<decltype(value)>() ? Json() : Json(value);
  };
  return {{"class", class_name},
          {"method", known(frame.method)},
          {"file", known(frame.file)},
          {"line", known(frame.line)}};
}

/// The sites that grew the most since the baseline, or under a fixed limit the largest.
std::vector<SiteChange> blamed(const Checked& checked, const profile::Comparison& comparison) {
  if (!comparison.exceeded()) return {};
  const Footprint nothing;
  std::vector<SiteChange> sites =
      profile::compare_sites(comparison.baseline ? checked.baseline.value() : nothing, checked.run);
  const Measure measure = comparison.measure;
  const auto rise = [&](const SiteChange& site) {
    return site.after[measure] - std::min(site.before[measure], site.after[measure]);
  };
  std::ranges::stable_sort(sites, std::greater(), rise);
  sites.resize(std::min(sites.size(), kSitesBlamed));
  const double least =
      kLeastWeight * static_cast<double>(comparison.actual - comparison.baseline.value_or(0));
  std::erase_if(sites, [&](const SiteChange& site) { return static_cast<double>(rise(site)) < least; });
  return sites;
}

std::string blame_text(const Checked& checked, const profile::Comparison& comparison) {
  const std::vector<SiteChange> sites = blamed(checked, comparison);
  if (sites.empty()) return "";
  const Measure measure = comparison.measure;
  Table table({{kHeadings.at(raw(measure))},
               {comparison.baseline ? "Grew the most" : "Largest sites", Align::kLeft}});
  for (const SiteChange& site : sites) {
    if (comparison.baseline) {
      table.add(
          {change_text(site.before[measure], site.after[measure]), change_label(site) + history_text(site)});
    } else {
      table.add({format_bytes(site.after[measure]), change_label(site)});
    }
  }
  return table.text();
}

std::string budgets_text(const std::vector<profile::Comparison>& comparisons) {
  if (comparisons.empty()) return "";
  Table table({{"Budget", Align::kLeft}, {"Actual"}, {"Limit"}, {"Result", Align::kLeft}});
  for (const profile::Comparison& comparison : comparisons) {
    const auto& [measure, actual, limit, baseline] = comparison;
    std::string result = comparison.exceeded() ? "OVER by " + format_bytes(actual - limit) : "ok";
    if (baseline) {
      result +=
          fmt::format("; {} on a baseline of {}", growth_text(*baseline, actual), format_bytes(*baseline));
    }
    table.add({kTitles.at(raw(measure)), format_bytes(actual), format_bytes(limit), result});
  }
  return table.text();
}

std::string closing_line(const Checked& checked) {
  const profile::Verdict& verdict = checked.verdict;
  const bool run_is_whole = profile::is_whole_run(checked.run.ending);
  const std::string partial =
      fmt::format("the {} is not of a whole, successful run", run_is_whole ? "baseline" : "trace");
  if (verdict.passed()) {
    const bool whole = run_is_whole && (!checked.baseline || profile::is_whole_run(checked.baseline->ending));
    return whole ? "Passed.\n" : fmt::format("Passed, but {}.\n", partial);
  }
  std::vector<std::string> causes;
  if (const auto over = std::ranges::count_if(verdict.comparisons, &profile::Comparison::exceeded);
      over > 0) {
    causes.push_back(counted(over, "budget") + " exceeded");
  }
  if (!verdict.findings.empty()) causes.push_back(counted(verdict.findings.size(), "finding"));
  if (verdict.refused_as_partial) causes.push_back(partial + " (--allow-partial accepts that)");
  return fmt::format("FAILED: {}.\n", fmt::join(causes, "; "));
}

}  // namespace

std::string diff_text(const Footprint& before, const Footprint& after, std::size_t site_limit) {
  const Measures shown = measures(before.has_waste && after.has_waste);
  Table totals({{"", Align::kLeft}, {"Before"}, {"After"}, {"Change", Align::kLeft}});
  for (const Measure measure : shown) {
    const Bytes old = before.total[measure];
    const Bytes now = after.total[measure];
    totals.add({kTitles.at(raw(measure)), format_bytes(old), format_bytes(now), growth_text(old, now)});
  }
  return paragraphs({totals.text(), changes_text(profile::compare_sites(before, after), shown, site_limit),
                     notes_text(warnings(Named{"Before", before}, {"After", after}), after.filter)});
}

std::string diff_json(const Footprint& before, const Footprint& after) {
  Json sites = Json::array();
  for (const SiteChange& site : profile::compare_sites(before, after)) {
    Json json = named_json(site.class_name, site.frame);
    json["line_before"] = site.line_before.value_or(0) == 0 ? Json() : Json(*site.line_before);
    json["status"] = site.gone ? "gone" : site.line_before ? "matched" : "new";
    json["before"] = amounts_json(site.before, before.has_waste);
    json["after"] = amounts_json(site.after, after.has_waste);
    sites.push_back(std::move(json));
  }
  return json_document({{"before", footprint_json(before)},
                        {"after", footprint_json(after)},
                        {"warnings", warnings(Named{"Before", before}, {"After", after})},
                        {"sites", std::move(sites)}});
}

std::string check_text(const Checked& checked) {
  std::vector<std::string> parts{budgets_text(checked.verdict.comparisons)};
  for (const profile::Comparison& comparison : checked.verdict.comparisons)
    parts.push_back(blame_text(checked, comparison));
  for (const profile::Finding& finding : checked.verdict.findings) {
    parts.push_back(fmt::format("{}: {} {}\n", finding_title(finding.kind),
                                finding_text(finding, checked.profile), finding_advice(finding)));
  }
  parts.push_back(notes_text(warnings(checked), checked.run.filter));
  parts.push_back(closing_line(checked));
  return paragraphs(parts);
}

std::string check_json(const Checked& checked) {
  Json budgets = Json::array();
  for (const profile::Comparison& comparison : checked.verdict.comparisons) {
    Json sites = Json::array();
    for (const SiteChange& site : blamed(checked, comparison)) {
      Json json = named_json(site.class_name, site.frame);
      json["bytes"] = site.after[comparison.measure];
      json["baseline_bytes"] = comparison.baseline ? Json(site.before[comparison.measure]) : Json();
      sites.push_back(std::move(json));
    }
    budgets.push_back({{"measure", kMeasureKeys.at(raw(comparison.measure))},
                       {"bytes", comparison.actual},
                       {"limit_bytes", comparison.limit},
                       {"baseline_bytes", or_null(comparison.baseline)},
                       {"exceeded", comparison.exceeded()},
                       {"sites", std::move(sites)}});
  }
  Json findings = Json::array();
  for (const profile::Finding& finding : checked.verdict.findings) {
    const profile::SiteProfile& site = checked.profile.sites[finding.site];
    Json json = named_json(site.class_name, line_of(site));
    json["kind"] = finding_id(finding.kind);
    json["text"] = finding_text(finding, checked.profile);
    findings.push_back(std::move(json));
  }
  return json_document({{"passed", checked.verdict.passed()},
                        {"run", footprint_json(checked.run)},
                        {"baseline", checked.baseline ? footprint_json(*checked.baseline) : Json()},
                        {"budgets", std::move(budgets)},
                        {"findings", std::move(findings)},
                        {"warnings", warnings(checked)}});
}

std::string filter_flags(const profile::Filter& filter) {
  std::vector<std::string> flags;
  if (!filter.only.empty()) flags.push_back(fmt::format("--only {}", fmt::join(filter.only, ",")));
  if (!filter.exclude.empty()) flags.push_back(fmt::format("--exclude {}", fmt::join(filter.exclude, ",")));
  if (filter.no_jdk) flags.emplace_back("--no-jdk");
  return fmt::to_string(fmt::join(flags, " "));
}

}  // namespace heapwright::report
