#include "heapwright/report/dist.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "cluster.hpp"
#include "commands.hpp"
#include "exports.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/base/quantity.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/dist/study.hpp"
#include "heapwright/mop/interpreter.hpp"
#include "heapwright/report/page.hpp"
#include "input.hpp"
#include "sim_flags.hpp"

namespace heapwright::cli {
namespace {

struct DistOptions {
  TraceArgument trace;
  dist::Plan plan;  // Its barriers are those that were named.
  std::uint64_t max_objects = UINT64_MAX;
  std::optional<dist::Network> network;
  std::optional<dist::NodeId> nodes;
  std::optional<std::vector<dist::NodeId>> scaling;
  // These override the preset, whichever comes first.
  std::optional<double> latency;
  std::optional<double> jitter;
  std::optional<double> bandwidth;
  std::optional<std::size_t> jobs;
  std::string html;
  bool force = false;
  bool json = false;
};

bool is_word(const std::string& text, const std::string& word) {
  return strcasecmp(text.c_str(), word.c_str()) == 0;
}

/// A number and one of the units, in the range given. `expected` describes that for a message.
double parse_measure(std::string_view text, std::initializer_list<std::pair<std::string_view, double>> units,
                     double least, double most, std::string_view expected) {
  const auto [number, unit] = parse_quantity(text, expected);
  for (const auto& [name, scale] : units) {
    const double value = number * scale;
    if ((name == unit || (number == 0 && unit.empty())) && value >= least && value <= most) return value;
  }
  fail("'{}' is not {}", printable(text), expected);
}

dist::Nanoseconds parse_delay(std::string_view text) {
  return parse_measure(text, {{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}}, 0, 10e9,
                       "a time of up to 10s, such as 500ns, 50us or 1.5ms");
}

double parse_bandwidth(std::string_view text) {
  if (text.ends_with("/s")) text.remove_suffix(2);
  return parse_measure(
      text, {{"kbit", 1e3}, {"kbps", 1e3}, {"mbit", 1e6}, {"mbps", 1e6}, {"gbit", 1e9}, {"gbps", 1e9}}, 1e3,
      1e15, "a rate of at least 1kbit, such as 100mbit or 2.5gbit");
}

dist::Network parse_network(const std::string& text) {
  std::string names;
  for (const dist::Network& network : dist::kNetworkPresets) {
    if (is_word(text, std::string(network.name))) return network;
    names += fmt::format("{}{}", names.empty() ? "" : " or ", network.name);
  }
  fail("'{}' is not {}", printable(text), names);
}

bool parse_compaction(const std::string& text) {
  if (!is_word(text, "sweep") && !is_word(text, "compact"))
    fail("'{}' is not sweep or compact", printable(text));
  return is_word(text, "compact");
}

dist::NodeId parse_node_count(std::string_view text) { return parse_count(text, 1, dist::kMaxNodes); }

std::vector<dist::NodeId> parse_scaling(const std::string& list) {
  constexpr std::size_t kMostSizes = 32;
  std::vector<dist::NodeId> sizes;
  if (is_word(list, "none")) return sizes;
  for (const std::string& item : sweep::split_list(list)) sizes.push_back(parse_node_count(item));
  std::ranges::sort(sizes);
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  if (sizes.size() > kMostSizes) fail("that is more than {} sizes", kMostSizes);
  return sizes;
}

dist::Plan plan_of(const DistOptions& flags, const sweep::Resources& resources) {
  dist::Plan plan = flags.plan;
  dist::Options& options = plan.options;
  for (const dist::Barrier& barrier : plan.barriers) {
    if (flags.force || barrier.verdict().is_sound() || barrier == dist::Barrier()) continue;
    fail("--barrier: {} is unsound: {}.\nAdd --force to see it lose objects.", barrier.name(),
         barrier.verdict().reason);
  }
  if (const std::size_t ranks = resources.ranks.count; ranks > 1) {
    if (ranks > dist::kMaxNodes) fail("there are {} ranks, and the limit is {}", ranks, dist::kMaxNodes);
    if (flags.nodes.value_or(ranks) != ranks)
      fail("--nodes: under mpirun each of the {} ranks is one node, so there cannot be {}", ranks,
           *flags.nodes);
    options.nodes = ranks;
  } else {
    options.nodes = flags.nodes.value_or(options.nodes);
  }
  options.seed = flags.trace.mop.seed;

  options.network = flags.network.value_or(options.network);
  options.network.latency = flags.latency.value_or(options.network.latency);
  options.network.jitter = flags.jitter.value_or(options.network.jitter);
  options.network.bits_per_second = flags.bandwidth.value_or(options.network.bits_per_second);
  plan.scaling =
      flags.scaling.value_or(parse_scaling(flags.html.empty() ? "none" : "2,4,8,16,32,64,128,256"));
  plan.threads = flags.jobs.value_or(resources.threads);
  return plan;
}

/// Only a MOP program depends on the seed.
dist::SubjectOf subjects_of(const TraceArgument& trace, std::uint64_t max_objects) {
  if (!is_mop_program(trace.path))
    return [same = dist::survey(open_trace(trace), max_objects)](std::uint64_t /*seed*/) { return same; };
  return [program = std::make_shared<const mop::Program>(trace.mop.load(trace.path)), max_objects](
             std::uint64_t seed) { return dist::survey(mop::interpret(program, seed), max_objects); };
}

/// Without loads, a read barrier goes by the objects that are used. Without uses either, it would see almost
/// nothing, and so look cheaper than it is.
std::vector<dist::Barrier> barriers_for(const DistOptions& flags, const trace::Header& header) {
  const bool suits_reads = header.has(trace::kHasLoads) || header.has(trace::kHasUses) || flags.force;
  if (flags.plan.barriers.empty()) return dist::parse_barriers(suits_reads ? "paper" : "c2,c3");
  for (const dist::Barrier& barrier : flags.plan.barriers) {
    if (barrier.reads == 0 || suits_reads) continue;
    fail("{} has a read barrier, so it needs a trace with loads: record without --no-uses, or add --force",
         barrier.name());
  }
  return flags.plan.barriers;
}

/// An unsound barrier that loses objects has failed only if it was to be verified.
bool fails_check(const dist::Result& result) {
  return !result.failure().empty() && (result.options.verify || result.options.barrier.verdict().is_sound());
}

int print_study(const DistOptions& flags) {
  const bool leads = cluster().leads();
  dist::Plan plan = plan_of(flags, cluster().resources());
  std::optional<OutputFile> html;
  if (!flags.html.empty() && leads) {
    check_output_name(flags.html);
    html.emplace(flags.html);
  }
  const std::optional<dist::Peers> peers = cluster().peers();
  const dist::SubjectOf subjects = subjects_of(flags.trace, flags.max_objects);
  const dist::Subject first = subjects(plan.options.seed);
  plan.barriers = barriers_for(flags, first.header);
  const dist::Study study =
      dist::run_study(first, subjects, plan, peers ? &*peers : nullptr, ProgressBar("Simulating").callback());

  std::string failures;
  const auto check = [&failures](const dist::Result& result) {
    if (fails_check(result)) failures += fmt::format("heapwright: {}\n", report::dist_failure(result));
  };
  for (const dist::Trial& trial : study.trials) {
    check(trial.result);
    if (leads && !fails_check(trial.result)) std::ranges::for_each(trial.scaling, check);
  }
  if (leads) {
    if (html) {
      html->write(report::page(std::filesystem::path(flags.trace.path).filename().string(),
                               report::dist_chapter(study)));
      html->commit();
    }
    fmt::print("{}", flags.json ? report::dist_json(study) : report::dist_text(study));
    print_caveats(study.ending);
    if (peers && plan.scaling.empty() && (flags.network || flags.latency || flags.jitter || flags.bandwidth))
      fmt::print(stderr,
                 "Warning: under mpirun the network is real, so the flags that model one do nothing.\n");
    if (html) fmt::print(stderr, "Report: {}\n", flags.html);
    fmt::print(stderr, "{}", failures);
  }
  return failures.empty() ? kDone : kCheckFailed;
}

std::string barrier_help() {
  std::string presets;
  for (const dist::BarrierPreset& preset : dist::kBarrierPresets) presets += fmt::format("{}, ", preset.name);
  return presets +
         "such as write:grey+white/scan/card, or a group: paper (the default), minimal, all or unsound";
}

void declare_cluster(Command& command, DistOptions& flags) {
  using Text = const std::string&;
  dist::Options& options = flags.plan.options;
  command.parsed(
      "--nodes", "N", [&](Text text) { flags.nodes = parse_node_count(text); },
      "How many nodes (default: 8, or under mpirun one for each rank)");
  command.parsed(
      "--barrier", "A,B", [&](Text text) { flags.plan.barriers = dist::parse_barriers(text); },
      barrier_help());
  command.flag("--force", flags.force,
               "Run barriers that are unsound, and read barriers on a trace without uses");
  command.parsed(
      "--remote", "PERCENT", [&](Text text) { options.remote_share = parse_share(text); },
      "The share of objects allocated on another node than their thread's (default: 20%)");
  command.parsed(
      "--cycles", "N", [&](Text text) { options.cycles = parse_count(text, 1, dist::kMaxCycles); },
      "How many marking cycles overlap the program (default: 12)");
  command.parsed(
      "--reclaim", "HOW", [&](Text text) { options.compacts = parse_compaction(text); },
      "sweep (the default), or compact");
  command.parsed(
      "--batch", "N", [&](Text text) { options.batch = parse_count(text, 1, 1 << 20); },
      "The most references in a mark message (default: 128)");
  command.parsed(
      "--network", "NAME", [&](Text text) { flags.network = parse_network(text); },
      "The simulated network: fast-ethernet (the default), or modern");
  command.parsed(
      "--latency", "TIME", [&](Text text) { flags.latency = parse_delay(text); },
      "Its latency, such as 50us");
  command.parsed(
      "--jitter", "TIME", [&](Text text) { flags.jitter = parse_delay(text); },
      "The most that it adds to that at random, which reorders messages between links");
  command.parsed(
      "--bandwidth", "RATE", [&](Text text) { flags.bandwidth = parse_bandwidth(text); },
      "That of each node, such as 100mbit");
}

}  // namespace

Action distribute(Command& command) {
  using Text = const std::string&;
  constexpr std::uint64_t kMostSchedules = 1'000'000;
  auto flags = std::make_shared<DistOptions>();
  command.describe("Spread a trace over a cluster, and compare the barriers of distributed marking",
                   "heapwright dist app.hwt --nodes 8 -o dist.html\n  mpirun -n 8 heapwright dist app.hwt");
  command.leads_to("dist {TRACE} --barrier minimal --max-objects 500000 -o barriers.html",
                   "for more barriers, the traffic between nodes, and scaling");
  command.required("TRACE", "FILE", flags->trace.path, "The trace: .hwt, .trace, or a .mop program");
  flags->trace.mop.add_to(command,
                          "Choose the placement, the delays, and how a MOP program's threads interleave");
  declare_cluster(command, *flags);
  command.parsed(
      "--max-objects", "N", [flags](Text text) { flags->max_objects = parse_count(text, 1); },
      "Run only the start of the trace, up to this many objects");
  command.flag(
      "--verify", flags->plan.options.verify,
      "Check the invariant, that nothing reachable is freed, and that no garbage outlasts two cycles");
  command.parsed(
      "--schedules", "N",
      [flags](Text text) {
        flags->plan.schedules = parse_count(text, 1, kMostSchedules);
        flags->plan.options.verify = true;
      },
      "Verify each barrier with this many seeds, from --seed up");
  command.parsed(
      "--scaling", "N,M", [flags](Text text) { flags->scaling = parse_scaling(text); },
      "Also simulate clusters of these sizes, or none (default: 2 to 256 with -o)");
  command.parsed(
      "-j,--jobs", "N", [flags](Text text) { flags->jobs = parse_count(text, 1, 4096); },
      "How many simulations to run at once (default: one for each core)");
  command.optional("-o,--output", "FILE", flags->html, "Also write a page with charts");
  command.writes("--output");
  command.flag("--json", flags->json, "Print one JSON document");
  return [flags] { return print_study(*flags); };
}

}  // namespace heapwright::cli
