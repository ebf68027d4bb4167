#include "heapwright/gclog/log.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <set>
#include <utility>

#include "heapwright/base/error.hpp"
#include "heapwright/gclog/parser.hpp"
#include "heapwright/trace/text/stream.hpp"

namespace heapwright::gclog {
namespace {

namespace fs = std::filesystem;

/// Also the longest line. A longer one is the program's, and is read in pieces.
constexpr std::size_t kBufferSize = 1 << 20;
/// In a compressed file. logrotate's `copytruncate` leaves one for each byte that was logged before.
constexpr Bytes kMostLeadingZeros = 128 * kMiB;

using Input = std::function<std::size_t(std::span<char>)>;

template <typename Take>
void split_at_returns(std::string_view line, const Take& take) {
  for (const std::string_view mark : {"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"}) {
    if (line.starts_with(mark)) line.remove_prefix(mark.size());
  }
  while (!line.empty()) {
    const std::string_view part = line.substr(0, line.find('\r'));
    if (!part.empty()) take(part);
    line.remove_prefix(std::min(line.size(), part.size() + 1));
  }
}

/// Calls `take` with each line that is not empty.
template <typename Take>
void for_each_line(const Input& input, const Take& take) {
  std::string buffer(kBufferSize, '\0');
  std::size_t kept = 0;
  while (const std::size_t count = input(std::span(buffer).subspan(kept))) {
    char* const fresh = buffer.data() + kept;
    // Zeros fill a log that was truncated under its writer, and half of one that PowerShell saved as UTF-16.
    char* const end = std::memchr(fresh, 0, count) ? std::remove(fresh, fresh + count, '\0') : fresh + count;
    std::string_view text(buffer.data(), end);
    for (std::size_t length = 0; (length = text.find('\n')) != text.npos; text.remove_prefix(length + 1)) {
      split_at_returns(text.substr(0, length), take);
    }
    if (text.size() > kBufferSize / 2) {
      // Its end is kept, since a runtime's line may have begun there.
      const std::size_t length = std::min(text.rfind('\r'), text.size() - kBufferSize / 4) + 1;
      split_at_returns(text.substr(0, length), take);
      text.remove_prefix(length);
    }
    kept = text.size();
    std::memmove(buffer.data(), text.data(), kept);
  }
  split_at_returns({buffer.data(), kept}, take);
}

enum class Content : std::uint8_t { kNothing, kLog, kOther };

Content read_log(const fs::path& path, Fragments& fragments, const Progress& progress) {
  std::optional<File> file = File::open(path == "-" ? "/dev/stdin" : path);
  std::optional<trace::text::InputStream> stream;  // Not for a pipe, whose first bytes it could not peek at.
  if (file->size() > 0) stream.emplace(std::move(*file));
  bool has_lines = false;
  bool has_news = false;  // Whether the last read gave a GC log's line, or the zeros before the first.
  Bytes offset = 0;
  const Input input = [&](std::span<char> buffer) {
    if (!stream) return file->read(buffer);
    progress(stream->fraction());
    stream->refuse_bomb(std::exchange(has_news, false));
    const std::string_view text(buffer.data(), stream->read(buffer));
    offset += text.size();
    has_news =
        offset <= kMostLeadingZeros && text.ends_with('\0') && !has_lines && text.find('\n') == text.npos;
    return text.size();
  };

  std::deque<Fragment>& all = fragments.all();
  const auto earlier = std::ssize(all);
  fragments.begin_file(path == "-" ? "standard input" : path.string());
  const std::array parsers{unified_parser(fragments), go_parser(fragments), v8_parser(fragments),
                           jdk8_parser(fragments)};
  for_each_line(input, [&](std::string_view line) {
    has_lines = true;
    has_news |= std::ranges::any_of(parsers, [&](const auto& parser) { return parser->read(line); });
  });
  for (const auto& parser : parsers) parser->end_file();
  const auto is_doubtful = [](const Fragment& fragment) { return !fragment.evident; };
  all.erase(std::remove_if(all.begin() + earlier, all.end(), is_doubtful), all.end());
  return std::ssize(all) > earlier ? Content::kLog : has_lines ? Content::kOther : Content::kNothing;
}

/// "gc.log" for "gc.log.3" and "gc.log.3.current".
fs::path rotated_set_of(fs::path path) {
  if (path.extension() == ".current" || path.extension() == ".gz" || path.extension() == ".zst") {
    path.replace_extension();
  }
  const bool numbered = path.extension().string().find_first_not_of(".0123456789") == std::string::npos;
  return numbered ? path.replace_extension() : path;
}

}  // namespace

std::vector<Run> read_logs(std::span<const fs::path> files, const Progress& progress) {
  if (files.empty()) fail("no GC log was named");
  Fragments fragments;
  std::set<fs::path> seen;  // Patterns such as "gc.log gc.log*" name a file twice.
  std::set<fs::path> sets;
  std::vector<fs::path> others;
  for (std::size_t i = 0; i < files.size(); ++i) {
    std::error_code error;
    const fs::path real = fs::canonical(files[i], error);
    if (!seen.insert(error ? files[i] : real).second) continue;
    const Content content = read_log(files[i], fragments, [&](double fraction) {
      progress((static_cast<double>(i) + fraction) / static_cast<double>(files.size()));
    });
    if (content == Content::kLog) sets.insert(rotated_set_of(files[i]));
    if (content == Content::kOther) others.push_back(files[i]);
  }
  // A member of a rotated set may be empty, or hold only lines of no interest.
  for (const fs::path& path : others) {
    if (sets.contains(rotated_set_of(path))) continue;
    fail(
        "{}: no line is from a GC log. heapwright reads those of java -Xlog:gc*, JDK 8's "
        "-XX:+PrintGCDetails, "
        "GODEBUG=gctrace=1 and node --trace-gc, plain or compressed with gzip or zstd",
        path.string());
  }
  if (fragments.all().empty()) fail("{}: the file is empty", files.front().string());
  return assemble_runs(fragments.all());
}

Safepoints& Safepoints::operator+=(const Safepoints& other) {
  count += other.count;
  total_ms += other.total_ms;
  max_ms = std::max(max_ms, other.max_ms);
  max_reaching_ms = std::max(max_reaching_ms, other.max_reaching_ms);
  return *this;
}

std::string_view name_of(Format format) {
  return std::array{"unified", "jdk8", "go", "v8"}.at(static_cast<std::size_t>(format));
}

std::string_view name_of(Collector collector) {
  constexpr std::array kNames{"serial", "parallel", "g1", "cms", "zgc", "shenandoah", "epsilon", "go", "v8"};
  return kNames.at(static_cast<std::size_t>(collector));
}

std::string_view name_of(PauseKind kind) {
  return std::array{"young", "mixed", "full", "remark", "cleanup", "other"}.at(
      static_cast<std::size_t>(kind));
}

}  // namespace heapwright::gclog
