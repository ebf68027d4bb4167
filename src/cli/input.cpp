#include "input.hpp"

#include "heapwright/trace/native/reader.hpp"

namespace heapwright::cli {

trace::Opener open_trace(const std::filesystem::path& path) {
  return [path](trace::Parts parts) { return trace::native::open(path, parts); };
}

}  // namespace heapwright::cli
