#include "heapwright/bench/study.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "heapwright/base/error.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/sweep/grid.hpp"

namespace heapwright::bench {
namespace {

std::string lower_case(std::string_view text) {
  std::string lower;
  for (const unsigned char letter : text) lower += static_cast<char>(std::tolower(letter));
  return lower;
}

/// Reads a number above 0 that `unit`, in either case, may follow.
double parse_positive(std::string_view text, std::string_view unit, double most) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const std::string rest = lower_case({end, text.data() + text.size()});
  if (error != std::errc() || (!rest.empty() && rest != unit) || !(value > 0 && value <= most)) {
    fail("'{}' is not a number above 0 and up to {:g}, such as 1.5{}", printable(text), most, unit);
  }
  return value;
}

/// Whether `text` is the second of two words.
bool parse_choice(std::string_view text, std::string_view first, std::string_view second) {
  const std::string word = lower_case(text);
  if (word != first && word != second) fail("'{}' is neither {} nor {}", printable(text), first, second);
  return word == second;
}

template <typename Parse>
auto parse_each(const std::string& list, Parse parse) {
  std::vector<decltype(parse(list))> values;
  for (const std::string& item : sweep::split_list(list)) values.push_back(parse(item));
  return values;
}

std::vector<Level> parse_levels(const std::string& list) {
  std::vector<Level> levels = parse_each(list, Level::parse);
  // This also catches "1,5x", where the comma was meant as a decimal one.
  const auto is_multiple = [](const Level& level) { return level.multiple > 0; };
  if (std::ranges::any_of(levels, is_multiple) && !std::ranges::all_of(levels, is_multiple)) {
    fail("'{}' mixes numbers and multiples: write decimals with a point, and an x on each multiple",
         printable(list));
  }
  return levels;
}

using Text = const std::string&;

constexpr std::array kSettings{
    Setting{"runtimes", "--runtime", "NAME,...",
            "The runtimes, or all (the default) that are installed; see 'heapwright runtimes'", nullptr,
            [](Grid& grid, Text text) {
              grid.runtimes = text == "all" ? std::vector<std::string>() : sweep::split_list(text);
            }},
    Setting{"heaps", "--heap", "SIZE,...",
            "Such as 64m, 2.5x of the measured minimum, or 1x..6x:8 for a range (default: 1x,2x,3x)", nullptr,
            [](Grid& grid, Text text) { grid.heaps = sweep::parse_heaps(text); }},
    Setting{"sizes", "--size", "N,...", "Values of the param 'size', or multiples of it such as 1x,1.5x",
            nullptr, [](Grid& grid, Text text) { grid.sizes = parse_levels(text); }},
    Setting{"threads", "--threads", "N,...", "Values of the param 'threads', or multiples of it", nullptr,
            [](Grid& grid, Text text) { grid.threads = parse_levels(text); }},
    Setting{"compressed_references", "--compressed-references", "on,off",
            "Where a runtime has the choice (default: on)", nullptr,
            [](Grid& grid, Text text) { grid.compressed_references = parse_each(text, parse_switch); }},
    Setting{"escape_analysis", "--escape-analysis", "on,off",
            "Whether compilers may remove allocations (default: off)", nullptr,
            [](Grid& grid, Text text) { grid.escape_analysis = parse_each(text, parse_switch); }},
    Setting{"workloads", "--workload", "NAME,...", "Only these workloads of a study file", nullptr,
            [](Grid& grid, Text text) { grid.workloads = sweep::split_list(text); }},
    Setting{"runs", "--runs", "N", "Fresh processes for each cell (default: 10)",
            [](Study& study, Text text) {
              study.method.runs = static_cast<unsigned>(parse_count(text, 1, kMostRuns));
            }},
    Setting{"warmup", "--warmup", "N", "Iterations before the timed one (default: 1)",
            [](Study& study, Text text) {
              study.method.warmup = static_cast<unsigned>(parse_count(text, 0, kMostRuns));
            }},
    Setting{"timeout", "--timeout", "TIME", "When a process is killed (default: 2m)",
            [](Study& study, Text text) {
              study.method.timeout_s = std::chrono::duration<double>(parse_duration(text)).count();
              if (study.method.timeout_s <= 0) fail("it must be above 0");
            }},
    Setting{"latency", "--latency", "on|off", "Whether events are timed, in one more iteration (default: on)",
            [](Study& study, Text text) { study.method.latency = parse_switch(text); }},
    Setting{"min_heap", "--min-heap", "common|own",
            "Whether 1x is the least that suits every runtime (the default), or each one's own",
            [](Study& study, Text text) { study.method.own_min_heap = parse_choice(text, "common", "own"); }},
    Setting{"min_heap_at", "--min-heap-at", "largest|each",
            "Whether 1x is found at the largest size and thread count (the default), or at each",
            [](Study& study, Text text) {
              study.method.min_heap_at_each = parse_choice(text, "largest", "each");
            }},
    Setting{"precision", "--precision", "PERCENT", "Of the minimum heap (default: 5%)",
            [](Study& study, Text text) { study.method.precision = parse_positive(text, "%", 50) / 100; }},
    Setting{"roomy_heap", "--roomy-heap", "SIZE", "Where the search for the minimum starts (default: 1g)",
            [](Study& study, Text text) { study.method.roomy_heap = parse_bytes(text); }},
    Setting{"scale", "--scale", "FACTOR", "Multiply every workload's size, as in 0.01 for a rehearsal",
            [](Study& study, Text text) { study.scale = parse_positive(text, "x", 1e6); }},
    Setting{"jdk", "--jdk", "HOME|RELEASE", "The JDK of the Java runtimes that name none",
            [](Study& study, Text text) { study.jdk = text; }},
};

}  // namespace

Level Level::parse(std::string_view text) {
  if (lower_case(text).ends_with('x')) return {.multiple = parse_positive(text, "x", 1e6)};
  return {.value = static_cast<std::int64_t>(parse_count(text, 1, INT64_MAX))};
}

std::string Level::label() const {
  return multiple > 0 ? fmt::format("{:g}x", multiple) : std::to_string(value);
}

std::span<const Setting> settings() { return kSettings; }

bool parse_switch(std::string_view text) {
  return text == "true" || (text != "false" && parse_choice(text, "off", "on"));
}

}  // namespace heapwright::bench
