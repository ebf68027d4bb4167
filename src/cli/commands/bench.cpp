#include "heapwright/report/bench.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <set>
#include <utility>

#include "cluster.hpp"
#include "commands.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/bench/execute.hpp"
#include "heapwright/bench/journal.hpp"
#include "heapwright/bench/summary.hpp"
#include "heapwright/report/page.hpp"
#include "heapwright/report/words.hpp"
#include "input.hpp"

namespace heapwright::cli {
namespace {

constexpr const char* kDefaultFolder = "bench-results";

struct BenchOptions {
  std::vector<std::string> files;
  std::vector<std::pair<const bench::Setting*, std::string>> settings;  // They apply after the files'.
  std::vector<std::string> set;
  std::string folder;
  bench::Execution execution;
  bool skip_missing = false;
  bool dry_run = false;
  bool json = false;
  bool csv = false;
};

/// One line that is drawn over on a terminal. A log, or the output of several ranks, gets one each half
/// minute.
class StatusLine {
 public:
  explicit StatusLine(std::string prefix) : prefix_(std::move(prefix)) {}
  StatusLine(const StatusLine&) = delete;
  ~StatusLine() { erase(); }

  void show(const std::string& text) {
    const auto now = std::chrono::steady_clock::now();
    if (winsize size{}; prefix_.empty() && ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0) {
      fmt::print(stderr, "\r{}\033[K", report::shortened(text, size.ws_col > 20 ? size.ws_col - 4 : 76));
      drawn_ = true;
    } else if (now >= next_line_) {
      next_line_ = now + kPeriod;
      fmt::print(stderr, "{}{}\n", prefix_, text);
    }
  }

  void erase() {
    if (std::exchange(drawn_, false)) std::fputs("\r\033[K", stderr);
  }

 private:
  static constexpr std::chrono::seconds kPeriod{30};

