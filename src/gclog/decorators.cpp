#include "heapwright/gclog/decorators.hpp"

#include "heapwright/gclog/scanner.hpp"

namespace heapwright::gclog {
namespace {

constexpr std::size_t kLongestDecorator = 256;  // A host name.
constexpr double kEpochMillis = 1e12;           // In 2001. No uptime is that long.

/// HotSpot writes decorators in a fixed order, whichever were asked for: time, utctime, uptime, timemillis,
/// uptimemillis, timenanos, uptimenanos, hostname, pid, tid, level, tags.
class DecoratorReader {
 public:
  void read(std::string_view text) {
    if (!text.empty() && is_digit(text[0])) {
      read_figure(text);
    } else if (text == "debug" || text == "trace" || text == "info") {
      found.detail = text != "info";
      has_level = true;
    } else if (const auto first = text.substr(0, text.find(',')); first == "gc" || first == "safepoint") {
      found.tags = text;
    }
  }

  Decorators found;
  bool has_level = false;

 private:
  void read_figure(std::string_view text) {
    Stamp& stamp = found.stamp;
    Scanner in(text);
    const auto number = in.decimal();
    const std::string_view unit = in.rest();
    if (!number) return;
    if (unit.empty()) {
      found.pid = last_number_;
      last_number_ = text;
    } else if (unit == "s") {
      stamp.uptime_s = number;
    } else if (unit == "ms") {
      (*number >= kEpochMillis ? stamp.date_s : stamp.uptime_s) = *number / 1e3;
    } else if (unit == "ns") {
      (stamp.counter_s ? stamp.uptime_s : stamp.counter_s) = *number / 1e9;
    } else if (!stamp.date_s) {
      stamp.date_s = Scanner(text).date_s();
    }
  }

  std::string_view last_number_;
};

}  // namespace

std::optional<DecoratedText> find_decorators(std::string_view text) {
  for (std::size_t start = text.find('['); start != std::string_view::npos;) {
    DecoratorReader reader;
    std::size_t at = start;
    while (at < text.size() && text[at] == '[') {
      const std::size_t limit = std::min(text.size(), at + kLongestDecorator);
      std::size_t end = at + 1;
      while (end < limit && text[end] != ']' && text[end] != '[') ++end;
      if (end == limit || text[end] != ']') break;
      reader.read(trimmed(text.substr(at + 1, end - at - 1)));
      at = end + 1;
    }
    if (at > start && (at == text.size() || is_blank(text[at]))) {
      const std::string_view message = text.substr(std::min(at + 1, text.size()));
      const bool fits = message.starts_with("GC(") || message.starts_with("Using ");
      if (reader.found.telling() || fits || (start == 0 && reader.has_level)) {
        return DecoratedText{start, reader.found, message};
      }
    }
    start = text.find('[', std::max(at, start + 1));
  }
  return std::nullopt;
}

}  // namespace heapwright::gclog
