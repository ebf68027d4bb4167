#include "commands.hpp"

namespace heapwright::cli {

Action sweep_grid(Command& /*command*/) { return {}; }

}  // namespace heapwright::cli
