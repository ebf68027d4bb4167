#include <fmt/core.h>

#include <memory>

#include "commands.hpp"
#include "input.hpp"

namespace heapwright::cli {

Action info(Command& command) {
  auto path = std::make_shared<std::string>();
  command.describe("Describe a trace", "heapwright info app.hwt");
  command.required("TRACE", "FILE", *path, "The trace");
  return [path] {
    const auto source = open_trace(*path)(trace::kAllocations);
    trace::for_each_event(*source, no_progress, [](const trace::Event& /*event*/) {});
    fmt::print("{} events\n", source->event_count());
    return kDone;
  };
}

}  // namespace heapwright::cli
