#include "heapwright/bench/journal.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

#include "heapwright/base/error.hpp"

namespace heapwright::bench {
namespace {

namespace fs = std::filesystem;

File open_locked(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (error) fail("{}: cannot make the folder: {}", path.parent_path().string(), error.message());
  const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0) fail("{}: cannot open: {}", path.string(), last_system_error());
  File file(descriptor, path.string());
  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    fail("{}: another study is writing there", path.parent_path().string());
  }
  return file;
}

}  // namespace

fs::path journal_path(const fs::path& folder) { return folder / "results.jsonl"; }

fs::path part_path(const fs::path& folder, std::size_t rank) {
  return folder / fmt::format("results-rank-{}.jsonl", rank);
}

std::vector<fs::path> parts_in(const fs::path& folder) {
  std::vector<fs::path> parts;
  std::error_code ignored;
  for (const fs::path& path : fs::directory_iterator(folder, ignored)) {
    if (path.filename().string().starts_with("results-rank-") && path.extension() == ".jsonl")
      parts.push_back(path);
  }
  std::ranges::sort(parts);
  return parts;
}

Records read_records(const fs::path& path) {
  const fs::path journal = is_directory(path) ? journal_path(path) : path;
  // Results have no limit of size, so another kind of file is refused by its first line.
  std::string start(kKiB, '\0');
  start.resize(File::open(journal).read(start));
  std::ignore = parse_records(std::string_view(start).substr(0, start.find('\n')), journal.string());
  Records records = parse_records(read_file(journal), journal.string());
  if (records.plans.empty()) fail("{}: it holds no study", journal.string());
  for (const fs::path& file : parts_in(path)) {
    const Records part = parse_records(read_file(file), file.string());
    for (const auto& [key, minimum] : part.minima) records.add(minimum);
    for (const auto& [key, invocation] : part.invocations) records.add(invocation);
  }
  return records;
}

Journal::Journal(const fs::path& path) : file_(open_locked(path)), end_(file_.size()) {
  // With no whole line it is not ours, and all of it stays for the reader to refuse.
  if (const std::size_t last = text().rfind('\n'); last != std::string::npos) end_ = last + 1;
}

std::string Journal::text() const {
  std::string text(end_, '\0');
  text.resize(file_.read_at(0, text));
  return text;
}

void Journal::append(const std::string& line) {
  const std::string text = end_ == 0 ? header_line() + line : line;
  if (ftruncate(file_.descriptor(), static_cast<off_t>(end_)) != 0) {
    fail("{}: cannot write: {}", file_.name(), last_system_error());
  }
  file_.write_at(end_, text);
  fdatasync(file_.descriptor());
  end_ += text.size();
}

void Journal::start_afresh() {
  if (end_ == 0) return;
  OutputFile copy(fs::path(file_.name()).replace_filename("earlier-results.jsonl"));
  copy.write(text());
  copy.commit();
  end_ = 0;
}

}  // namespace heapwright::bench
