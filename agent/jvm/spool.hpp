#pragma once

// Writes this JVM's files in the spool folder. Any thread may call these, and none calls the JVM.

#include <filesystem>
#include <optional>
#include <string>

#include "jvm/shared.hpp"

namespace heapwright::agent::spool {

/// Returns false if the files cannot be made.
bool open(const std::filesystem::path& folder, const record::Settings& settings);

void note(const record::Note& note);

ThreadLog* add_log();
/// By its own thread, which logs no more to it.
void remove_log(ThreadLog* log);

/// By the log's own thread. `operands` goes before the record, if there is one.
void append(ThreadLog& log, Record record, std::optional<Record> operands = {});

/// Moves what all threads have logged to the file, in the order of their turns, and empties `own`.
void flush(ThreadLog* own = nullptr);
void mark_time(std::uint32_t milliseconds);

/// Why there is no room for more, as a clause. Empty while there is.
std::string why_full();

/// Takes nothing after this. `reason` is empty if the program has ended.
void close(const std::string& reason);

}  // namespace heapwright::agent::spool
