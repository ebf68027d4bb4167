#pragma once

#include <array>

#include "command.hpp"

namespace heapwright::cli {

// Each is in the file of its name under commands/. It declares its arguments and returns what to do with
// them.
Action convert(Command& command);
Action generate(Command& command);
Action info(Command& command);
Action record_trace(Command& command);
Action report_trace(Command& command);
Action run(Command& command);
Action simulate(Command& command);

struct CommandEntry {
  const char* name;
  Action (*define)(Command&);
};

/// In the order of `--help`.
inline constexpr std::array kCommands{
    // clang-format off
    CommandEntry{"run", run},
    CommandEntry{"record", record_trace},
    CommandEntry{"report", report_trace},
    CommandEntry{"info", info},
    CommandEntry{"sim", simulate},
    CommandEntry{"convert", convert},
    CommandEntry{"generate", generate},
    // clang-format on
};

}  // namespace heapwright::cli
