#include "output.hpp"

#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/trace/native/spool.hpp"

namespace heapwright::cli {

void write_trace(trace::Source& source, const std::filesystem::path& path) {
  if (path.extension() != ".hwt") fail("{}: the name must end in .hwt", path.string());
  OutputFile file(path);
  trace::native::write(
      source, [&](std::string_view bytes) { file.write(bytes); }, ProgressBar("Writing").callback());
  file.commit();
}

}  // namespace heapwright::cli
