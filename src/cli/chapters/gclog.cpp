#include "heapwright/report/gclog.hpp"

#include <algorithm>
#include <memory>

#include "chapters.hpp"
#include "heapwright/base/error.hpp"

namespace heapwright::cli {
namespace {

class GcLogChapter {
 public:
  std::vector<std::string> files;
  std::string prediction_file;

  /// Reads all that it can before a recording is made.
  void prepare(const std::vector<std::string>& program) {
    if (!prediction_file.empty()) {
      if (files.empty()) fail("--prediction needs --gc-log, the log to set it beside");
      prediction_ = report::read_prediction(prediction_file);
    }
    const auto is_written = [&program](const std::filesystem::path& file) {
      return std::ranges::any_of(program, [&file](const std::string& word) {
        return word.starts_with("-Xlog") && word.find(file.filename().string()) != std::string::npos;
      });
    };
    written_by_program_ = std::ranges::any_of(files, is_written);
    if (!written_by_program_) chapter_ = read(ProgressBar("Reading the GC log").callback());
  }

  [[nodiscard]] report::Chapter write(const Progress& progress) const {
    return written_by_program_ ? read(progress) : chapter_;
  }

 private:
  [[nodiscard]] report::Chapter read(const Progress& progress) const {
    if (files.empty()) return {};
    const std::vector<std::filesystem::path> paths(files.begin(), files.end());
    report::GcLog log(gclog::read_logs(paths, progress), prediction_);
    log.of_recording = written_by_program_;
    return report::gclog_chapter(log);
  }

  std::optional<report::SavedPrediction> prediction_;
  bool written_by_program_ = false;
  report::Chapter chapter_;
};

}  // namespace

ChapterWriter gclog_chapter(Command& command) {
  auto chapter = std::make_shared<GcLogChapter>();
  command.list("--gc-log", "FILE", chapter->files,
               "A GC log to chart; repeat it for each file of a rotated set");
  command.optional("--prediction", "FILE", chapter->prediction_file,
                   "The output of predict --json, to set beside the GC log");
  command.before_action([chapter](const std::vector<std::string>& program) { chapter->prepare(program); });
  return [chapter](const trace::Opener&, const heap::Summary&, const Progress& progress) {
    return chapter->write(progress);
  };
}

}  // namespace heapwright::cli
