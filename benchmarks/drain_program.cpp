// Usage: drain_program P.mop [NAME=VALUE...]
// Takes every event that the interpreter makes, and does next to nothing with it.
#include <fmt/core.h>

#include "heapwright/mop/interpreter.hpp"
#include "heapwright/mop/parser.hpp"

int main(int argc, char** argv) {
  using namespace heapwright;
  if (argc < 2) return 2;
  auto program = std::make_shared<mop::Program>(mop::parse_file(argv[1]));
  set_parameters(*program, {argv + 2, argv + argc});
  const auto source = mop::interpret(program)(trace::kGraph | trace::kAccesses | trace::kMarks);
  std::uint64_t sum = 0;
  trace::for_each_event(*source, no_progress, [&](const trace::Event& event) { sum += raw(event.object); });
  fmt::print("{} events, whose objects add up to {}\n", source->event_count(), sum);
}
