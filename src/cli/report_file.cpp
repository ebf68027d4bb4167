#include "report_file.hpp"

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <thread>

#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/base/jobs.hpp"
#include "heapwright/report/key_points.hpp"
#include "heapwright/report/page.hpp"
#include "heapwright/sim/collectors.hpp"
#include "input.hpp"

namespace heapwright::cli {
namespace {

std::vector<std::string> parse_collectors(const std::string& list) {
  if (list == "none") return {};
  if (list == "all") return ReplayPlan().collectors;
  std::vector<std::string> names;
  boost::split(names, list, [](char letter) { return letter == ','; });
  for (std::string& name : names) {
    name = sim::find_collector(name).name;
    if (std::ranges::count(names, name) > 1) fail("{} is named twice", name);
  }
  return names;
}

}  // namespace

ReplayPlan::ReplayPlan() {
  for (const sim::CollectorType& type : sim::collector_types()) collectors.emplace_back(type.name);
}

void ReplayPlan::add_options(Command& command) {
  command.parsed(
      "--gc", "A,B", [this](const std::string& list) { collectors = parse_collectors(list); },
      "The collectors that the report replays, or none, which is quickest (default: all)");
  command.parsed(
      "--heap", "SIZE", [this](const std::string& size) { heap = parse_size(size); },
      "Their simulated heap, such as 64m, or a multiple of the peak live size (default: 3x)");
  for (const auto declare : kChapters) chapters.push_back(declare(command));
}

std::string write_report(const std::filesystem::path& trace, const std::filesystem::path& html,
                         const ReplayPlan& plan) {
  if (std::error_code ignored; std::filesystem::equivalent(trace, html, ignored)) {
    fail("{}: the report would overwrite its own trace", html.string());
  }
  if (html.extension() == ".hwt" || html.extension() == ".trace") {
    fail("{}: that is a trace's name, and the report is HTML", html.string());
  }
  OutputFile file(html);  // First, so that a bad path fails before the work is done.
  const trace::Opener open = open_trace(trace);
  const heap::Summary summary = heap::summarize(open, ProgressBar("Reading").callback());
  const report::Comparison comparison =
      report::compare_collectors(open, summary, plan.collectors, plan.heap.resolve(summary.peak.live_bytes),
                                 ProgressBar("Replaying").callback());
  std::vector<report::Chapter> chapters(plan.chapters.size());
  std::vector<Job> jobs;
  for (std::size_t i = 0; i < chapters.size(); ++i) {
    jobs.emplace_back([&, i](const Progress& own) { chapters[i] = plan.chapters[i](open, summary, own); });
  }
  run_jobs(jobs, std::thread::hardware_concurrency(), ProgressBar("Analysing").callback());
  file.write(report::page(trace.filename().string(), summary, comparison, chapters));
  file.commit();
  return report::key_points_text(summary, comparison, chapters);
}

}  // namespace heapwright::cli
