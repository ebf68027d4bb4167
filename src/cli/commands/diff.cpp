#include <fmt/core.h>

#include <memory>

#include "commands.hpp"
#include "heapwright/report/regressions.hpp"
#include "profile_flags.hpp"
#include "runs.hpp"

namespace heapwright::cli {
namespace {

struct DiffOptions {
  std::string before;
  std::string after;
  MopFlags mop;
  profile::Filter filter;
  std::size_t top = 15;
  bool json = false;
};

int print_diff(const DiffOptions& options) {
  const auto read = [&](const std::string& path, const std::string& other) {
    return read_run(beside(path, other, options.mop), options.filter, Needs::kWasteIfKnown).footprint;
  };
  const profile::Footprint before = read(options.before, options.after);
  const profile::Footprint after = read(options.after, options.before);
  fmt::print("{}",
             options.json ? report::diff_json(before, after) : report::diff_text(before, after, options.top));
  return kDone;
}

}  // namespace

Action diff(Command& command) {
  auto options = std::make_shared<DiffOptions>();
  command.describe("Compare two runs' peak, allocation and waste, site by site",
                   "heapwright diff main.hwt branch.hwt");
  command.leads_to("check AFTER.hwt --baseline {BEFORE} --max-growth 10%", "to catch growth in CI");
  command.required("BEFORE", "FILE", options->before, "A trace, or a baseline from 'check --save'");
  command.required("AFTER", "FILE", options->after, "Another");
  options->mop.add_to(command);
  add_filter_flags(command, options->filter);
  command.parsed(
      "--top", "N", [options](const std::string& count) { options->top = parse_count(count, 1); },
      "How many sites to list (default: 15)");
  command.flag("--json", options->json, "Print one JSON document, with every site");
  return [options] { return print_diff(*options); };
}

}  // namespace heapwright::cli
