#include "sim_flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <span>

#include "heapwright/base/error.hpp"
#include "heapwright/base/spelling.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/report/words.hpp"
#include "heapwright/sim/collectors.hpp"
#include "heapwright/sim/settings.hpp"

namespace heapwright::cli {
namespace {

using Names = std::span<const std::string_view>;

double parse_number(std::string_view text) {
  constexpr double kLargest = 1e12;
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !(number >= 0 && number <= kLargest)) {
    fail("'{}' is not a number from 0 to {:g}, such as 2.5", printable(text), kLargest);
  }
  return number;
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

using Config = sweep::Config;
using Text = const std::string&;

/// A flag that `sweep` takes a list for.
struct Flag {
  std::string name;
  std::string placeholder;
  std::string help;
  void (*set)(Config&, Text);
};

template <typename Enum>
Enum parse_name(Text text, Names names) {
  return static_cast<Enum>(parse_choice(text, names));
}

std::vector<Flag> tuning_flags() {
  const auto one_of = [](Text help, Names names) {
    return fmt::format("{}: {}", help, fmt::join(names, ", "));
  };
  return {
      {"allocator", "NAME", one_of("How addresses are found", sim::kAllocatorNames),
       [](Config& to, Text text) {
         to.options.tuning.allocator = parse_name<sim::AllocatorKind>(text, sim::kAllocatorNames);
       }},
      {"order", "NAME", one_of("The order of tracing", sim::kOrderNames),
       [](Config& to, Text text) {
         to.options.tuning.order = parse_name<sim::Order>(text, sim::kOrderNames);
       }},
      {"barrier", "NAME", one_of("The write barrier", sim::kBarrierNames),
       [](Config& to, Text text) {
         to.options.tuning.barrier = parse_name<sim::Barrier>(text, sim::kBarrierNames);
       }},
      {"cycles", "NAME", one_of("How refcount finds dead cycles", sim::kCyclesNames),
       [](Config& to, Text text) {
         to.options.tuning.cycles = parse_name<sim::Cycles>(text, sim::kCyclesNames);
       }},
      {"compact-above", "PERCENT", "Compact only when fragmentation is above this",
       [](Config& to, Text text) { to.options.tuning.compact_above = parse_share(text); }},
      {"nursery", "SIZE", "The room for young objects",
       [](Config& to, Text text) { to.nursery = parse_size(text); }},
      {"tenuring-age", "N", "Promote an object when it survives this many collections",
       [](Config& to, Text text) {
         to.options.tuning.tenuring_age = parse_count(text, 1, sim::kMaxTenuringAge);
       }},
      {"region-size", "SIZE", "A power of two",
       [](Config& to, Text text) { to.options.tuning.region_size = parse_bytes(text); }},
      {"mark-at", "PERCENT", "Start concurrent marking when the heap is this full",
       [](Config& to, Text text) { to.options.tuning.mark_at = parse_share(text); }},
      {"mark-rate", "R", "Bytes marked concurrently for each byte allocated",
       [](Config& to, Text text) { to.options.tuning.mark_rate = parse_number(text); }},
      {"pool-size", "SIZE", "The size of a request's pool",
       [](Config& to, Text text) { to.options.tuning.pool_size = parse_bytes(text); }},
      {"pools", "N", "The most pools that requests may have at once",
       [](Config& to, Text text) { to.options.tuning.pools = parse_count(text, 1, sim::kMaxPools); }},
      {"policy", "NAME", one_of("Where liveness follows access graphs", sim::kPolicyNames),
       [](Config& to, Text text) {
         to.options.tuning.policy = parse_name<sim::Policy>(text, sim::kPolicyNames);
       }},
      {"depth", "N", "How many links from a root --policy depth follows them",
       [](Config& to, Text text) { to.options.tuning.depth = parse_count(text, 0, UINT32_MAX); }},
      {"large", "SIZE", "The least object that --policy large watches",
       [](Config& to, Text text) { to.options.tuning.large_size = parse_bytes(text); }},
      {"idle", "SIZE", "How much allocation such an object must go unused for",
       [](Config& to, Text text) { to.options.tuning.idle = parse_bytes(text); }},
      {"rank", "NAME", one_of("What --policy adaptive chooses sites by", sim::kRankNames),
       [](Config& to, Text text) { to.options.tuning.rank = parse_name<sim::Rank>(text, sim::kRankNames); }},
      {"ancestors", "NAME",
       one_of("Whether the sites that can hold a chosen one count too", sim::kAncestorsNames),
       [](Config& to, Text text) {
         to.options.tuning.ancestors = parse_name<sim::Ancestors>(text, sim::kAncestorsNames);
       }},
      {"collect-every", "SIZE", "Make a liveness collector run after this much allocation",
       [](Config& to, Text text) { to.options.tuning.collect_every = parse_bytes(text); }},
      {"layout", "NAME", one_of("The layout of objects", sim::kLayoutNames),
       [](Config& to, Text text) { to.layout = parse_name<sim::ObjectLayout>(text, sim::kLayoutNames); }},
      {"watermark", "PERCENT", "Collect when the heap is this full",
       [](Config& to, Text text) { to.options.watermark = parse_share(text); }},
  };
}

sweep::Axis parse_axis(const Flag& flag, Text list) {
  sweep::Axis axis{flag.name};
  for (Text text : flag.placeholder == "SIZE" ? sweep::split_sizes(list) : sweep::split_list(list)) {
    Config checked;
    flag.set(checked, text);
    axis.choices.push_back({text, [set = flag.set, text](Config& config) { set(config, text); }});
  }
  return axis;
}

}  // namespace

std::string collectors_help() {
  std::string help;
  for (const sim::CollectorType& type : sim::all_collector_types()) {
    help += fmt::format("\n  {:<15} {}", type.name, type.summary);
  }
  return help;
}

double parse_share(std::string_view text) {
  const bool sign = text.ends_with('%');
  const double number = parse_number(text.substr(0, text.size() - (sign ? 1 : 0)));
  if (number > 100) fail("'{}' is more than 100%", text);
  if (!sign && number == 1) fail("'{}' could be 1% or 100%: write the sign", text);
  return sign || number > 1 ? number / 100 : number;
}

void declare_tuning(Command& command, Config& config) {
  for (const Flag& flag : tuning_flags()) {
    command.parsed(
        "--" + flag.name, flag.placeholder, [&config, set = flag.set](Text text) { set(config, text); },
        flag.help);
  }
}

void declare_axes(Command& command, std::vector<sweep::Axis>& axes) {
  for (const Flag& flag : tuning_flags()) {
    command.parsed(
        "--" + flag.name, flag.placeholder + ",...",
        [&axes, flag](Text list) { axes.push_back(parse_axis(flag, list)); }, flag.help);
  }
}

void declare_accounting(Command& command, Config& config) {
  command.flag("--final-collection", config.options.final_collection,
               "Collect once more when the trace ends");
  command.parsed(
      "--costs", "LIST", [&](Text text) { parse_costs(text, config.options.costs); },
      "Change the cost model, in nanoseconds: mark=12.5,pause=0");

  const auto cache = [&config]() -> sim::CacheOptions& {
    return config.cache ? *config.cache : config.cache.emplace();
  };
  command.toggle("--cache", cache, "Count the misses in a cache hierarchy, which the next two flags change");
  command.parsed(
      "--cache-levels", "LIST", [cache](Text text) { cache().levels = sim::parse_cache_levels(text); },
      "Each level's size and ways (default: 32k:8,1m:16,32m:16)");
  command.parsed(
      "--cache-line", "SIZE", [cache](Text text) { cache().line_size = parse_bytes(text); },
      "The size of a line (default: 64)");
}

void declare_verify(Command& command, Config& config) {
  command.flag("--verify", config.options.verify, "Check the collector and the trace against an oracle");
}

void declare_resources(Command& command, sweep::Resources& resources) {
  constexpr std::uint64_t kMaxJobs = 4096;
  command.parsed(
      "-j,--jobs", "N", [&](Text text) { resources.threads = parse_count(text, 1, kMaxJobs); },
      "How many threads to use (default: one for each core)");
  command.parsed(
      "--memory", "SIZE", [&](Text text) { resources.memory = parse_bytes(text); },
      "Simulate no more at once than fits in about this much (default: half of the machine's)");
}

void print_caveats(const trace::Ending& ending) {
  std::fflush(stdout);
  for (Text note : report::caveats(ending)) fmt::print(stderr, "Warning: {}\n", printable(note));
}

}  // namespace heapwright::cli