  std::string prefix_;
  std::chrono::steady_clock::time_point next_line_ =
      std::chrono::steady_clock::now() + std::chrono::seconds(2);
  bool drawn_ = false;
};

/// Leaves each grid those of its own workloads that are chosen, so that they have the cells of the whole
/// study.
void narrow_grids(std::vector<bench::Grid>& grids, const std::vector<std::string>& chosen) {
  std::set<std::string> kept;
  for (bench::Grid& grid : grids) {
    if (grid.workloads.empty()) grid.workloads = chosen;
    std::erase_if(grid.workloads,
                  [&](const std::string& name) { return std::ranges::count(chosen, name) == 0; });
    kept.insert(grid.workloads.begin(), grid.workloads.end());
  }
  std::erase_if(grids, [](const bench::Grid& grid) { return grid.workloads.empty(); });
  for (const std::string& name : chosen) {
    if (!kept.contains(name)) fail("--workload: no grid has a workload called '{}'", printable(name));
  }
}

bench::Study study_of(const BenchOptions& options) {
  bench::Study study{.set = options.set, .skip_missing = options.skip_missing};
  for (const std::filesystem::path path : options.files) {
    if (has_extension(path, ".toml")) {
      bench::read_study_file(path, study);
    } else if (is_mop_program(path)) {
      study.workloads.push_back({path.stem().string(), path.string()});
    } else {
      fail("{}: bench takes programs (.mop) and study files (.toml), or one folder of results",
           path.string());
    }
  }
  for (const auto& [setting, text] : options.settings) {
    if (setting->key == "workloads") {
      bench::Grid chosen;
      setting->of_grid(chosen, text);
      narrow_grids(study.grids, chosen.workloads);
      continue;
    }
    if (setting->of_study != nullptr) setting->of_study(study, text);
    for (bench::Grid& grid : study.grids) {
      if (setting->of_grid != nullptr) setting->of_grid(grid, text);
    }
  }
  return study;
}

bench::Records run_study(const bench::Preparation& preparation, bench::Execution execution) {
  execution.ranks = cluster().resources().ranks;
  StatusLine line(execution.ranks.count > 1 ? fmt::format("Rank {}: ", execution.ranks.index) : "");
  execution.show_status = [&](const bench::Status& status) { line.show(report::status_text(status)); };
  execution.show_note = [&](const std::string& note) {
    line.erase();
    fmt::print(stderr, "{}\n", note);
  };
  return bench::execute(preparation, execution);
}

void present_study(const bench::Records& records, const std::filesystem::path& folder,
                   const BenchOptions& options) {
  const bench::Summary summary(records);
  const std::string json = report::study_json(summary);
  const std::string csv = report::study_csv(summary);
  const auto write = [&](const char* name, const std::string& text) {
    OutputFile file(folder / name);
    file.write(text);
    file.commit();
  };
  std::string title = summary.plan.title;
  for (const bench::Workload& workload : summary.plan.workloads) {
    if (summary.plan.title.empty()) title += (title.empty() ? "" : ", ") + workload.name;
  }
  if (!folder.empty()) {
    std::error_code error;
    create_directories(folder, error);
    if (error) fail("{}: cannot make the folder: {}", folder.string(), error.message());
    write("results.json", json);
    write("results.csv", csv);
    write("runs.csv", report::study_runs_csv(summary));
    write("report.html", report::page(title, report::study_chapter(summary)));
  }
  fmt::print("{}", options.json ? json : options.csv ? csv : report::study_text(summary));
  std::fflush(stdout);
  if (!folder.empty()) fmt::print(stderr, "Report: {}\n", (folder / "report.html").string());
}

int run_bench(BenchOptions& options, Command& command) {
  const auto lead_from = [&](const char* results) {
    command.leads_to(fmt::format("compare {} OTHER -o changes.html", results),
                     "to set it against another study");
  };
  if (options.json && options.csv) fail("choose one of --json and --csv");
  const std::filesystem::path first = options.files[0];
  if (options.files.size() == 1 && (is_directory(first) || has_extension(first, ".jsonl"))) {
    if (!options.settings.empty() || !options.set.empty() || options.execution.fresh ||
        options.execution.slice_s) {
      fail("{}: stored results are only shown. To resume a study, repeat the command that began it",
           first.string());
    }
    if (cluster().leads()) present_study(bench::read_records(first), options.folder, options);
    lead_from("{FILE}");
    return kDone;
  }

  const bench::Preparation preparation = bench::prepare(study_of(options));
  for (const bench::Installation& missing : preparation.left_out) {
    if (cluster().leads())
      fmt::print(stderr, "Left out: {}: {}\n", printable(missing.configuration.name), missing.problem);
  }
  if (options.dry_run) {
    if (options.json || options.csv) fail("--dry-run prints only a table");
    if (cluster().leads()) fmt::print("{}", report::plan_text(preparation.plan));
    return kDone;
  }
  options.execution.folder = options.folder.empty() ? kDefaultFolder : options.folder;
  const bench::Records records = run_study(preparation, options.execution);
  if (cluster().leads()) present_study(records, options.execution.folder, options);
  lead_from(options.folder.empty() ? kDefaultFolder : "{--output}");
  return kDone;
}

}  // namespace

Action bench_runtimes(Command& command) {
  auto options = std::make_shared<BenchOptions>();
  command.describe(
      "Compare real collectors on the same MOP workloads, in Java, Go, .NET, Node and Python",
      "heapwright bench webserver.mop --runtime java-g1,java-zgc,go --heap 1x,2x --runs 5 -o results");
  command.list("FILE", "FILE", options->files,
               "Programs (.mop) and study files (.toml); or a folder of results, to show");
  command.optional(
      "-o,--output", "DIR", options->folder,
      "For the results and the report (default: bench-results). A study that began there resumes");
  for (const bench::Setting& setting : bench::settings()) {
    const auto take = [&settings = options->settings, &setting](const std::string& text) {
      // Tried at once, so that a mistake is reported under the flag's name.
      bench::Study trial;
      setting.of_study != nullptr ? setting.of_study(trial, text) : setting.of_grid(trial.grids[0], text);
      settings.emplace_back(&setting, text);
    };
    command.parsed(std::string(setting.flag), std::string(setting.placeholder), take,
                   std::string(setting.help));
  }
  command.list("--set", "NAME=VALUE", options->set,
               "Set a param in each workload that has it; may be repeated");
  command.parsed(
      "--for", "TIME",
      [&slice_s = options->execution.slice_s](const std::string& text) {
        slice_s = std::chrono::duration<double>(parse_duration(text)).count();
      },
      "Start no run after this long. The same command then resumes");
  command.flag("--fresh", options->execution.fresh, "Start again, setting the folder's results aside");
  command.flag("--skip-missing", options->skip_missing, "Leave out the runtimes that are not installed");
  command.flag("--share-hosts", options->execution.share_hosts,
               "Under mpirun, let every rank work, not one on each host");
  command.flag("--dry-run", options->dry_run, "Only count the runs");
  command.flag("--json", options->json, "Print one JSON document");
  command.flag("--csv", options->csv, "Print a row for each cell");
  return [options, &command] { return run_bench(*options, command); };
}

}  // namespace heapwright::cli
