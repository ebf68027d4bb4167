// V8's --trace-gc:
//   [12686:0x10a20fd0]  109 ms: Scavenge 4.0 (5.5) -> 4.1 (5.5) MB, 4.63 / 0.00 ms  (...) allocation failure;

#include <map>

#include "heapwright/gclog/parser.hpp"
#include "heapwright/gclog/scanner.hpp"

namespace heapwright::gclog {
namespace {

constexpr std::size_t kLongestIsolate = 48;
constexpr std::size_t kLongestRecord = 1024;

std::optional<Bytes> read_megabytes(Scanner& in) {
  const auto number = in.decimal();
  return number && *number < 1e9 ? std::optional(static_cast<Bytes>(*number * kMiB)) : std::nullopt;
}

/// Reads "4.0 (5.5) -> 4.1 (5.5) MB, 4.63 / 0.00 ms". Gives whether all of that is there.
bool read_figures(Scanner& in, Pause& pause) {
  const auto before = read_megabytes(in);
  if (!before || !in.parenthesized() || !in.take("->")) return false;
  const auto after = read_megabytes(in);
  Scanner committed(in.parenthesized().value_or(""));
  if (!after || !in.take("MB,")) return false;
  if (in.take("pooled:")) in.seek("MB,");
  const auto duration = in.decimal();
  if (in.take("/")) in.decimal();
  if (!duration || !in.take("ms")) return false;
  pause.duration_ms = *duration;
  pause.heap = Change{*before, *after};
  pause.capacity = read_megabytes(committed);
  return true;
}

/// Why it collected, without why it chose that collector.
std::string_view read_cause(Scanner in) {
  std::string_view cause = in.take("[") ? in.until("]") : in.until(";[");
  for (const std::string_view choice : {"GC in old space", "scavenge might", "promotion limit"}) {
    if (const std::size_t at = cause.find(choice); at > 0) cause = cause.substr(0, at);
  }
  return intern(trimmed(cause));
}

class V8Parser final : public Parser {
 public:
  explicit V8Parser(Fragments& fragments) : fragments_(fragments) {}

  bool read(std::string_view line) override {
    if (contains(line, "<--- Last few GCs")) return repeating_ = true;
    if (contains(line, "<--- JS stacktrace") || contains(line, "FATAL ERROR")) repeating_ = false;
    constexpr std::string_view kMark = " ms: ";
    bool found = false;
    for (std::size_t at = line.find(kMark); at != std::string_view::npos; at = line.find(kMark, at + 1)) {
      std::string_view head = line.substr(0, at);
      const std::size_t digits = head.find_last_not_of("0123456789") + 1;
      const auto time_ms = Scanner(head.substr(digits)).decimal();
      head = trimmed(head.substr(0, digits));
      head.remove_prefix(head.size() - std::min(head.size(), kLongestIsolate));
      const std::size_t bracket = head.ends_with(']') ? head.rfind('[') : std::string_view::npos;
      const std::string_view isolate = bracket != std::string_view::npos ? head.substr(bracket) : "";
      const std::string_view record = line.substr(at + kMark.size(), kLongestRecord);
      if (time_ms)
        found |= read_collection(isolate, *time_ms / 1000, Scanner(record.substr(0, record.find(kMark))));
    }
    return found;
  }

 private:
  bool read_collection(std::string_view isolate, double end_s, Scanner in) {
    const std::string_view title = in.until("(0123456789");
    const bool is_full = title == "Mark-sweep" || title == "Mark-Compact" || title == "Mark-compact";
    if (!is_full && title != "Scavenge" && !title.starts_with("Minor Mark-")) return false;
    std::string name(title);
    while (const auto remark = in.parenthesized()) name.append(" (").append(*remark).append(")");
    Pause pause{.kind = is_full ? PauseKind::kFull : PauseKind::kYoung};
    const bool whole = read_figures(in, pause);
    if (!whole && isolate.empty()) return false;

    const Stamp stamp{.uptime_s = end_s};
    Fragment*& fragment = isolates_[std::string(isolate)];
    // As it runs out of memory, V8 prints its last lines again.
    if (repeating_ && (!whole || (fragment != nullptr && end_s <= fragment->last.uptime_s))) return true;
    if (fragment == nullptr || end_s < fragment->last.uptime_s) {
      fragment = &fragments_.start(Format::kV8, isolate);
      fragment->run.collector = Collector::kV8;
      fragment->evident = true;
    }
    fragment->see(stamp, {}, pause.duration_ms);
    if (!whole) {
      ++fragment->run.unfinished;
      return true;
    }
    while (const auto remark = in.parenthesized()) {
      Scanner steps(*remark);
      if (!contains(*remark, "since start of marking") || !steps.take("+")) continue;
      if (const auto ms = steps.duration_ms()) fragment->add_assist(*ms);
    }
    ++fragment->run.cycle_count;
    pause.name = intern(name);
    pause.cause = read_cause(in);
    pause.start_s = shifted(end_s, -pause.duration_ms);
    fragment->add(pause);
    return true;
  }

  Fragments& fragments_;
  std::map<std::string, Fragment*> isolates_;  // Each has a heap of its own, and so is a run.
  bool repeating_ = false;
};

}  // namespace

std::unique_ptr<Parser> v8_parser(Fragments& fragments) { return std::make_unique<V8Parser>(fragments); }

}  // namespace heapwright::gclog
