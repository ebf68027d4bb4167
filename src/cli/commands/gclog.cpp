#include "heapwright/report/gclog.hpp"

#include <fmt/core.h>

#include <memory>

#include "commands.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/report/page.hpp"

namespace heapwright::cli {
namespace {

struct GcLogOptions {
  std::vector<std::string> files;
  std::string html;
  std::string csv;
  std::string prediction;
  bool json = false;
};

/// `file` stays empty if there is no `name`.
void open_output(std::optional<OutputFile>& file, const std::string& name) {
  if (name.empty()) return;
  // As in "-o gc.log*", where the shell makes the first log the output.
  if (const auto base = std::filesystem::path(name).filename();
      base.extension() == ".log" || base.stem().extension() == ".log") {
    if (base.extension() != ".html" && base.extension() != ".csv")
      fail("{}: that is a log's name, not an output's", name);
  }
  file.emplace(name);
}

int print_gc_logs(const GcLogOptions& options) {
  if (!options.html.empty() && options.html == options.csv)
    fail("{}: the page and the CSV need a file each", options.html);
  std::optional<OutputFile> html;
  std::optional<OutputFile> csv;
  open_output(html, options.html);
  open_output(csv, options.csv);
  std::optional<report::SavedPrediction> prediction;
  if (!options.prediction.empty()) prediction = report::read_prediction(options.prediction);
  const std::vector<std::filesystem::path> files(options.files.begin(), options.files.end());
  std::vector<gclog::Run> runs = gclog::read_logs(files, ProgressBar("Reading").callback());
  const report::GcLog log(std::move(runs), std::move(prediction));

  if (csv) report::write_pauses_csv(log, [&csv](std::string_view text) { csv->write(text); });
  if (html) {
    std::string subject = std::filesystem::path(log.runs[0].files[0]).filename().string();
    if (files.size() > 1) subject += fmt::format(" and {} more", files.size() - 1);
    html->write(report::page(subject, report::gclog_chapter(log)));
    html->commit();
  }
  if (csv) csv->commit();
  fmt::print("{}", options.json ? report::gclog_json(log) : report::gclog_text(log));
  if (html) fmt::print(stderr, "Report: {}\n", options.html);
  return kDone;
}

}  // namespace

Action read_gc_logs(Command& command) {
  auto options = std::make_shared<GcLogOptions>();
  command.describe("Read the GC logs of a JVM, Go or Node: pauses, throughput, causes and heap",
                   "heapwright gclog gc.log* -o gc.html");
  command.leads_to("run -- java -jar app.jar", "to learn what fills the heap");
  command.list("FILE", "FILE", options->files, "The logs, in any order; - is standard input");
  command.optional("-o,--output", "FILE", options->html, "Also write a page with charts");
  command.writes("--output");
  command.optional("--csv", "FILE", options->csv, "Also write a row for each pause");
  command.writes("--csv");
  command.optional("--prediction", "FILE", options->prediction,
                   "The output of predict --json, to set beside the log");
  command.flag("--json", options->json, "Print one JSON document");
  return [options] { return print_gc_logs(*options); };
}

}  // namespace heapwright::cli
