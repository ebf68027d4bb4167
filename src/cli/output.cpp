#include "output.hpp"

#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/trace/native/spool.hpp"
#include "heapwright/trace/text/class_file.hpp"

namespace heapwright::cli {

using trace::text::Compression;

TraceOutput::TraceOutput(std::filesystem::path path) : path_(std::move(path)) {
  const std::string name = path_.string();
  if (name.ends_with(".trace")) {
    text_ = Compression::kNone;
  } else if (name.ends_with(".trace.gz")) {
    text_ = Compression::kGzip;
  } else if (name.ends_with(".trace.zst")) {
    text_ = Compression::kZstd;
  } else if (!name.ends_with(".hwt")) {
    fail("{}: the format follows the extension, which must be .hwt, .trace, .trace.gz or .trace.zst", name);
  }
}

void TraceOutput::write(trace::Source& source, trace::text::Dialect dialect) const {
  ProgressBar bar("Writing");
  OutputFile file(path_);
  const auto output = [&](std::string_view bytes) { file.write(bytes); };
  if (text_) {
    OutputFile classes(trace::text::class_file_beside(path_));
    trace::text::OutputStream stream(output, *text_);
    trace::text::write(source, stream, dialect, bar.callback());
    classes.write(trace::text::format_class_file(source.catalog()));
    classes.commit();
  } else {
    trace::native::write(source, output, bar.callback());
  }
  file.commit();
}

}  // namespace heapwright::cli
