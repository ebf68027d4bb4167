#include "report_file.hpp"

#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/base/jobs.hpp"
#include "heapwright/report/key_points.hpp"
#include "heapwright/report/page.hpp"
#include "heapwright/sweep/grid.hpp"
#include "input.hpp"

namespace heapwright::cli {

void ReplayPlan::add_options(Command& command) {
  command.parsed(
      "--gc", "A,B",
      [this](const std::string& list) {
        collectors = list == "none" ? std::vector<std::string>() : sweep::parse_collectors(list);
      },
      "The collectors that the report compares, or all, or none (default: all for a small trace, else four)");
  command.parsed(
      "--heap", "SIZE", [this](const std::string& size) { heap = parse_size(size); },
      "Their simulated heap, such as 64m, or a multiple of the peak live size (default: 3x)");
  for (const auto declare : kChapters) chapters.push_back(declare(command));
}

void check_page_name(const std::filesystem::path& trace, const std::filesystem::path& html) {
  if (std::error_code ignored; std::filesystem::equivalent(trace, html, ignored)) {
    fail("{}: the report would overwrite its own trace", html.string());
  }
  if (html.extension() == ".hwt" || html.extension() == ".trace") {
    fail("{}: that is a trace's name, and the report is HTML", html.string());
  }
}

std::string write_report(const std::filesystem::path& trace, const std::filesystem::path& html,
                         const ReplayPlan& plan) {
  check_page_name(trace, html);
  OutputFile file(html);  // First, so that a bad path fails before the work is done.
  const trace::Opener open = open_trace(trace);
  const heap::Summary summary = heap::summarize(open, ProgressBar("Reading").callback());
  const std::vector<std::string> collectors = plan.collectors.value_or(report::usual_collectors(summary));
  const Bytes heap_bytes = plan.heap.resolve(summary.peak.live_bytes);
  report::Comparison comparison;
  std::vector<report::Chapter> chapters(plan.chapters.size());
  std::vector<Job> jobs{[&](const Progress& own) {
    comparison = report::compare_collectors(open, summary, collectors, heap_bytes, own);
  }};
  for (std::size_t i = 0; i < chapters.size(); ++i) {
    jobs.emplace_back([&, i](const Progress& own) { chapters[i] = plan.chapters[i](open, summary, own); });
  }
  run_jobs(jobs, sweep::Resources::of_machine().threads, ProgressBar("Analysing").callback());
  file.write(report::page(trace.filename().string(), summary, comparison, chapters));
  file.commit();
  return report::key_points_text(summary, comparison, chapters);
}

}  // namespace heapwright::cli
