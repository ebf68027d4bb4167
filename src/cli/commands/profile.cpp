#include "commands.hpp"

namespace heapwright::cli {

Action profile_trace(Command& /*command*/) { return {}; }

}  // namespace heapwright::cli
