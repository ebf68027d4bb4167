#pragma once

#include <filesystem>

#include "heapwright/base/file.hpp"
#include "heapwright/base/progress.hpp"
#include "heapwright/record/notes.hpp"
#include "heapwright/trace/header.hpp"

namespace heapwright::record {

/// Told of each object's identity hash in the recorded JVM, so that the two heaps can be compared.
using BirthObserver = std::function<void(Identity, ObjectId)>;

/// What one JVM left in the spool, and how it was run.
struct Spooled {
  File events;
  Notes notes;
  Settings settings;
  std::vector<std::string> command;
  std::filesystem::path directory;
  std::optional<int> exit_status;
};

struct Finished {
  trace::Ending ending;
  Bytes size = 0;
  std::uint64_t objects = 0;
};

/// Makes a trace of it, in a backward and a forward pass. `scratch` is an empty file.
Finished finish(const Spooled& spooled, File scratch, OutputFile& output, const Progress& progress,
                const BirthObserver& observer = {});

}  // namespace heapwright::record
