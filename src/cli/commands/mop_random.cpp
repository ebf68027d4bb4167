#include <memory>

#include <fmt/core.h>
#include "commands.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/base/units.hpp"
#include "heapwright/mop/generator.hpp"

namespace heapwright::cli {
namespace {

struct MopRandomOptions {
  mop::RandomOptions random;
  std::string output;
};

int write_random_program(const MopRandomOptions& options) {
  const std::string text = mop::random_program(options.random);
  if (options.output.empty()) {
    fmt::print("{}", text);
  } else {
    OutputFile file(options.output);
    file.write(text);
    file.commit();
  }
  return kDone;
}

}  // namespace

Action mop_random(Command& command) {
  auto options = std::make_shared<MopRandomOptions>();
  mop::RandomOptions& random = options->random;
  command.describe("Make up a MOP program that has no fault and no race, the same for the same seed",
                   "heapwright mop random --seed 7 -o random.mop");
  command.leads_to("mop check {--output} --run", "to run it");
  command.parsed(
      "--seed", "N", [&](const std::string& text) { random.seed = parse_count(text); },
      "The random seed (default: 1)");
  command.parsed(
      "--methods", "N",
      [&](const std::string& text) {
        random.methods = static_cast<std::uint32_t>(parse_count(text, 1, mop::RandomOptions::kMaxMethods));
      },
      "How many methods it has, besides those that build objects (default: 8)");
  command.toggle(
      "--no-threads", [&] { random.threads = false; }, "Spawn no threads");
  command.optional("-o,--output", "FILE", options->output, "Where it goes, in place of standard output");
  command.writes("--output");
  return [options] { return write_random_program(*options); };
}

}  // namespace heapwright::cli
