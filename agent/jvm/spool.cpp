#include "jvm/spool.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <span>
#include <system_error>
#include <vector>

#include "jvm/event_file.hpp"
#include "jvm/resources.hpp"

namespace heapwright::agent::spool {
namespace {

/// Records of one thread in one turn.
struct Run {
  Record start;
  std::span<const Record> records;
};

std::uint64_t turn_of(const Record& start) { return std::uint64_t{start.value} << 32 | start.subject; }

struct Files {
  std::filesystem::path stem;
  int events = -1;
  int notes = -1;

  std::mutex notes_lock;
  std::string new_notes;

  std::mutex lock;  // Of all below.
  std::vector<ThreadLog*> logs;
  std::vector<Run> runs;
  std::optional<EventFile> writer;
  Identity last_thread = 0;
  Bytes merge_span = 0;
  Bytes size_limit = 0;
  Bytes disk_limit = 0;
  std::string notes_failure;
  bool closed = false;
};

// Never destroyed: the JVM's threads may still be running when the process exits.
Files& files = *new Files;

int create(const char* extension) {
  return ::open((files.stem.string() + extension).c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

const std::string& failure() {
  return files.notes_failure.empty() ? files.writer->failure() : files.notes_failure;
}

void write_notes() {
  std::string notes;
  {
    const std::scoped_lock guard(files.notes_lock);
    notes.swap(files.new_notes);
  }
  if (files.notes_failure.empty()) files.notes_failure = write_all(files.notes, notes);
}

/// No event goes after a note that was lost.
void stage(std::span<const Record> records) {
  if (files.notes_failure.empty()) files.writer->append(records, files.last_thread);
}

/// Takes the log's runs from before turn `end`. Later ones wait, since other threads may yet log before them.
void drain(ThreadLog& log, std::uint64_t end) {
  Record* const cursor = log.cursor.load(std::memory_order_acquire);
  while (log.drained != cursor) {
    if (log.drained->kind == Kind::kThread) {
      if (turn_of(*log.drained) > end) return;
      log.drained_run = *log.drained++;
    }
    Record* next =
        std::find_if(log.drained, cursor, [](const Record& it) { return it.kind == Kind::kThread; });
    if (next != log.drained) files.runs.push_back({log.drained_run, {log.drained, next}});
    log.drained = next;
  }
}

void stage_runs() {
  std::ranges::sort(files.runs, {}, [](const Run& run) { return turn_of(run.start); });
  for (const Run& run : files.runs) {
    if (run.start.number != files.last_thread) {
      const Record change{Kind::kThread, run.start.detail, files.last_thread, 0, run.start.number};
      files.last_thread = run.start.number;
      stage({&change, 1});
    }
    stage(run.records);
  }
}

void flush_locked(ThreadLog* own) {
  const std::uint64_t end = ++shared.turn;
  files.runs.clear();
  for (ThreadLog* log : files.logs) drain(*log, end);
  if (!files.closed) {
    write_notes();  // First, so that a JVM that is killed leaves no event without its names.
    stage_runs();
  }
  if (own != nullptr) own->cursor = own->drained = own->records.data();
}

}  // namespace

bool open(const std::filesystem::path& folder, const record::Settings& settings) {
  files.stem = folder / std::to_string(getpid());
  files.events = create(record::kEventsExtension);
  flock(files.events, LOCK_EX);  // Tells that more may come.
  files.writer.emplace(files.events);
  files.notes = create(record::kNotesExtension);
  files.merge_span = settings.merge_span;
  // Most spools are 5 to 15 times the size of their traces. Finishing cuts off any excess.
  files.size_limit = settings.max_size == 0 ? ~Bytes{0} : settings.max_size * 20;
  std::error_code ignored;
  files.disk_limit = std::filesystem::space(folder, ignored).available / 2;
  return files.events >= 0 && files.notes >= 0;
}

void note(const record::Note& note) {
  const std::string bytes = message::encode(note);
  const auto size = static_cast<std::uint32_t>(bytes.size());
  const std::scoped_lock guard(files.notes_lock);
  files.new_notes.append(reinterpret_cast<const char*>(&size), sizeof size).append(bytes);
}

ThreadLog* add_log() {
  // Mapped, so that a thread that logs little touches little.
  void* memory = resources::map_own(sizeof(ThreadLog));
  if (memory == nullptr) throw std::bad_alloc();
  auto* log = static_cast<ThreadLog*>(memory);
  log->cursor = log->drained = log->records.data();
  log->limit = log->records.data() + ThreadLog::kCapacity;
  log->budget = static_cast<std::int64_t>(files.merge_span);
  const std::scoped_lock guard(files.lock);
  files.logs.push_back(log);
  return log;
}

void remove_log(ThreadLog* log) {
  const std::scoped_lock guard(files.lock);
  flush_locked(log);
  std::erase(files.logs, log);
  munmap(log, sizeof(ThreadLog));
}

void append(ThreadLog& log, Record record, std::optional<Record> operands) {
  if (log.cursor.load() >= log.limit) flush(&log);
  Record* cursor = log.cursor.load();
  if (shared.turn != log.turn) {
    log.turn = ++shared.turn;
    *cursor++ = {Kind::kThread, log.is_virtual, static_cast<Identity>(log.turn),
                 static_cast<Identity>(log.turn >> 32), log.thread};
  }
  if (operands) *cursor++ = *operands;
  *cursor++ = record;
  log.cursor.store(cursor, std::memory_order_release);
  if (cursor >= log.limit) flush(&log);  // The hooks count on room for one more.
}

void flush(ThreadLog* own) {
  const std::scoped_lock guard(files.lock);
  flush_locked(own);
}

void mark_time(std::uint32_t milliseconds) {
  const std::scoped_lock guard(files.lock);
  flush_locked(nullptr);
  const Record time{Kind::kTime, 0, 0, 0, milliseconds};
  if (files.closed) return;
  stage({&time, 1});
  files.writer->send();
}

std::string why_full() {
  const std::scoped_lock guard(files.lock);
  struct stat status {};
  if (fstat(files.events, &status) == 0 && status.st_nlink == 0) return "nothing waits for the trace";
  if (access((files.stem.parent_path() / record::kStopFile).c_str(), F_OK) == 0) return record::kOutlived;
  if (files.writer->size() > files.size_limit) return record::kSizeReached;
  if (files.writer->size() > files.disk_limit) return "half of the free disk space was used";
  return failure();
}

void close(const std::string& reason) {
  const std::scoped_lock guard(files.lock);
  if (files.closed) return;
  flush_locked(nullptr);
  files.writer->send();
  files.writer->wait();
  const std::string why = reason.empty() ? failure() : reason;
  note({.stop = why});
  write_notes();
  files.closed = true;
  ::close(files.events);  // So that its disk space is freed while the program runs on.
  ::close(files.notes);
  if (!why.empty()) ::close(create(record::kStoppedExtension));
}

}  // namespace heapwright::agent::spool
