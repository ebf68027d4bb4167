#include "report_file.hpp"

#include "exports.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/base/jobs.hpp"
#include "heapwright/report/key_points.hpp"
#include "heapwright/report/page.hpp"
#include "heapwright/report/sweep_result.hpp"
#include "input.hpp"

namespace heapwright::cli {
namespace {

std::vector<std::string> collectors_or_none(const std::string& list) {
  return list == "none" ? std::vector<std::string>() : sweep::parse_collectors(list);
}

}  // namespace

void ReplayPlan::add_options(Command& command) {
  command.parsed(
      "--gc", "A,B", [this](const std::string& list) { collectors = collectors_or_none(list); },
      "The collectors to compare, or all, or none (default: all for a small trace, else the three cheapest)");
  command.parsed(
      "--heap", "SIZE", [this](const std::string& size) { heap = parse_size(size); },
      "Their simulated heap, such as 64m, or a multiple of the peak live size (default: 3x)");
  command.parsed(
      "--curves", "A,B", [this](const std::string& list) { curves = collectors_or_none(list); },
      "The collectors with a time-space curve, or all, or none (default: the cheapest to simulate)");
  for (const auto declare : kChapters) chapters.push_back(declare(command));
}

std::string write_report(const TraceArgument& trace, const std::filesystem::path& html,
                         const ReplayPlan& plan) {
  check_output_name(html);
  OutputFile file(html);  // First, so that a bad path fails before the work is done.
  const trace::Opener open = open_trace(trace);
  const heap::Summary summary = heap::summarize(open, ProgressBar("Reading").callback());
  const std::vector<std::string> collectors = plan.collectors.value_or(report::usual_collectors(summary));
  const std::vector<std::string> curves = plan.curves.value_or(report::usual_curves(summary));
  const Bytes heap_bytes = plan.heap.resolve(summary.peak.live_bytes);
  report::Comparison comparison;
  std::vector<report::Chapter> chapters(plan.chapters.size());
  std::vector<Job> jobs{[&](const Progress& own) {
    comparison = report::compare_collectors(open, summary, collectors, heap_bytes, own, curves);
  }};
  for (std::size_t i = 0; i < chapters.size(); ++i) {
    jobs.emplace_back([&, i](const Progress& own) { chapters[i] = plan.chapters[i](open, summary, own); });
  }
  run_jobs(jobs, sweep::Resources::of_machine().threads, ProgressBar("Analysing").callback());
  chapters.push_back(report::curves_chapter(comparison.curves));
  file.write(
      report::page(std::filesystem::path(trace.path).filename().string(), summary, comparison, chapters));
  file.commit();
  return report::key_points_text(summary, comparison, chapters);
}

}  // namespace heapwright::cli
