#include <memory>

#include "commands.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/base/spelling.hpp"
#include "heapwright/heap/lifetimes.hpp"
#include "heapwright/trace/generator/generator.hpp"
#include "output.hpp"

namespace heapwright::cli {
namespace {

using trace::GeneratorOptions;

struct GenerateOptions {
  std::string output;
  GeneratorOptions generator{.events = 1'000'000};
};

GeneratorOptions::Mix parse_mix(const std::string& text) {
  constexpr std::array<std::string_view, 2> kNames{"program", "garcosim"};
  return parse_choice(text, kNames) == 0 ? GeneratorOptions::Mix::kProgram : GeneratorOptions::Mix::kGarcosim;
}

int write_generated(GenerateOptions options) {
  const TraceOutput output(options.output);
  options.generator.plain = output.is_text();
  output.write(*heap::add_lifetimes(trace::generate(options.generator)));
  return kDone;
}

}  // namespace

Action generate(Command& command) {
  auto options = std::make_shared<GenerateOptions>();
  GeneratorOptions& generator = options->generator;
  command.describe("Make up a trace, the same for the same seed",
                   "heapwright generate -o test.hwt --events 5000000 --seed 7");
  command.leads_to("sim {--output} --gc generational --heap 3x", "to replay it");
  command.required("-o,--output", "FILE", options->output,
                   "The trace to write: .hwt, .trace, .trace.gz or .trace.zst");
  command.parsed(
      "--events", "N", [&](const std::string& text) { generator.events = parse_count(text); },
      "How many events (default: 1000000)");
  command.parsed(
      "--seed", "N", [&](const std::string& text) { generator.seed = parse_count(text); },
      "The random seed (default: 1)");
  command.parsed(
      "--threads", "N",
      [&](const std::string& text) {
        generator.threads = static_cast<std::uint32_t>(parse_count(text, 1, GeneratorOptions::kMaxThreads));
      },
      "How many threads (default: 4)");
  command.parsed(
      "--live-size", "SIZE", [&](const std::string& text) { generator.live_size = parse_bytes(text); },
      "Where the live size levels off (default: half a byte an event, up to 16m)");
  command.parsed(
      "--max-array", "SIZE", [&](const std::string& text) { generator.max_array = parse_bytes(text); },
      "The most that a new array's elements take (default: 512)");
  command.parsed(
      "--mix", "NAME", [&](const std::string& text) { generator.mix = parse_mix(text); },
      "program (the default): most objects die young; garcosim: mostly reads, like GarCoSim's generator");
  return [options] { return write_generated(*options); };
}

}  // namespace heapwright::cli
