#pragma once

#include <filesystem>
#include <optional>

#include "heapwright/trace/source.hpp"
#include "heapwright/trace/text/writer.hpp"

namespace heapwright::cli {

/// A trace to be written, in the format that its extension names.
class TraceOutput {
 public:
  /// Refuses an extension that names none.
  explicit TraceOutput(std::filesystem::path path);

  [[nodiscard]] bool is_text() const { return text_.has_value(); }

  /// Writes the rest of `source`, which has lifetimes. A text trace gets its class file beside it.
  void write(trace::Source& source, trace::text::Dialect dialect = trace::text::Dialect::kFull) const;

 private:
  std::filesystem::path path_;
  std::optional<trace::text::Compression> text_;
};

}  // namespace heapwright::cli
