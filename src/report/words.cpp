#include "heapwright/report/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "heapwright/base/text.hpp"

namespace heapwright::report {
namespace {

/// "jvm_version" reads "JVM version".
std::string label_of(std::string key) {
  if (key == "non_heap") return "Outside the heap";
  std::ranges::replace(key, '_', ' ');
  if (key.starts_with("jvm")) return "JVM" + key.substr(3);
  if (!key.empty()) key[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(key[0])));
  return key;
}

}  // namespace

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::string format_share(std::uint64_t part, std::uint64_t whole) {
  if (part == 0 || whole == 0) return "0%";
  const double percent = 100 * static_cast<double>(part) / static_cast<double>(whole);
  if (percent < 0.1) return "<0.1%";
  if (part < whole && percent > 99.9) return ">99.9%";
  return fmt::format("{:.{}f}%", percent, percent < 9.95 || (percent > 99 && part < whole) ? 1 : 0);
}

std::string format_time(std::chrono::microseconds time) {
  const double seconds = std::chrono::duration<double>(time).count();
  if (seconds < 0.9995) return fmt::format("{:.0f} ms", seconds * 1000);
  if (seconds < 59.95) return fmt::format("{:.{}f} s", seconds, seconds < 9.995 ? 2 : 1);
  const auto whole = std::chrono::round<std::chrono::seconds>(time).count();
  return fmt::format("{} min {} s", whole / 60, whole % 60);
}

std::string shortened(std::string_view text, std::size_t limit) {
  std::string whole = printable(text);
  if (whole.size() <= limit) return whole;
  const auto continues_letter = [&](std::size_t at) { return (whole[at] & 0xc0) == 0x80; };
  std::size_t head = limit / 2;
  std::size_t tail = whole.size() - limit / 2;
  while (head > 0 && continues_letter(head)) --head;
  while (continues_letter(tail)) ++tail;
  return whole.replace(head, tail - head, "…");
}

std::string place_of(const trace::Frame& frame) {
  if (frame.line == 0) return frame.file;
  return fmt::format("{}{}", frame.file.empty() ? "line " : frame.file + ':', frame.line);
}

std::string when(const heap::Moment& moment, const heap::Summary& summary) {
  std::string text = fmt::format("after {} of allocation", format_bytes(moment.clock));
  if (summary.duration) text += fmt::format(", {} into the recording", format_time(moment.time));
  return text;
}

std::vector<std::string_view> contents(const trace::Header& header) {
  constexpr std::array<std::pair<trace::Feature, std::string_view>, 6> kNames{{
      {trace::kHasLifetimes, "lifetimes"},
      {trace::kHasUses, "uses"},
      {trace::kHasLoads, "loads"},
      {trace::kHasOffsets, "field offsets"},
      {trace::kHasCalls, "calls"},
      {trace::kHasRequests, "requests"},
  }};
  std::vector<std::string_view> names{"allocations", "stores", "roots"};
  for (const auto& [feature, name] : kNames) {
    if (header.has(feature)) names.push_back(name);
  }
  return names;
}

std::vector<std::pair<std::string, std::string>> trace_facts(const heap::Summary& summary) {
  const trace::Header& header = summary.header;
  std::vector<std::pair<std::string, std::string>> facts;
  facts.emplace_back("Events", format_count(summary.events));
  std::string threads = format_count(summary.thread_count);
  if (summary.virtual_thread_count > 0) {
    threads += fmt::format(" ({} virtual)", format_count(summary.virtual_thread_count));
  }
  facts.emplace_back("Threads", threads);
  if (summary.duration) facts.emplace_back("Recorded for", format_time(*summary.duration));
  facts.emplace_back("Complete", summary.ending.complete ? "yes" : "no");
  if (summary.ending.exit_status)
    facts.emplace_back("Exit status", fmt::to_string(*summary.ending.exit_status));
  facts.emplace_back("Holds", fmt::to_string(fmt::join(contents(header), ", ")));
  if (header.merge_span > 0) {
    facts.emplace_back("Merges",
                       fmt::format("a thread's repeated loads and uses of an object within {} of allocation",
                                   format_bytes(header.merge_span)));
  }
  if (const auto& [header_size, reference_size, alignment] = header.layout; reference_size > 0) {
    facts.emplace_back("Layout", fmt::format("{}-byte headers, {}-byte references, {}-byte alignment",
                                             header_size, reference_size, alignment));
  }
  for (const auto& [key, value] : header.properties) {
    if (key.empty() || value.empty() || key == "arguments") continue;  // That repeats the command.
    Bytes size = 0;
    const bool is_size = key.ends_with("_bytes") &&
                         std::from_chars(value.data(), value.data() + value.size(), size).ec == std::errc();
    facts.emplace_back(label_of(is_size ? key.substr(0, key.rfind('_')) : key),
                       is_size ? format_bytes(size) : value);
  }
  return facts;
}

std::vector<std::string> caveats(const trace::Ending& ending) {
  std::vector<std::string> sentences;
  const std::string reason = ending.stop_reason.empty() ? "" : ": " + ending.stop_reason;
  if (!ending.complete) {
    sentences.push_back(
        fmt::format("The trace is incomplete{}. Figures cover the part that it holds.", reason));
  } else if (!reason.empty()) {
    sentences.push_back(fmt::format("Recording stopped before the program did{}.", reason));
  }
  if (ending.zombies > 0) {
    sentences.push_back(
        fmt::format("The trace mentions {} that no root reaches. Each counts as live until its last mention.",
                    counted(ending.zombies, "object")));
  }
  sentences.insert(sentences.end(), ending.warnings.begin(), ending.warnings.end());
  return sentences;
}

}  // namespace heapwright::report
