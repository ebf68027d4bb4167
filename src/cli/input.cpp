#include "input.hpp"

#include <atomic>

#include "heapwright/base/error.hpp"
#include "heapwright/heap/lifetimes.hpp"
#include "heapwright/trace/native/framing.hpp"
#include "heapwright/trace/native/reader.hpp"
#include "heapwright/trace/text/reader.hpp"

namespace heapwright::cli {
namespace {

namespace fs = std::filesystem;

bool is_pipe(const fs::path& path) {
  std::error_code ignored;
  return is_other(path, ignored);
}

trace::Opener open_pipe(const fs::path& path) {
  return [path, opened = std::make_shared<std::atomic_flag>()](trace::Parts parts) {
    if (opened->test_and_set() || path.extension() == ".trace") {
      fail("{}: this job reads the trace more than once, which a pipe does not allow: save it to a file",
           path.string());
    }
    return trace::native::open(path, parts);
  };
}

}  // namespace

bool is_text_trace(const fs::path& path) {
  if (path.extension() == ".hwt" || is_pipe(path)) return false;
  std::string start(trace::native::kMagic.size(), '\0');
  File::open(path).read(start);
  return start != trace::native::kMagic;
}

trace::Opener open_trace(const fs::path& path) {
  if (is_pipe(path)) return open_pipe(path);
  trace::Opener open = [path](trace::Parts parts) { return trace::native::open(path, parts); };
  if (is_text_trace(path)) {
    open = [path](trace::Parts /*parts*/) { return trace::text::open(path); };
  } else if (open(trace::kAllocations)->header().has(trace::kHasLifetimes)) {
    return open;
  }
  return heap::keep_zombies(open, ProgressBar("Finding lifetimes").callback());
}

}  // namespace heapwright::cli
