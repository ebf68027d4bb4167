#include "sim_flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <span>

#include "heapwright/base/error.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/heap/summary.hpp"
#include "heapwright/sim/settings.hpp"

namespace heapwright::cli {
namespace {

using Names = std::span<const std::string_view>;

std::size_t parse_choice(std::string_view text, Names names) {
  const auto found = std::ranges::find(names, text);
  if (found == names.end()) fail("'{}' is not one of {}", printable(text), fmt::join(names, ", "));
  return static_cast<std::size_t>(found - names.begin());
}

double parse_number(std::string_view text) {
  constexpr double kLargest = 1e12;
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !(number >= 0 && number <= kLargest)) {
    fail("'{}' is not a number from 0 to {:g}, such as 2.5", printable(text), kLargest);
  }
  return number;
}

/// "80%", "80" and "0.8" are the same.
double parse_share(std::string_view text) {
  const bool sign = text.ends_with('%');
  const double number = parse_number(text.substr(0, text.size() - (sign ? 1 : 0)));
  if (number > 100) fail("'{}' is more than 100%", text);
  if (!sign && number == 1) fail("'{}' could be 1% or 100%: write the sign", text);
  return sign || number > 1 ? number / 100 : number;
}

void parse_costs(std::string_view text, sim::CostModel& costs) {
  std::array<std::string_view, sim::kCosts.size()> names;
  std::ranges::transform(sim::kCosts, names.begin(), &sim::Cost::name);
  for (std::size_t start = 0; start <= text.size();) {
    const std::string_view item = text.substr(start, text.find(',', start) - start);
    const std::size_t equals = item.find('=');
    if (equals == std::string_view::npos)
      fail("'{}' is not NAME=NANOSECONDS, such as mark=12.5", printable(item));
    costs.*sim::kCosts[parse_choice(item.substr(0, equals), names)].member =
        parse_number(item.substr(equals + 1));
    start += item.size() + 1;
  }
}

}  // namespace

void SimFlags::declare_tuning(Command& command) {
  using Text = const std::string&;
  sim::Tuning& tuning = options.tuning;
  const auto choice = [&](Text flag, Names names, Text help, const std::function<void(std::uint8_t)>& set) {
    command.parsed(
        flag, "NAME", [names, set](Text text) { set(static_cast<std::uint8_t>(parse_choice(text, names))); },
        fmt::format("{}: {}", help, fmt::join(names, ", ")));
  };
  const auto share = [&](Text flag, std::optional<double>& value, Text help) {
    command.parsed(
        flag, "PERCENT", [&value](Text text) { value = parse_share(text); }, help);
  };

  choice("--allocator", sim::kAllocatorNames, "How addresses are found",
         [&](std::uint8_t index) { tuning.allocator = sim::AllocatorKind{index}; });
  choice("--order", sim::kOrderNames, "The order of tracing",
         [&](std::uint8_t index) { tuning.order = sim::Order{index}; });
  choice("--barrier", sim::kBarrierNames, "The write barrier",
         [&](std::uint8_t index) { tuning.barrier = sim::Barrier{index}; });
  choice("--cycles", sim::kCyclesNames, "How refcount finds dead cycles",
         [&](std::uint8_t index) { tuning.cycles = sim::Cycles{index}; });
  share("--compact-above", tuning.compact_above, "Compact only when fragmentation is above this");
  command.parsed(
      "--nursery", "SIZE", [this](Text text) { nursery = parse_size(text); }, "The room for young objects");
  command.parsed(
      "--tenuring-age", "N",
      [&](Text text) { tuning.tenuring_age = parse_count(text, 1, sim::kMaxTenuringAge); },
      "Promote an object when it survives this many collections");
  command.parsed(
      "--region-size", "SIZE", [&](Text text) { tuning.region_size = parse_bytes(text); }, "A power of two");
  share("--mark-at", tuning.mark_at, "Start concurrent marking when the heap is this full");
  command.parsed(
      "--mark-rate", "R", [&](Text text) { tuning.mark_rate = parse_number(text); },
      "Bytes marked concurrently for each byte allocated");

  choice("--layout", sim::kLayoutNames, "The layout of objects",
         [this](std::uint8_t index) { layout = sim::ObjectLayout{index}; });
  share("--watermark", options.watermark, "Collect when the heap is this full");
  command.flag("--final-collection", options.final_collection, "Collect once more when the trace ends");
  command.parsed(
      "--costs", "LIST", [this](Text text) { parse_costs(text, options.costs); },
      "Change the cost model, in nanoseconds: mark=12.5,pause=0");
  command.flag("--verify", options.verify, "Check the collector and the trace against an oracle");
}

sim::Options SimFlags::resolve(const trace::Opener& open) const {
  const bool relative = heap.relative() || (nursery && nursery->relative());
  const Bytes peak = relative ? heap::peak_live_bytes(open, ProgressBar("Finding the peak").callback()) : 0;
  sim::Options resolved = options;
  resolved.heap_bytes = heap.resolve(peak);
  if (nursery) resolved.tuning.nursery = nursery->resolve(peak);
  return resolved;
}

}  // namespace heapwright::cli
