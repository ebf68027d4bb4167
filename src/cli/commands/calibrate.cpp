#include "commands.hpp"

namespace heapwright::cli {

Action calibrate(Command& /*command*/) { return {}; }

}  // namespace heapwright::cli
