#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>

#include "commands.hpp"
#include "exports.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/base/spelling.hpp"
#include "heapwright/report/waste_json.hpp"
#include "heapwright/report/waste_text.hpp"
#include "input.hpp"
#include "profile_flags.hpp"

namespace heapwright::cli {
namespace {

constexpr std::size_t kMaxRows = 100'000;

struct ProfileOptions {
  TraceArgument trace;
  profile::Options analysis;
  SourceFlag sources;
  Exports exports;
  report::WasteBy by = report::WasteBy::kSite;
  std::size_t rows = 15;
  bool json = false;
};

report::WasteBy parse_by(const std::string& text) {
  // In the order of `WasteBy`.
  constexpr std::array<std::string_view, 6> kNames{"site", "class", "line", "context", "holder", "object"};
  return static_cast<report::WasteBy>(parse_choice(text, kNames));
}

int print_profile(ProfileOptions& options) {
  options.exports.open(options.trace.path);
  const profile::Profile profile = profile_file(options.trace, options.analysis);
  options.exports.write(profile, options.sources.tree);
  fmt::print("{}", options.json
                       ? report::profile_json(profile)
                       : report::profile_text(profile, options.by, options.rows, options.sources.tree));
  return kDone;
}

}  // namespace

Action profile_trace(Command& command) {
  auto options = std::make_shared<ProfileOptions>();
  command.describe("Find wasted memory: what is never used, made too early, held too long or leaking",
                   "heapwright profile app.hwt --source src --by holder");
  command.leads_to("annotate {TRACE} --source DIR -o waste.patch", "to mark these lines in the source");
  options->trace.add_to(command);
  command.parsed(
      "--by", "WHAT", [options](const std::string& text) { options->by = parse_by(text); },
      "The table's rows: site, class, line, context, holder or object (default: site)");
  command.parsed(
      "--top", "N",
      [options](const std::string& text) {
        options->analysis.top_objects = options->rows = parse_count(text, 1, kMaxRows);
      },
      "How many rows to show, and single objects to keep (default: 15)");
  options->analysis.top_objects = options->rows;
  add_profile_flags(command, options->analysis);
  options->sources.add_to(command);
  options->exports.add_to(command);
  command.flag("--json", options->json, "Print one JSON document, with every table");
  return [options, &command] {
    if (is_mop_program(options->trace.path)) {
      command.leads_to("mop annotate {TRACE} -o marked.mop", "to mark these lines in the program");
    } else if (!options->sources.folders.empty()) {
      command.leads_to("annotate {TRACE} --source {--source} -o waste.patch",
                       "to mark these lines in the source");
    }
    return print_profile(*options);
  };
}

}  // namespace heapwright::cli
