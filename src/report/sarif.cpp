#include "heapwright/report/sarif.hpp"

#include <fmt/core.h>

#include <array>
#include <cctype>
#include <map>
#include <set>

#include "heapwright/base/text.hpp"
#include "heapwright/base/version.hpp"
#include "heapwright/profile/annotate.hpp"
#include "heapwright/profile/diff.hpp"
#include "heapwright/report/json.hpp"
#include "heapwright/report/stacks.hpp"
#include "heapwright/report/waste_words.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

namespace fs = std::filesystem;
using profile::Finding;
using profile::FindingKind;

constexpr const char* kSchema =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

struct Rule {
  const char* name;
  const char* level;
  const char* description;
  const char* help;
};

/// By `FindingKind`.
constexpr std::array<Rule, 4> kRules{{
    {"NeverUsed", "warning",
     "Objects take up memory from their allocation to their death, and are never used.",
     "Allocate them only when they are needed."},
    {"AllocatedTooEarly", "note", "Objects take up memory long before their first use.",
     "Allocate them just before their first use."},
    {"HeldTooLong", "warning", "Objects stay reachable long after their last use.",
     "Clear the field or variable that keeps them, or remove them from their collection, after the last "
     "use."},
    {"GrowingWithoutBound", "error",
     "Objects that are not used again pile up for as long as the program runs.",
     "Bound the collection that keeps them, or remove them from it once they are done with."},
}};

/// Braces would be placeholders (section 3.11.5 of the standard), and "](" would make a link (3.11.6).
Json message(std::string_view sentence) {
  std::string text;
  for (const char letter : printable(sentence)) {
    if (letter == '(' && text.ends_with(']')) text += ' ';
    text.append(letter == '{' || letter == '}' ? 2 : 1, letter);
  }
  return {{"text", text}};
}

std::string percent_encoded(std::string_view path) {
  std::string uri;
  for (const char letter : path) {
    const auto code = static_cast<unsigned char>(letter);
    const bool is_plain =
        std::isalnum(code) != 0 || std::string_view("/-._~").find(letter) != std::string::npos;
    uri += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", code);
  }
  return uri;
}

Json under_root(const fs::path& relative) {
  return {{"uri", percent_encoded(relative.string())}, {"uriBaseId", "%SRCROOT%"}};
}

Json artifact(const fs::path& file) {
  const fs::path whole = fs::weakly_canonical(fs::absolute(file));
  const fs::path relative = whole.lexically_relative(fs::current_path());
  if (*relative.begin() == "..") return {{"uri", "file://" + percent_encoded(whole.string())}};
  return under_root(relative);
}

class Locator {
 public:
  Locator(const profile::SourceTree& sources, const fs::path& trace) : sources_(sources), trace_(trace) {}

  [[nodiscard]] Json locate(const trace::Frame& frame) const {
    Json physical{{"artifactLocation", artifact(trace_)}};
    const auto file = sources_.find(frame);
    // The class file chose this name, so it may not lead out of the source folder.
    const fs::path guess = fs::path(path_in_package(frame)).lexically_normal();
    if (file || (guess.has_filename() && guess.is_relative() && *guess.begin() != "..")) {
      physical["artifactLocation"] = file ? artifact(*file) : under_root(guess);
      if (frame.line > 0) physical["region"] = {{"startLine", frame.line}};
    }
    Json location{{"physicalLocation", std::move(physical)}};
    if (!frame.method.empty()) {
      location["logicalLocations"].push_back({{"fullyQualifiedName", frame.method}, {"kind", "member"}});
    }
    return location;
  }

 private:
  const profile::SourceTree& sources_;
  const fs::path& trace_;
};

/// What lets a service follow each finding from commit to commit. It has no line number, so findings that are
/// otherwise alike are numbered in the order of their lines.
std::vector<std::string> fingerprints(const profile::Profile& profile) {
  std::vector<std::string> prints;
  std::set<std::tuple<std::string, std::uint32_t, std::size_t>> ordered;
  for (const Finding& finding : profile.findings) {
    const profile::SiteProfile& site = profile.sites[finding.site];
    prints.push_back(fmt::format("{} {} {}", finding_id(finding.kind), profile::stable_name(site.class_name),
                                 profile::stable_name(line_of(site).method)));
    ordered.emplace(prints.back(), line_of(site).line, prints.size() - 1);
  }
  std::map<std::string, int> counts;
  for (const auto& [print, line, index] : ordered) prints[index] += fmt::format(" {}", ++counts[print]);
  return prints;
}

Json rules() {
  Json list = Json::array();
  for (const Rule& rule : kRules) {
    const auto kind = static_cast<FindingKind>(list.size());
    list.push_back({{"id", finding_id(kind)},
                    {"name", rule.name},
                    {"shortDescription", message(finding_title(kind))},
                    {"fullDescription", message(rule.description)},
                    {"help", message(rule.help)},
                    {"defaultConfiguration", {{"level", rule.level}}},
                    {"properties", {{"tags", Json::array({"performance", "memory"})}}}});
  }
  return list;
}

Json result(const Finding& finding, const profile::Profile& profile, const profile::SourceTree& sources,
            const Locator& locator) {
  std::string text = finding_text(finding, profile);
  if (!finding.kept_by.empty()) text += fmt::format(" Kept by {}.", chain_text(finding.kept_by));
  const auto source = profile::nearest_source(profile, finding.site, sources);
  Json json{
      {"ruleId", finding_id(finding.kind)},
      {"ruleIndex", raw(finding.kind)},
      {"level", kRules.at(raw(finding.kind)).level},
      {"message", message(text + ' ' + finding_advice(finding))},
      {"locations",
       Json::array({locator.locate(source ? source->frame : line_of(profile.sites[finding.site]))})},
      {"properties",
       {{"averageSavingBytes", finding.average_saving}, {"peakSavingBytes", finding.peak_saving}}},
  };
  if (!finding.last_use_before.method.empty()) {
    Json related = locator.locate(finding.last_use_before);
    related["id"] = 1;
    related["message"] = message("The last use comes before this line.");
    json["relatedLocations"].push_back(std::move(related));
  }
  return json;
}

}  // namespace

std::string sarif_log(const profile::Profile& profile, const profile::SourceTree& sources,
                      const fs::path& trace) {
  const Locator locator(sources, trace);
  Json results = Json::array();
  for (const std::string& print : fingerprints(profile)) {
    Json added = result(profile.findings[results.size()], profile, sources, locator);
    added["partialFingerprints"] = {{"heapwrightSite/v1", print}};
    results.push_back(std::move(added));
  }
  Json invocation{{"executionSuccessful", true}};
  for (const std::string& caveat : caveats(profile.ending)) {
    invocation["toolExecutionNotifications"].push_back({{"level", "warning"}, {"message", message(caveat)}});
  }
  const Json run{
      {"tool", {{"driver", {{"name", "heapwright"}, {"version", version()}, {"rules", rules()}}}}},
      {"invocations", Json::array({invocation})},
      {"results", std::move(results)},
  };
  return json_document({{"$schema", kSchema}, {"version", "2.1.0"}, {"runs", Json::array({run})}});
}

}  // namespace heapwright::report
